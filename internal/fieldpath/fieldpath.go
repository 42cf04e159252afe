// Package fieldpath builds field paths that cost nothing until a finding needs their text.
//
// The rules on pods and Services name every field that they look at, and nearly all are sound. These paths stay
// on the stack, where a finding.Path or apimachinery's field.Path would be allocated. BenchmarkPaths compares them.
package fieldpath

import (
	"strconv"

	"raygate.io/raygate/pkg/finding"
)

// Path is a field or a list item, linked to its parent.
type Path struct {
	parent *Path
	name   string
	// index is negative unless the path is an item of the list called name.
	index int
}

// New starts a path at a field whose text is known.
func New(field finding.Path) *Path { return &Path{nil, string(field), -1} }

// Child appends field names, such as "template.spec".
func (p *Path) Child(names string) *Path { return &Path{p, names, -1} }

// Item appends a list's name and an index in it.
func (p *Path) Item(list string, i int) *Path { return &Path{p, list, i} }

// Parent returns the path that p was appended to.
func (p *Path) Parent() *Path { return p.parent }

// Field returns the path's text.
func (p *Path) Field() finding.Path { return finding.Path(p.appendTo(nil)) }

func (p *Path) appendTo(text []byte) []byte {
	if p.parent != nil {
		text = append(p.parent.appendTo(text), '.')
	}
	text = append(text, p.name...)
	if p.index >= 0 {
		text = append(strconv.AppendInt(append(text, '['), int64(p.index), 10), ']')
	}
	return text
}
