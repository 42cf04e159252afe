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
	// root is the text of the parent, where that is known already.
	root finding.Path
	name string
	// index is negative unless the path is an item of the list called name.
	index int
}

// Child returns the path of field names, such as "template.spec", below a field whose text is known.
func Child(root finding.Path, names string) *Path { return &Path{nil, root, names, -1} }

// ChildValue is Child for a path that is passed by value, which then needs no allocation even where Child is not inlined.
func ChildValue(root finding.Path, names string) Path { return Path{nil, root, names, -1} }

// Item returns the path of a list's item below a field whose text is known.
func Item(root finding.Path, list string, i int) *Path { return &Path{nil, root, list, i} }

// Child appends field names.
func (p *Path) Child(names string) *Path { return &Path{p, "", names, -1} }

// Item appends a list's name and an index in it.
func (p *Path) Item(list string, i int) *Path { return &Path{p, "", list, i} }

// Field returns the path's text.
func (p *Path) Field() finding.Path { return finding.Path(p.appendTo(nil)) }

func (p *Path) appendTo(text []byte) []byte {
	if p.parent != nil {
		text = p.parent.appendTo(text)
	}
	text = append(append(append(text, p.root...), '.'), p.name...)
	if p.index >= 0 {
		text = append(strconv.AppendInt(append(text, '['), int64(p.index), 10), ']')
	}
	return text
}
