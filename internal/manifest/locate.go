package manifest

import (
	"bytes"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// excerptBytes is about how much of a line is kept for showing: minified JSON is all one line.
const excerptBytes = 160

// Location is a stretch of one line in a source. Lines and columns count from 1, and columns count characters.
type Location struct {
	Line, Column int
	// EndColumn is that of the first character after the stretch.
	EndColumn int
	Excerpt   Excerpt
}

// Excerpt is a source line, cut into the stretch and what lies around it. An ellipsis stands for what is too long,
// and stars for a secret.
type Excerpt struct{ Before, Marked, After string }

// Locate returns where a field is written, or else its nearest parent. With onKey it points at the key
// rather than the value.
func (o *Object) Locate(field finding.Path, onKey bool) Location {
	place := o.Find(field)
	if onKey && place.Key != nil {
		return o.Document.LocateNode(place.Key)
	}
	return o.Document.LocateNode(pointAt(place))
}

// LocateEmbedded returns where a line and column of the YAML inside a field are written. It reports false
// unless the field is a literal block, since in other styles the inner lines are not the file's.
func (o *Object) LocateEmbedded(field finding.Path, line, column int) (Location, bool) {
	place, text := o.Find(field), o.Document.Text
	if place.Missing > 0 || place.Value.Kind != yaml.ScalarNode {
		return Location{}, false
	}
	inner := text.Embedded(place.Value)
	// A parser may name the line after the last.
	offset := min(inner.Offset(line, column), len(bytes.TrimRight(inner.Bytes, "\n")))
	start, ok := text.FromEmbedded(place.Value, offset)
	if !ok {
		return Location{}, false
	}
	end := text.LineAt(start).End
	start = min(text.skip(start, true), end)
	if column > 0 {
		end = min(end, text.tokenEnd(start))
	}
	return o.Document.locate(Span{start, end}), true
}

// tokenEnd finds the end of a quoted string or a word, where no node is at hand.
func (t *Text) tokenEnd(start int) int {
	if start < len(t.Bytes) && (t.Bytes[start] == '"' || t.Bytes[start] == '\'') {
		return t.quotedEnd(start, t.Bytes[start])
	}
	return start + len(bytes.TrimRight(t.Bytes[start:t.skip(start, false)], ":,"))
}

// LocateNode returns where a node of the document starts.
func (d *Document) LocateNode(node *yaml.Node) Location {
	return d.locate(d.Text.SpanOf(node))
}

// pointAt picks something that a reader can see: a list item or a document is shown by its first key, and a
// block scalar by its own.
func pointAt(place yamldoc.Place) *yaml.Node {
	node := place.Node()
	switch {
	case node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0:
		return node.Content[0]
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && place.Key != nil:
		return place.Key
	}
	return node
}

func (d *Document) locate(span Span) Location {
	if d.derived != nil {
		return d.derived.from.locate(d.derived.span(span))
	}
	whole := d.Text.LineAt(span.Start)
	span.Start = min(span.Start, whole.End)
	span.End = min(max(span.End, span.Start), whole.End)
	if span.End == span.Start {
		_, size := utf8.DecodeRune(d.Text.Bytes[span.Start:whole.End])
		span.End += size
	}
	line, column := d.Text.Position(span.Start)
	_, endColumn := d.Text.Position(span.End)
	return Location{
		Line: d.Line + bytes.Count(d.Head(), []byte("\n")) + line, Column: column, EndColumn: endColumn,
		Excerpt: excerpt(d.Text.secrets().shown[whole.Start:whole.End], span.Start-whole.Start, span.End-whole.Start),
	}
}

func excerpt(line []byte, start, end int) Excerpt {
	from, to := 0, len(line)
	if len(line) > excerptBytes {
		from = max(0, start-excerptBytes/3)
		to = min(len(line), from+excerptBytes)
	}
	for from < start && !utf8.RuneStart(line[from]) {
		from++
	}
	for to < len(line) && !utf8.RuneStart(line[to]) {
		to++
	}
	end = min(end, to)
	e := Excerpt{visible(line[from:start]), visible(line[start:end]), visible(line[end:to])}
	if from > 0 {
		e.Before = "…" + e.Before
	}
	if to < len(line) {
		e.After += "…"
	}
	return e
}

// StablePath is field with list items named where they have a name, as in workerGroupSpecs[name=gpu], so that it
// stays the same when items are added or reordered.
func (o *Object) StablePath(field finding.Path) string {
	var written, stable finding.Path
	for _, step := range field.Steps() {
		if step.Index < 0 {
			written, stable = written.Key(step.Key), stable.Key(step.Key)
			continue
		}
		written = written.Index(step.Index)
		if name := o.itemName(written); name != "" {
			stable += finding.Path("[name=" + name + "]")
		} else {
			stable = stable.Index(step.Index)
		}
	}
	return string(stable)
}

func (o *Object) itemName(item finding.Path) string {
	for _, key := range []string{"groupName", "name"} {
		if place := o.Find(item.Child(key)); place.Missing == 0 {
			return place.Value.Value
		}
	}
	return ""
}
