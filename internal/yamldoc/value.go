// Package yamldoc reads YAML nodes as kubectl and KubeRay do (YAML 1.1 scalars, merge keys, string keys),
// within limits, and finds the node behind a field path.
package yamldoc

import (
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/pkg/finding"
)

// The limits lie far above real manifests: a CRD nests about 30 deep, and the API server takes 3 MiB.
const (
	// MaxDepth limits nesting.
	MaxDepth = 200
	// MaxAliasBytes limits what aliases and merge keys add to one document, with each value counted as
	// its text plus aliasNodeCost.
	MaxAliasBytes = 16 << 20
	aliasNodeCost = 32
)

// Duplicate is a key that its mapping has more than once. The last one counts.
type Duplicate struct {
	Field finding.Path
	// Key is the repeat and First the earlier one.
	Key, First *yaml.Node
}

// Value converts a node to map[string]any, []any, string, int64, float64, bool or nil. A whole number
// is an int64 however it is written, as it is once it has passed through JSON. Errors are of type *Error.
func Value(node *yaml.Node) (any, []Duplicate, error) {
	var c converter
	value := c.value(node)
	if c.err != nil {
		return nil, nil, c.err
	}
	return value, c.duplicates, nil
}

type converter struct {
	steps      []finding.Step
	depth      int
	alias      *yaml.Node // the outermost alias being expanded
	aliasBytes int
	duplicates []Duplicate
	err        *Error
}

func (c *converter) value(node *yaml.Node) any {
	if c.alias != nil {
		if c.aliasBytes += aliasNodeCost + len(node.Value); c.aliasBytes > MaxAliasBytes {
			c.fail(limitAt(c.alias, "aliases expand to more than %d MiB", MaxAliasBytes>>20))
		}
	}
	switch {
	case c.err != nil:
		return nil
	case node.Kind == yaml.ScalarNode:
		return c.scalar(node)
	case node.Kind == yaml.AliasNode:
		if c.alias == nil {
			c.alias = node
			defer func() { c.alias = nil }()
		}
		return c.value(node.Alias)
	case node.Kind == yaml.DocumentNode && len(node.Content) > 0:
		return c.value(node.Content[0])
	case c.depth >= MaxDepth:
		c.fail(limitAt(node, "nesting is deeper than %d levels", MaxDepth))
		return nil
	case node.Kind == yaml.MappingNode:
		return c.mapping(node)
	case node.Kind == yaml.SequenceNode:
		list := make([]any, len(node.Content))
		c.depth++
		for i, item := range node.Content {
			list[i] = c.child(finding.Step{Index: i}, item)
		}
		c.depth--
		return list
	}
	return nil
}

func (c *converter) child(step finding.Step, node *yaml.Node) any {
	c.steps = append(c.steps, step)
	value := c.value(node)
	c.steps = c.steps[:len(c.steps)-1]
	return value
}

func (c *converter) mapping(node *yaml.Node) map[string]any {
	c.depth++
	fields := make(map[string]any, len(node.Content)/2)
	repeated := false
	for i := 0; i+1 < len(node.Content) && c.err == nil; i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		if isMerge(keyNode) {
			c.merge(fields, valueNode)
			continue
		}
		key, ok := Key(keyNode)
		if !ok {
			c.fail(errorAt(keyNode, "a key must be a string, a number or a boolean"))
		}
		if c.alias != nil || keyNode.Kind == yaml.AliasNode {
			c.aliasBytes += len(key)
		}
		if c.aliasBytes > MaxAliasBytes {
			c.fail(limitAt(keyNode, "aliases expand to more than %d MiB", MaxAliasBytes>>20))
		}
		size := len(fields)
		fields[key] = c.child(finding.Step{Key: key, Index: -1}, valueNode)
		repeated = repeated || len(fields) == size
	}
	if repeated && c.alias == nil {
		c.noteDuplicates(node)
	}
	c.depth--
	return fields
}

// merge follows kubectl's parser, in which `<<` also overwrites the keys written above it.
func (c *converter) merge(fields map[string]any, node *yaml.Node) {
	value := c.value(node)
	sources, ok := value.([]any)
	if !ok {
		sources = []any{value}
	}
	for i := len(sources) - 1; i >= 0; i-- {
		source, ok := sources[i].(map[string]any)
		if !ok {
			c.fail(errorAt(node, "`<<` takes a mapping or a list of mappings"))
		}
		for key, value := range source {
			fields[key] = value
		}
	}
}

// noteDuplicates leaves out keys that only override merged ones.
func (c *converter) noteDuplicates(node *yaml.Node) {
	seen := map[string]*yaml.Node{}
	path := finding.Path("")
	for _, step := range c.steps {
		if step.Index >= 0 {
			path = path.Index(step.Index)
		} else {
			path = path.Key(step.Key)
		}
	}
	for i := 0; i < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		key, _ := Key(keyNode)
		if first, ok := seen[key]; ok {
			c.duplicates = append(c.duplicates, Duplicate{path.Key(key), keyNode, first})
		} else if !isMerge(keyNode) {
			seen[key] = keyNode
		}
	}
}

func (c *converter) scalar(node *yaml.Node) any {
	value, err := scalar(node)
	if err != nil {
		c.fail(errorAt(node, "%s is not a valid %s", finding.Quote(node.Value), node.ShortTag()))
	}
	if f, ok := value.(float64); ok && (math.IsInf(f, 0) || math.IsNaN(f)) {
		c.fail(errorAt(node, "%s has no JSON form; quote it", node.Value))
	}
	return value
}

func (c *converter) fail(err *Error) {
	if c.err == nil {
		c.err = err
	}
}

func scalar(node *yaml.Node) (any, error) {
	switch node.Tag {
	case "!!str", "!!bool":
		if node.Style == 0 || node.Tag == "!!bool" {
			switch node.Value {
			case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
				return true, nil
			case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
				return false, nil
			}
		}
		return node.Value, nil
	case "!!timestamp":
		return node.Value, nil
	case "!!int":
		if i, err := strconv.ParseInt(node.Value, 0, 64); err == nil {
			return i, nil
		}
	}
	var value any
	err := node.Decode(&value)
	switch v := value.(type) {
	case int:
		return int64(v), err
	case uint64:
		return float64(v), err
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			return int64(v), err
		}
	}
	return value, err
}

// Key returns the string that a mapping key becomes in JSON, so "true" for `on`.
func Key(node *yaml.Node) (string, bool) {
	node = Resolve(node)
	if node.Kind != yaml.ScalarNode {
		return "", false
	}
	if node.Tag == "!!str" && len(node.Value) > len("yes") {
		return node.Value, true
	}
	value, err := scalar(node)
	switch v := value.(type) {
	case string:
		return v, err == nil
	case bool:
		return strconv.FormatBool(v), err == nil
	case int64:
		return strconv.FormatInt(v, 10), err == nil
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 32), err == nil
	}
	return "", false
}

func isMerge(key *yaml.Node) bool {
	return key.Tag == "!!merge" && key.Value == "<<"
}
