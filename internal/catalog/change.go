package catalog

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// apply makes the example's changes in root. For a fragment, which starts empty, a removed field is kept as null.
func (e Example) apply(root *yaml.Node, bad, fragment bool) *yaml.Node {
	own := e.Good
	if bad {
		own = e.Bad
	}
	layers := []*yaml.Node{expand(&e.Setting), expand(&e.Both), expand(&own)}
	if fragment {
		layers = layers[1:]
	}
	for _, changes := range layers {
		for i := 0; i+1 < len(changes.Content); i += 2 {
			set(root, e.resolve(changes.Content[i].Value).Steps(), changes.Content[i+1], fragment)
		}
	}
	return root
}

// undoing returns changes that give the good object's values to the fields that the bad one changes.
func (e Example) undoing() yaml.Node {
	good, changes := yamldoc.NewLocator(e.apply(e.base(), false, false)), expand(&e.Bad)
	for i := 0; i+1 < len(changes.Content); i += 2 {
		changes.Content[i+1] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
		if place := good.Find(e.resolve(changes.Content[i].Value)); place.Missing == 0 {
			changes.Content[i+1] = place.Value
		}
	}
	return *changes
}

// resolve spells out a path's short name.
func (e Example) resolve(path string) finding.Path {
	job := map[string]string{workload.RayJob: "spec", workload.RayCronJob: "spec.jobTemplate.spec"}[e.Kind]
	cluster := map[string]string{workload.RayCluster: "spec", workload.RayService: "spec.rayClusterConfig"}[e.Kind]
	if job != "" {
		cluster = job + ".rayClusterSpec"
	}
	names := map[string]string{"job": job, "cluster": cluster}
	for name, group := range map[string]string{"head": ".headGroupSpec", "worker": ".workerGroupSpecs[0]"} {
		names[name] = cluster + group
		names[name+"Pod"] = names[name] + ".template.spec"
		names[name+"Ray"] = names[name+"Pod"] + ".containers[0]"
	}
	first, _, _ := strings.Cut(path, ".")
	if full, ok := names[first]; ok {
		path = full + path[len(first):]
	}
	return finding.Path(path)
}

func set(node *yaml.Node, steps []finding.Step, value *yaml.Node, fragment bool) {
	step := steps[0]
	at, width := step.Index, 1
	if step.Index >= 0 {
		node.Kind, node.Tag = yaml.SequenceNode, ""
		for len(node.Content) <= at {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "…"})
		}
	} else {
		node.Kind, node.Tag, width = yaml.MappingNode, "", 2
		for at = 1; at < len(node.Content) && node.Content[at-1].Value != step.Key; {
			at += 2
		}
		if at > len(node.Content) {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: step.Key}, &yaml.Node{})
		}
	}
	node.Style, node.Value = 0, ""
	switch {
	case len(steps) > 1:
		set(node.Content[at], steps[1:], value, fragment)
	case value.Tag != "!!null":
		node.Content[at] = value
	case fragment:
		node.Content[at] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", LineComment: "left out"}
	default:
		node.Content = slices.Delete(node.Content, at+1-width, at+1)
	}
}

// expand copies a node, with its aliases written out and without comments.
func expand(node *yaml.Node) *yaml.Node {
	node = yamldoc.Resolve(node)
	clone := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	for _, child := range node.Content {
		child = expand(child)
		// Only the innermost collections read well on one line.
		if len(child.Content) > 0 || child.Style&yaml.LiteralStyle != 0 {
			clone.Style &^= yaml.FlowStyle
		}
		clone.Content = append(clone.Content, child)
	}
	return clone
}

func render(node *yaml.Node) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(node); err != nil {
		panic(err)
	}
	return text.String()
}
