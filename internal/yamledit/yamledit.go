// Package yamledit sets fields in YAML and JSON text by changing as few bytes as it can, so that comments, order,
// quoting and line ends survive. Every result is parsed again, and refused unless it means just what was asked.
package yamledit

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// The reasons to refuse an edit.
var (
	ErrShared = errors.New("the value is shared through a YAML anchor or alias")
	ErrForm   = errors.New("the YAML is written in a form that cannot be changed safely")
)

// Edit sets a field, whose parent is a mapping that exists. The value is of a type that yamldoc.Value yields.
type Edit struct {
	Field finding.Path
	Value any
	// Key, where set, renames the field instead. Other edits name the field by the key that is written.
	Key string
}

// Shared reports whether writing at a place could change other fields too.
func Shared(place yamldoc.Place) bool { return place.Aliased || place.Anchored }

// Apply returns the chunk with edits[i] made to doc.Objects[i], whose values must be as they were parsed.
func Apply(doc *manifest.Document, edits [][]Edit) (*manifest.Chunk, error) {
	splices, err := Splices(doc, edits)
	if err != nil {
		return nil, err
	}
	chunk := *doc.Chunk
	chunk.Raw = Spliced(doc.Raw, splices)
	return &chunk, nil
}

// Splices returns, in order, the changes that Apply makes to the chunk's Raw.
func Splices(doc *manifest.Document, edits [][]Edit) ([]Splice, error) {
	e := editor{text: doc.Text, json: doc.JSON}
	for i, o := range doc.Objects {
		for _, edit := range edits[i] {
			if err := e.set(o.Find, edit); err != nil {
				return nil, err
			}
		}
	}
	text, err := e.result()
	if err != nil {
		return nil, err
	}
	after := doc.WithBody(text).Parse().Objects
	if len(after) != len(doc.Objects) {
		return nil, ErrForm
	}
	for i, o := range doc.Objects {
		if !reflect.DeepEqual(any(after[i].Value), With(o.Value, edits[i])) {
			return nil, ErrForm
		}
	}
	head := len(doc.WithBody(nil).Raw)
	for i := range e.splices {
		e.splices[i].Start += head
		e.splices[i].End += head
	}
	return e.splices, nil
}

// ApplyText does the same for a document that a string holds.
func ApplyText(text string, doc *yamldoc.Document, edits []Edit) (string, error) {
	e := editor{text: &manifest.Text{Bytes: []byte(text)}}
	locator := yamldoc.NewLocator(doc.Node)
	for _, edit := range edits {
		if err := e.set(locator.Find, edit); err != nil {
			return "", err
		}
	}
	changed, err := e.result()
	if err != nil {
		return "", err
	}
	if after, err := yamldoc.Parse(string(changed)); err != nil || !reflect.DeepEqual(after.Value, With(doc.Value, edits)) {
		return "", ErrForm
	}
	return string(changed), nil
}

// With returns a deep copy of a value with the edits made. Those whose parent is missing are left out.
func With(value any, edits []Edit) any {
	value = runtime.DeepCopyJSONValue(value)
	var renames []Edit
	for _, edit := range edits {
		if edit.Key != "" {
			renames = append(renames, edit)
		} else {
			put(value, edit.Field.Steps(), runtime.DeepCopyJSONValue(edit.Value))
		}
	}
	// A field is renamed after all that lies in it.
	slices.SortFunc(renames, func(a, b Edit) int { return len(b.Field) - len(a.Field) })
	for _, edit := range renames {
		rename(value, edit.Field.Steps(), edit.Key)
	}
	return value
}

func rename(parent any, steps []finding.Step, key string) {
	for i, step := range steps {
		switch container := parent.(type) {
		case map[string]any:
			value, ok := container[step.Key]
			if parent = value; ok && i == len(steps)-1 {
				delete(container, step.Key)
				container[key] = value
			}
		case []any:
			if step.Index < 0 || step.Index >= len(container) {
				return
			}
			parent = container[step.Index]
		}
	}
}

func put(parent any, steps []finding.Step, value any) {
	if len(steps) == 0 {
		return
	}
	switch step := steps[0]; parent := parent.(type) {
	case map[string]any:
		if len(steps) == 1 {
			parent[step.Key] = value
		}
		put(parent[step.Key], steps[1:], value)
	case []any:
		if step.Index < 0 || step.Index >= len(parent) {
			return
		}
		if len(steps) == 1 {
			parent[step.Index] = value
		}
		put(parent[step.Index], steps[1:], value)
	}
}

// Splice replaces a range of bytes.
type Splice struct {
	manifest.Span
	Text string
}

// Spliced returns a text with splices made, which are in order and do not overlap.
func Spliced(text []byte, splices []Splice) []byte {
	var out []byte
	done := 0
	for _, s := range splices {
		out = append(append(out, text[done:s.Start]...), s.Text...)
		done = s.End
	}
	return append(out, text[done:]...)
}

// editor collects the changes to one text.
type editor struct {
	text    *manifest.Text
	json    bool
	splices []Splice
}

// Check returns why the field at a place cannot be set, or nil.
func Check(place yamldoc.Place) error {
	switch node := place.Value; {
	case Shared(place):
		return ErrShared
	case place.Missing > 1, place.Missing == 1 && node.Kind != yaml.MappingNode:
		return ErrForm
	case place.Missing == 0 && (len(node.Content) > 0 || node.Kind == yaml.SequenceNode || node.Style&yaml.TaggedStyle != 0):
		return ErrForm
	}
	return nil
}

// CheckKey returns why the key at a place cannot be renamed, or nil.
func CheckKey(place yamldoc.Place) error {
	switch key := place.Key; {
	case Shared(place) || key != nil && (key.Anchor != "" || key.Kind == yaml.AliasNode):
		return ErrShared
	case place.Missing > 0 || key == nil || key.Style&yaml.TaggedStyle != 0:
		return ErrForm
	}
	return nil
}

func (e *editor) set(find func(finding.Path) yamldoc.Place, edit Edit) error {
	place, steps := find(edit.Field), edit.Field.Steps()
	if edit.Key != "" {
		err := CheckKey(place)
		if err == nil {
			e.replace(place.Key, edit.Key, true)
		}
		return err
	}
	if err := Check(place); err != nil || len(steps) == 0 {
		return cmp.Or(err, ErrForm)
	}
	if place.Missing == 1 {
		e.add(place.Value, steps[len(steps)-1].Key, edit.Value)
	} else {
		e.replace(place.Value, edit.Value, find(pathOf(steps[:len(steps)-1])).Value.Style&yaml.FlowStyle != 0)
	}
	return nil
}

func pathOf(steps []finding.Step) finding.Path {
	var path finding.Path
	for _, step := range steps {
		if step.Index >= 0 {
			path = path.Index(step.Index)
		} else {
			path = path.Key(step.Key)
		}
	}
	return path
}

func (e *editor) write(start, end int, text string) {
	e.splices = append(e.splices, Splice{manifest.Span{Start: start, End: end}, text})
}

func (e *editor) result() ([]byte, error) {
	slices.SortStableFunc(e.splices, func(a, b Splice) int { return cmp.Compare(a.Start, b.Start) })
	done := 0
	for _, s := range e.splices {
		if s.Start < done || s.End < s.Start {
			return nil, ErrForm
		}
		done = s.End
	}
	return Spliced(e.text.Bytes, e.splices), nil
}
