// Package placeholder recognises the marks that envsubst, Jinja, Go templates, Terraform and people leave in a
// manifest for a value that comes later.
package placeholder

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

var (
	// The forms are ${{ x }}, ${VAR}, $(VAR), $VAR, {{ x }}, statements within a line, __NAME__ and <name>.
	mark = lazyRegexp(`\$\{\{.*?\}\}|\$\{(?:[^{}\n]|\{[^{}\n]*\})+\}|\$\([\w.-]+\)|\$[A-Za-z_]\w*|\{\{.*?\}\}|\{%.*%\}|%\{.*\}|` +
		`__[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*__|<[A-Za-z][\w .:/-]*\w>|<[A-Za-z]>`)
	// variable matches a mark that only names a variable, with at most a default for it.
	variable = lazyRegexp(`^(?:\$\{\s*([\w.]+)\s*(?::?[-=?].*)?\}|\$(\w+)|\$?\{\{-?\s*\.?([\w.-]*\w)\s*-?\}\}|__(\w+)__|<(.+)>)$`)
)

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// MayHold reports whether a text may hold a placeholder. It is far cheaper than finding one.
func MayHold(text []byte) bool {
	return bytes.IndexByte(text, '$') >= 0 || bytes.IndexByte(text, '<') >= 0 || bytes.IndexByte(text, '%') >= 0 ||
		bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("__"))
}

// First returns the first placeholder in a text, or "".
func First(text string) string {
	if !strings.ContainsAny(text, "$<{_") {
		return ""
	}
	return mark().FindString(text)
}

// Whole reports whether a text is one placeholder and nothing else.
func Whole(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && First(text) == text
}

// Replace returns the text with each placeholder replaced.
func Replace(text string, with func(placeholder string) string) string {
	return mark().ReplaceAllStringFunc(text, with)
}

// Name returns the variable that a placeholder names, or "" if it holds an expression.
func Name(placeholder string) string {
	if groups := variable().FindStringSubmatch(placeholder); groups != nil {
		return strings.Join(groups[1:], "")
	}
	return ""
}

// Filling is one placeholder that Fill has replaced: its bytes in the text, and those of its value in the result.
type Filling struct{ Start, End, FilledStart, FilledEnd int }

// Fill replaces the placeholders that name one of the variables. Like envsubst, it knows nothing of YAML.
func Fill(text []byte, variables map[string]string) (filled []byte, fillings []Filling) {
	done := 0
	for _, at := range mark().FindAllIndex(text, -1) {
		written := string(text[at[0]:at[1]])
		value, known := variables[Name(written)]
		// $$ is the escape of Terraform, Flux and Make.
		if !known || written[0] == '$' && at[0] > 0 && text[at[0]-1] == '$' {
			continue
		}
		if fallback, ok := strings.CutPrefix(written, "${"+Name(written)+":"); ok && value == "" && fallback[0] != '?' {
			value = fallback[1 : len(fallback)-1]
		}
		filled = append(filled, text[done:at[0]]...)
		fillings = append(fillings, Filling{at[0], at[1], len(filled), len(filled) + len(value)})
		filled, done = append(filled, value...), at[1]
	}
	return append(filled, text[done:]...), fillings
}

// maskBase starts a range of private-use characters, one for each of ASCII's.
const maskBase = '\ue000'

// Mask makes placeholders plain text to a YAML parser. It swaps character for character, so that lines and columns stay.
func Mask(text []byte) []byte {
	return mark().ReplaceAllFunc(text, func(placeholder []byte) []byte {
		return bytes.Map(func(r rune) rune {
			if strings.ContainsRune(`{}[],:#%"'\`, r) {
				return maskBase + r
			}
			return r
		}, placeholder)
	})
}

// Unmask undoes Mask.
func Unmask(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= maskBase && r < maskBase+0x80 {
			return r - maskBase
		}
		return r
	}, text)
}
