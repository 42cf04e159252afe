package yamledit

import (
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
)

// Expand writes a document again with its aliases and merge keys spelled out, so that every field can be set by
// itself. Comments survive, but not the layout.
func Expand(doc *manifest.Document) *manifest.Document {
	var text []byte
	for _, root := range doc.Roots {
		text = append(text, encode(expand(root))...)
	}
	return doc.WithBody(text).Parse()
}

// expand ends, since yamldoc.Value has accepted the document.
func expand(node *yaml.Node) *yaml.Node {
	plain := *yamldoc.Resolve(node)
	plain.Anchor, plain.Content = "", nil
	plain.HeadComment, plain.LineComment, plain.FootComment = node.HeadComment, node.LineComment, node.FootComment
	for _, child := range yamldoc.Resolve(node).Content {
		plain.Content = append(plain.Content, expand(child))
	}
	switch {
	case plain.Kind == yaml.MappingNode:
		plain.Content = merged(plain.Content)
	case plain.Tag == "!!null":
		plain.Value, plain.Style = "null", 0
	case plain.Style&yaml.FoldedStyle != 0:
		// The encoder adds line ends to some folded scalars.
		plain.Style = yaml.LiteralStyle
	}
	return &plain
}

// merged resolves `<<` as kubectl does: a later key wins, and in a list of mappings an earlier one.
func merged(content []*yaml.Node) []*yaml.Node {
	var entries []*yaml.Node
	indexes := map[string]int{}
	set := func(key, value *yaml.Node) {
		name, _ := yamldoc.Key(key)
		if i, ok := indexes[name]; ok {
			entries[i], entries[i+1] = key, value
			return
		}
		indexes[name], entries = len(entries), append(entries, key, value)
	}
	for i := 0; i+1 < len(content); i += 2 {
		key, value := content[i], content[i+1]
		if key.Tag != "!!merge" {
			set(key, value)
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for j := len(sources) - 1; j >= 0; j-- {
			for k := 0; k+1 < len(sources[j].Content); k += 2 {
				set(sources[j].Content[k], sources[j].Content[k+1])
			}
		}
	}
	return entries
}
