package manifest

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/secret"
	"raygate.io/raygate/pkg/finding"
)

// hidden takes the place of each byte of a secret. UTF-8 never has it.
const hidden = 0xff

// secrets is what a Text must not show.
type secrets struct {
	// shown is the text with its secrets hidden.
	shown  []byte
	values []string
	// inSentences is made on first use.
	inSentences *strings.Replacer
}

func (t *Text) secrets() *secrets {
	if t.concealed != nil {
		return t.concealed
	}
	t.concealed = &secrets{shown: t.Bytes}
	for i, span := range secret.Find(t.Bytes) {
		if i == 0 {
			t.concealed.shown = bytes.Clone(t.Bytes)
		}
		start := span.Start
		for line := range bytes.Lines(t.Bytes[span.Start:span.End]) {
			value := bytes.TrimSpace(line)
			copy(t.concealed.shown[start+bytes.Index(line, value):], bytes.Repeat([]byte{hidden}, len(value)))
			t.concealed.values, start = append(t.concealed.values, string(value)), start+len(line)
		}
	}
	return t.concealed
}

// visible puts one mark in the place of each run of hidden bytes.
func visible(text []byte) string { return strings.ToValidUTF8(string(text), secret.Shown) }

// Conceal hides the document's secrets in a message.
func (d *Document) Conceal(message string) string {
	s := d.Text.secrets()
	if s.inSentences == nil {
		values := slices.Clone(s.values)
		for name, value := range d.Source.variables {
			if secret.Named(name) {
				values = append(values, value)
			}
		}
		s.inSentences = hiding(values)
	}
	return s.inSentences.Replace(message)
}

// hiding replaces values as messages show them: quoted, cut, or as they are. One that could be an ordinary word or
// number is replaced only where it is all that is quoted.
func hiding(values []string) *strings.Replacer {
	const distinctive = 6
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if quoted := finding.Quote(value); len(value) >= distinctive && !secret.Named(value) || len(value) >= 2*distinctive {
			pairs = append(pairs, value, secret.Shown, quoted[1:len(quoted)-1], secret.Shown)
		} else if value != "" {
			pairs = append(pairs, quoted, `"`+secret.Shown+`"`)
		}
	}
	return strings.NewReplacer(pairs...)
}
