package shell

import (
	"strconv"
	"strings"
)

// Plain reports whether bash takes text as one word, unchanged.
func Plain(text string) bool { return !strings.ContainsFunc(text, special) }

func special(c rune) bool {
	return (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && !strings.ContainsRune("-_./:=,+@%", c)
}

// literalWords spares the parser the commonest text: plain words and quotes, with nothing to expand.
func literalWords(text string) (words []Word, ok bool) {
	var word *Word
	for rest := text; rest != ""; {
		if rest[0] == ' ' {
			word, rest = nil, rest[1:]
			continue
		}
		if word == nil {
			words = append(words, Word{})
			word = &words[len(words)-1]
		}
		var part string
		switch end := strings.IndexFunc(rest, special); {
		case end < 0:
			part, rest = rest, ""
		case end > 0:
			part, rest = rest[:end], rest[end:]
		default:
			if part, rest, word.Quoted = cutQuoted(rest); !word.Quoted || len(text) > maxQuotedLength {
				return nil, false
			}
		}
		word.Text += part
	}
	return words, true
}

// maxQuotedLength bounds the copying of a word's parts.
const maxQuotedLength = 1 << 10

// cutQuoted takes printable ASCII in quotes from the start of a text. The only escape that it knows is \".
func cutQuoted(text string) (inner, rest string, ok bool) {
	if text[0] == '\'' {
		inner, rest, ok = strings.Cut(text[1:], "'")
	} else if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		inner, rest = strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`), text[len(quoted):]
		ok = !strings.ContainsAny(inner, "$`\\")
	}
	return inner, rest, ok && !strings.ContainsFunc(inner, func(c rune) bool { return c < ' ' || c > '~' })
}
