// Package secret finds the values of things that are named like a password, a token or a key. It reads text, not
// parsed YAML, since such values also stand in commands, in embedded YAML and in documents that do not parse.
package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Shown stands for a value that is not shown.
const Shown = "***"

var (
	secretWords = []string{"password", "passwd", "passphrase", "pass", "pwd", "token", "secret", "key", "apikey", "credential", "credentials", "authorization"}
	// A name that ends in one of these says where a secret is, or how it is used.
	pointerWords = []string{"name", "names", "ref", "path", "file", "dir", "env", "mode", "type", "keys", "limit", "seconds"}
	// These keys are Kubernetes' word for the name of a label or an entry.
	plainNames = []string{"key", "topologyKey", "labelKey", "pass"}

	word = lazyRegexp(`[A-Z]+[a-z]*|[a-z]+`)
	// The rest match what follows a name, or what comes before it.
	assignment  = lazyRegexp(`^(?:\\?["'])?[ \t]*(?:=[ \t]*|:(?:[ \t]+|$|(["'\\\r\n{])))`)
	nextWord    = lazyRegexp(`^(?:["']?[ \t]*,\s*|["']?[ \t]*\r?\n\s*-[ \t]+|[ \t]+)`)
	valueKey    = lazyRegexp(`^(?:\\?["'])?(?:[\s,{]|#.*)*(?:\\?["'])?value(?:\\?["'])?[ \t]*:[ \t]*`)
	nameKey     = lazyRegexp(`\bname(?:\\?["'])?[ \t]*:[ \t]*(?:\\?["'])?$`)
	valueBefore = lazyRegexp(`\bvalue["']?[ \t]*:[ \t]*(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'][^\n{}]*?)(?:[ \t]+#.*)?[\s,]*["']?$`)
	inURL       = lazyRegexp(`://[^\s/:@"']*:([^\s/@"']+)@`)
)

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Named reports whether a name, such as HF_TOKEN, --redis-password or apiKey, is that of a secret.
func Named(name string) bool {
	lower := strings.ToLower(name)
	if !slices.ContainsFunc(secretWords, func(w string) bool { return strings.Contains(lower, w) }) || slices.Contains(plainNames, name) {
		return false
	}
	words := word().FindAllString(name, -1)
	if slices.Contains(pointerWords, strings.ToLower(words[len(words)-1])) {
		return false
	}
	return slices.ContainsFunc(words, func(w string) bool {
		w = strings.ToLower(w)
		return slices.Contains(secretWords, w) || strings.HasSuffix(w, "password") || strings.HasSuffix(w, "token") || strings.HasSuffix(w, "secret")
	})
}

// Span is a range of bytes.
type Span struct{ Start, End int }

// reach bounds how far from its name a value is looked for, and maxValue how much of it is taken.
const (
	reach    = 512
	maxValue = 16 << 10
)

// Find returns the secrets in YAML or JSON, and in the commands and URLs that it holds.
func Find(text []byte) []Span { return find(text, true) }

// Conceal hides the secrets in the commands and URLs that a sentence quotes.
func Conceal(sentence string) string {
	spans, done := find([]byte(sentence), false), 0
	if len(spans) == 0 {
		return sentence
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	var out strings.Builder
	for _, span := range spans {
		if span.Start >= done {
			out.WriteString(sentence[done:span.Start] + Shown)
		}
		done = max(done, span.End)
	}
	return out.String() + sentence[done:]
}

func find(text []byte, inYAML bool) []Span {
	var spans []Span
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && inName(text[end]) {
			end++
		}
		if end-start >= len("key") && end-start < reach && Named(string(text[start:end])) {
			if span := valueOf(text, start, end, inYAML); holdsValue(text[span.Start:span.End]) {
				spans, end = append(spans, span), max(end, span.End-1)
			}
		}
		start = end
	}
	if bytes.Contains(text, []byte("://")) {
		for _, at := range inURL().FindAllSubmatchIndex(text, -1) {
			if holdsValue(text[at[2]:at[3]]) {
				spans = append(spans, Span{at[2], at[3]})
			}
		}
	}
	return spans
}

func inName(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_' || b == '-' || b == '.'
}

// reference matches what only stands for a value, and switches such as automountServiceAccountToken's.
var reference = lazyRegexp(`^(?:\$\{?[A-Z_][A-Z0-9_]*\}?|\$\(\w+\)|\$?\{\{.*|true|false|null|~|\*\*\*)$`)

func holdsValue(value []byte) bool {
	return len(bytes.TrimSpace(value)) > 0 && !reference().Match(value)
}

// valueOf returns the value that goes with the name at text[start:end], or an empty span.
func valueOf(text []byte, start, end int, inYAML bool) Span {
	after, from := text[end:min(len(text), end+reach)], max(0, start-reach)
	if at := assignment().FindSubmatchIndex(after); at != nil {
		next := end + at[1]
		if at[2] >= 0 {
			next = end + at[2]
		}
		if bytes.IndexByte(text[end:next], '=') >= 0 {
			return scalar(text, next, " \t\r\n\"'&;")
		} else if !inYAML {
			return Span{}
		}
		if nested := valueKey().FindIndex(text[next:min(len(text), next+reach)]); nested != nil {
			next += nested[1]
		}
		return yamlValue(text, next)
	}
	if at := nextWord().FindIndex(after); at != nil && bytes.HasPrefix(text[start:], []byte("--")) {
		// In a sentence, a flag is followed by an argument only within quotes.
		if next := end + at[1]; !bytes.HasPrefix(bytes.TrimLeft(text[next:], `"'`), []byte("--")) && (inYAML || bytes.Count(text[from:start], []byte(`"`))%2 == 1) {
			return scalar(text, next, " \t\r\n\"'];")
		}
	}
	if key := nameKey().FindIndex(text[max(from, start-32):start]); key != nil && inYAML {
		if at := valueKey().FindIndex(after); at != nil {
			return yamlValue(text, end+at[1])
		}
		if at := valueBefore().FindIndex(text[from : max(from, start-32)+key[0]]); at != nil {
			rest := text[from+at[0]:]
			return yamlValue(text, len(text)-len(bytes.TrimLeft(rest[bytes.IndexByte(rest, ':')+1:], " \t")))
		}
	}
	return Span{}
}

// yamlValue returns the scalar that starts at an offset or on the lines below it.
func yamlValue(text []byte, start int) Span {
	text = text[:min(len(text), start+maxValue)]
	if start == len(text) || text[start] == '{' || text[start] == '[' {
		return Span{}
	}
	before := text[max(0, start-reach):start]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	if !bytes.ContainsAny(text[start:start+1], "|>\r\n") {
		stops := "\r\n"
		if bytes.IndexByte(before, '{') >= 0 {
			stops += ",}"
		}
		span := scalar(text, start, stops)
		if comment := bytes.Index(text[span.Start:span.End], []byte(" #")); comment >= 0 && span.Start == start {
			span.End = span.Start + len(bytes.TrimRight(text[span.Start:span.Start+comment], " "))
		}
		return span
	}
	indent := len(before) - len(bytes.TrimLeft(before, " -"))
	span := Span{Start: start + bytes.IndexByte(text[start:], '\n') + 1}
	span.End = span.Start
	for line := range bytes.Lines(text[span.Start:]) {
		content := bytes.TrimSpace(line)
		// Without a block's header, lines with keys or dashes are a mapping or a list.
		nested := text[start] <= ' ' && (bytes.Contains(content, []byte(": ")) || bytes.HasSuffix(content, []byte(":")) || bytes.HasPrefix(content, []byte("- ")))
		if nested || len(content) > 0 && len(line)-len(bytes.TrimLeft(line, " ")) <= indent {
			break
		}
		span.End += len(line)
	}
	return span
}

// scalar returns what lies within the quotes at an offset, or else before the first of the stops.
func scalar(text []byte, start int, stops string) Span {
	text = text[:min(len(text), start+maxValue)]
	for _, quote := range []string{`\"`, `"`, `'`} {
		if !bytes.HasPrefix(text[start:], []byte(quote)) {
			continue
		}
		start += len(quote)
		for end := start; end < len(text); end++ {
			switch {
			case quote == `'` && bytes.HasPrefix(text[end:], []byte("''")), quote == `"` && text[end] == '\\':
				end++
			case bytes.HasPrefix(text[end:], []byte(quote)):
				return Span{start, end}
			}
		}
		stops = "\r\n"
		break
	}
	if length := bytes.IndexAny(text[start:], stops); length >= 0 {
		return Span{start, start + length}
	}
	return Span{start, len(text)}
}
