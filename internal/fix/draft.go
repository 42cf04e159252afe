package fix

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/internal/yamledit"
	"raygate.io/raygate/pkg/finding"
)

var errKeyTaken = errors.New("another key would get the same name")

// draft is an object with some repairs made to its value. The text is changed once, at the end, so every path in a
// draft has the keys that are written, whatever they are renamed to.
type draft struct {
	values map[finding.Path]any
	// keys has the new key of each renamed field, and renamed leads back from the written parent and that key.
	keys    map[finding.Path]string
	renamed map[finding.Path]finding.Path
	made    []finding.Finding

	// findings has those with a repair.
	findings []finding.Finding
	errors   map[errorKey]int
}

type errorKey struct {
	rule      string
	field     finding.Path
	unmutated bool
}

// with returns a draft that has the offers' repairs too, and no findings yet.
func (d draft) with(o *manifest.Object, offers []finding.Finding) (draft, error) {
	next := draft{values: cloned(d.values), keys: cloned(d.keys), renamed: cloned(d.renamed), made: slices.Concat(d.made, offers)}
	text := func(field finding.Path) string {
		if text, ok := next.values[field].(string); ok {
			return text
		}
		return o.Find(field).Value.Value
	}
	inner := map[finding.Path][]*finding.Edit{}
	for _, f := range offers {
		switch edit := f.Edit; {
		case edit.Inner != "":
			inner[edit.Field] = append(inner[edit.Field], edit)
		case edit.Kind == finding.RenameKey:
			field := parentOf(edit.Field).Key(edit.Value)
			if next.renamed[field] != "" {
				return d, errKeyTaken
			}
			next.keys[edit.Field], next.renamed[field] = edit.Value, edit.Field
		default:
			next.values[edit.Field] = valueOf(edit, text(edit.Field))
		}
	}
	for field, edits := range inner {
		changed, err := editEmbedded(text(field), edits)
		if err != nil {
			return d, err
		}
		next.values[field] = changed
	}
	return next, nil
}

func cloned[V any](m map[finding.Path]V) map[finding.Path]V {
	clone := make(map[finding.Path]V, len(m))
	maps.Copy(clone, m)
	return clone
}

// valueOf returns what an edit makes of a scalar with this text.
func valueOf(edit *finding.Edit, text string) any {
	var literal any
	if edit.Kind == finding.SetLiteral && utiljson.Unmarshal([]byte(edit.Value), &literal) == nil {
		return literal
	}
	return cmp.Or(edit.Value, text)
}

func editEmbedded(text string, edits []*finding.Edit) (string, error) {
	doc, err := yamldoc.Parse(text)
	if err != nil {
		return "", err
	}
	locator := yamldoc.NewLocator(doc.Node)
	changes := make([]yamledit.Edit, len(edits))
	for i, edit := range edits {
		place := locator.Find(edit.Inner)
		switch {
		case edit.Kind == finding.RenameKey:
			changes[i] = yamledit.Edit{Field: edit.Inner, Key: edit.Value}
		case edit.Value == "" && (place.Missing > 0 || place.Value.Kind != yaml.ScalarNode):
			return "", yamledit.ErrForm
		default:
			changes[i] = yamledit.Edit{Field: edit.Inner, Value: valueOf(edit, place.Value.Value)}
		}
	}
	return yamledit.ApplyText(text, doc, changes)
}

func (d draft) edits() []yamledit.Edit {
	var edits []yamledit.Edit
	for _, field := range slices.Sorted(maps.Keys(d.values)) {
		edits = append(edits, yamledit.Edit{Field: field, Value: d.values[field]})
	}
	for _, field := range slices.Sorted(maps.Keys(d.keys)) {
		edits = append(edits, yamledit.Edit{Field: field, Key: d.keys[field]})
	}
	return edits
}

// written turns a path in the repaired object into one in the text.
func (d draft) written(field finding.Path) finding.Path {
	if len(d.renamed) == 0 {
		return field
	}
	var path finding.Path
	for _, step := range field.Steps() {
		path = extend(path, step)
		path = cmp.Or(d.renamed[path], path)
	}
	return path
}

func extend(path finding.Path, step finding.Step) finding.Path {
	if step.Index >= 0 {
		return path.Index(step.Index)
	}
	return path.Key(step.Key)
}

// lineage returns the paths from the object, which is the empty one, down to the field.
func lineage(field finding.Path) []finding.Path {
	paths := []finding.Path{""}
	for i, step := range field.Steps() {
		paths = append(paths, extend(paths[i], step))
	}
	return paths
}

func parentOf(field finding.Path) finding.Path {
	paths := lineage(field)
	return paths[max(0, len(paths)-2)]
}
