// Package embedded reads the YAML that a string field holds, such as runtimeEnvYAML, and knows where each value
// in it is written.
package embedded

import (
	"cmp"

	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// Document is a string field that holds YAML. It is not safe for concurrent use.
type Document struct {
	Field finding.Path
	// Fault says why the text cannot be read. The root is then absent.
	Fault *yamldoc.Error

	parsed  yamldoc.Document
	locator *yamldoc.Locator
}

// Parse reads a field's text, which may be empty.
func Parse(field finding.Path, text string) *Document {
	d := &Document{Field: field}
	if text == "" {
		return d
	}
	if parsed, err := yamldoc.Parse(text); err != nil {
		d.Fault = yamldoc.AsError(err)
	} else {
		d.parsed = *parsed
	}
	return d
}

// Root returns the document's top value.
func (d *Document) Root() Value { return Value{Document: d, Data: d.parsed.Value} }

// Duplicates returns the keys that lose their value to a later one.
func (d *Document) Duplicates() []yamldoc.Duplicate { return d.parsed.Duplicates }

// Position returns the line and column of a value, or of its key, inside the text. Both are 0 in an empty text.
func (v Value) Position(ofKey bool) (line, column int) {
	d := v.Document
	if d.parsed.Node == nil {
		return 0, 0
	}
	if d.locator == nil {
		d.locator = yamldoc.NewLocator(d.parsed.Node)
	}
	place := d.locator.Find(v.Path)
	node := place.Node()
	if ofKey {
		node = cmp.Or(place.Key, place.Value)
	}
	return node.Line, node.Column
}
