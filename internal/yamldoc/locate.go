package yamldoc

import (
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/pkg/finding"
)

// Place is where a field is written.
type Place struct {
	// Key is nil for a list item and for the root.
	Key   *yaml.Node
	Value *yaml.Node
	// Missing counts the steps of the path that are not written. Key and Value are then the nearest parent's.
	Missing int
	// Aliased says that the way led through an alias or a merge key, and Anchored that it passed a node that
	// an alias may repeat elsewhere. In both cases an edit here could change other fields.
	Aliased, Anchored bool
}

// Locator finds fields in one document that Value has accepted. It indexes large mappings as it meets them,
// so that placing many findings takes linear time.
type Locator struct {
	root    *yaml.Node
	indexes map[*yaml.Node]map[string]Place
}

// NewLocator returns a Locator for a document or for any node inside one.
func NewLocator(root *yaml.Node) *Locator {
	if root.Kind == yaml.DocumentNode && len(root.Content) > 0 {
		root = root.Content[0]
	}
	return &Locator{root: root, indexes: map[*yaml.Node]map[string]Place{}}
}

// Find returns the place of a field, or of its nearest written parent.
func (l *Locator) Find(path finding.Path) Place {
	place := Place{Value: Resolve(l.root), Aliased: l.root.Kind == yaml.AliasNode, Anchored: l.root.Anchor != ""}
	steps := path.Steps()
	for i, step := range steps {
		var next Place
		switch parent := place.Value; {
		case parent.Kind == yaml.SequenceNode && step.Index >= 0 && step.Index < len(parent.Content):
			next.Value = parent.Content[step.Index]
		case parent.Kind == yaml.MappingNode && step.Index < 0:
			next = l.fields(parent)[step.Key]
		}
		if next.Value == nil {
			place.Missing = len(steps) - i
			break
		}
		next.Aliased = next.Aliased || place.Aliased || next.Value.Kind == yaml.AliasNode
		next.Anchored = place.Anchored || next.Value.Anchor != ""
		next.Value = Resolve(next.Value)
		place = next
	}
	return place
}

func (l *Locator) fields(mapping *yaml.Node) map[string]Place {
	if fields, ok := l.indexes[mapping]; ok {
		return fields
	}
	fields := make(map[string]Place, len(mapping.Content)/2)
	l.indexes[mapping] = fields
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		keyNode, value := mapping.Content[i], mapping.Content[i+1]
		if !isMerge(keyNode) {
			key, _ := Key(keyNode)
			fields[key] = Place{Key: keyNode, Value: value}
			continue
		}
		sources := []*yaml.Node{value}
		if value = Resolve(value); value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for j := len(sources) - 1; j >= 0; j-- {
			for key, merged := range l.fields(Resolve(sources[j])) {
				merged.Aliased = true
				fields[key] = merged
			}
		}
	}
	return fields
}

// Node returns the node to point a reader at: the value if it is a scalar, else its key.
func (p Place) Node() *yaml.Node {
	if p.Key != nil && (p.Missing > 0 || p.Value.Kind != yaml.ScalarNode || p.Value.Tag == "!!null") {
		return p.Key
	}
	return p.Value
}

// Resolve returns the node that an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
