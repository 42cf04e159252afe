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
}

// Shared reports whether writing at a place could change other fields too.
func Shared(place yamldoc.Place) bool { return place.Aliased || place.Anchored }

// Apply returns the chunk with edits[i] made to doc.Objects[i], whose values must be as they were parsed.
func Apply(doc *manifest.Document, edits [][]Edit) (*manifest.Chunk, error) {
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
	chunk := doc.WithBody(text)
	after := chunk.Parse().Objects
	if len(after) != len(doc.Objects) {
		return nil, ErrForm
	}
	for i, o := range doc.Objects {
		if !reflect.DeepEqual(any(after[i].Value), With(o.Value, edits[i])) {
			return nil, ErrForm
		}
	}
	return chunk, nil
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
	for _, edit := range edits {
		put(value, edit.Field.Steps(), runtime.DeepCopyJSONValue(edit.Value))
	}
	return value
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

type splice struct {
	manifest.Span
	text string
}

// editor collects the changes to one text.
type editor struct {
	text    *manifest.Text
	json    bool
	splices []splice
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

func (e *editor) set(find func(finding.Path) yamldoc.Place, edit Edit) error {
	place, steps := find(edit.Field), edit.Field.Steps()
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
	e.splices = append(e.splices, splice{manifest.Span{Start: start, End: end}, text})
}

func (e *editor) result() ([]byte, error) {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Compare(a.Start, b.Start) })
	var out []byte
	done := 0
	for _, s := range e.splices {
		if s.Start < done || s.End < s.Start {
			return nil, ErrForm
		}
		out = append(append(out, e.text.Bytes[done:s.Start]...), s.text...)
		done = s.End
	}
	return append(out, e.text.Bytes[done:]...), nil
}
