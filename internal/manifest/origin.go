package manifest

import (
	"bytes"

	"raygate.io/raygate/pkg/finding"
)

// Origin knows the files from which a source was rendered. It is safe for concurrent use.
type Origin interface {
	// Name returns what a document was rendered from, for the reader.
	Name(doc *Document) string
	// Trace returns where a field of a rendered object comes from. Without an object it returns the document's file.
	Trace(doc *Document, o *Object, at Spot) Traced
}

// Spot is the place of a finding within its object.
type Spot struct {
	Field finding.Path
	// OnKey asks for the field's key rather than its value.
	OnKey bool
	// Line and Column, if set, lie in the YAML that the field holds.
	Line, Column int
}

// Traced is a place in a file. Inner says that it is the very line of the embedded YAML that was asked for.
type Traced struct {
	File string
	Location
	Inner bool
}

// Trace returns where a spot is written in the object's own source.
func (o *Object) Trace(at Spot) Traced {
	if at.Line > 0 {
		if inner, ok := o.LocateEmbedded(at.Field, at.Line, at.Column); ok {
			return Traced{o.Document.Source.Name, inner, true}
		}
	}
	return Traced{File: o.Document.Source.Name, Location: o.Locate(at.Field, at.OnKey)}
}

// Rendered returns a source that holds what a tool has printed. Like a file that was found, it may have nothing to do with Ray.
func (in *Input) Rendered(name string, output []byte, origin Origin) *Source {
	return &Source{Name: name, Found: true, Origin: origin, held: append([]byte{}, output...), variables: in.variables}
}

// ReadDocuments returns the documents of a file. One that cannot be read has none.
func ReadDocuments(path string) []*Document {
	var docs []*Document
	if isRegular(path) {
		_ = (&Source{Name: path}).split(func(c *Chunk) bool {
			docs = append(docs, c.Parse())
			return true
		})
	}
	return docs
}

// ReadObjects returns the mappings at the top of a file's documents, passing over what does not parse.
func ReadObjects(path string) []*Object {
	var objects []*Object
	for _, doc := range ReadDocuments(path) {
		objects = append(objects, doc.Objects...)
	}
	return objects
}

// ReadText returns a file as one document that is not parsed. It is empty if the file cannot be read.
func ReadText(path string) *Document {
	d := &Document{Chunk: &Chunk{Source: &Source{Name: path, Form: Program}}, Text: &Text{}}
	if isRegular(path) {
		_ = d.Source.split(func(c *Chunk) bool {
			d.Chunk, d.Text.Bytes = c, c.body()
			return false
		})
	}
	return d
}

// LocateLine returns the content of a line of the document, counted from 1.
func (d *Document) LocateLine(line int) Location {
	whole := d.Text.LineAt(d.Text.Offset(line, 1))
	whole.Start = whole.End - len(bytes.TrimLeft(d.Text.Bytes[whole.Start:whole.End], " \t"))
	return d.locate(whole)
}
