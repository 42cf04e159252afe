package shell

import "strings"

// Plain reports whether bash takes text as one word, unchanged.
func Plain(text string) bool { return !strings.ContainsFunc(text, special) }

func special(c rune) bool {
	return (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && !strings.ContainsRune("-_./:=,+@%", c)
}

// literalWords spares the parser the commonest text: plain words and quotes, with nothing to expand or escape.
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

// cutQuoted takes printable ASCII in quotes from the start of a text, unless bash would change it.
func cutQuoted(text string) (inner, rest string, ok bool) {
	quote := text[:1]
	inner, rest, ok = strings.Cut(text[1:], quote)
	literal := quote == "'" || quote == `"` && !strings.ContainsAny(inner, "$`\\")
	return inner, rest, ok && literal && !strings.ContainsFunc(inner, func(c rune) bool { return c < ' ' || c > '~' })
}
