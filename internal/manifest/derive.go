package manifest

import (
	"bytes"
	"sort"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/placeholder"
)

// derivation leads from a text that raygate has made back to the one that it was made from.
type derivation struct {
	from *Document
	// span returns the bytes in from that stand for those of the derived text.
	span func(Span) Span
}

// Verbatim reports whether the document's text is that of its file, so that a change to one is a change to the other.
func (d *Document) Verbatim() bool {
	return d.derived == nil && !d.Masked && !d.part && d.Source.Origin == nil
}

// fill puts the values of variables in the place of their placeholders.
func (d *Document) fill(variables map[string]string) {
	filled, fillings := placeholder.Fill(d.Text.Bytes, variables)
	if len(fillings) == 0 {
		return
	}
	// An offset within a value stands for the start or the end of its placeholder.
	written := func(offset int, end bool) int {
		i := sort.Search(len(fillings), func(i int) bool { return fillings[i].FilledStart > offset || end && fillings[i].FilledStart == offset }) - 1
		switch {
		case i < 0:
			return offset
		case offset < fillings[i].FilledEnd && !end:
			return fillings[i].Start
		}
		return fillings[i].End + max(0, offset-fillings[i].FilledEnd)
	}
	d.derived = &derivation{&Document{Chunk: d.Chunk, Text: d.Text}, func(s Span) Span { return Span{written(s.Start, false), written(s.End, true)} }}
	d.Text = &Text{Bytes: filled}
}

// parseTemplate reads a document that does not parse as it is, taking placeholders for text. Where the template has
// conditions, the document is the reading in which all hold, and Otherwise the one in which none does.
func (d *Document) parseTemplate() bool {
	read := func(outcome bool) (reading *Document, conditional bool) {
		text, conditional := placeholder.Branch(d.Text.Bytes, outcome)
		reading = &Document{Chunk: d.Chunk, Text: d.Text, Lenient: true, Marked: true, Masked: true, derived: d.derived}
		if text == nil || reading.parse(&Text{Bytes: placeholder.Mask(text)}) != nil || len(reading.Objects) == 0 {
			return nil, false
		}
		return reading, conditional
	}
	reading, conditional := read(true)
	if conditional {
		if reading.Otherwise, _ = read(false); reading.Otherwise == nil {
			return false
		}
	}
	if reading != nil {
		*d = *reading
		for _, o := range d.Objects {
			o.Document = d
		}
	}
	return reading != nil
}

func unmask(node *yaml.Node) {
	node.Value = placeholder.Unmask(node.Value)
	for _, child := range node.Content {
		unmask(child)
	}
}

// templateReason says why a document with the marks of a template could not be read.
func templateReason(text []byte) string {
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("{{")) && !bytes.Contains(text, []byte("}}")) || strayBraces().Match(line) {
			return "a {{ is never closed, so the document is neither YAML nor a template; remove the stray brace"
		}
	}
	return "the template's structure is only known once it is rendered; pipe the result to raygate"
}

var strayBraces = lazyRegexp(`\{\{[^}]*\}[^}]*$`)
