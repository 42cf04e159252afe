// Package yamldoc reads YAML nodes as kubectl and KubeRay do (YAML 1.1 scalars, merge keys, string keys),
// within limits, and finds the node behind a field path.
package yamldoc

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/pkg/finding"
)

// Duplicate is a key that its mapping has more than once. The last one counts.
type Duplicate struct {
	Field finding.Path
	// Key is the repeat and First the earlier one.
	Key, First *yaml.Node
	// Equal says that the value which the repeat replaces is the one that counts, so that nothing is lost.
	Equal bool
}

// Value converts a node to map[string]any, []any, string, int64, float64, bool or nil. A whole number
// is an int64 however it is written, as it is once it has passed through JSON. Errors are of type *Error.
func Value(node *yaml.Node) (any, []Duplicate, error) { return convert(node, fileBudget) }

func convert(node *yaml.Node, limits budget) (any, []Duplicate, error) {
	c := converter{limits: limits, steps: make([]finding.Step, 0, 12)}
	value := c.value(node)
	if c.err != nil {
		return nil, nil, c.err
	}
	return value, c.duplicates, nil
}

type converter struct {
	limits     budget
	steps      []finding.Step
	pathLength int // about that of the path which the steps spell
	depth      int
	alias      *yaml.Node // the outermost alias being expanded
	duplicates []Duplicate
	err        *Error

	aliasBytes, pathBytes int
}

func (c *converter) chargeAlias(at *yaml.Node, bytes int) {
	if c.aliasBytes += bytes; c.aliasBytes > c.limits.aliasBytes && c.err == nil {
		c.err = limitAt(cmp.Or(c.alias, at), "aliases expand to more than %d MiB", c.limits.aliasBytes>>20)
	}
}

func (c *converter) chargePath(at *yaml.Node, bytes int) {
	if c.pathBytes += bytes; c.pathBytes > maxPathBytes && c.err == nil {
		c.err = limitAt(cmp.Or(c.alias, at), "the paths of the values add up to more than %d MiB", maxPathBytes>>20)
	}
}

func (c *converter) value(node *yaml.Node) any {
	if c.alias != nil {
		c.chargeAlias(node, c.limits.valueCost+len(node.Value))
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
	length := len(step.Key) + len("[0]")
	c.steps, c.pathLength = append(c.steps, step), c.pathLength+length
	if c.limits.allPaths {
		c.chargePath(node, c.pathLength)
	}
	value := c.value(node)
	c.steps, c.pathLength = c.steps[:len(c.steps)-1], c.pathLength-length
	return value
}

func (c *converter) mapping(node *yaml.Node) map[string]any {
	c.depth++
	fields := make(map[string]any, len(node.Content)/2)
	var replaced map[*yaml.Node]any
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
			c.chargeAlias(keyNode, len(Resolve(keyNode).Value))
		}
		if earlier, repeated := fields[key]; repeated {
			if replaced == nil {
				replaced = map[*yaml.Node]any{}
			}
			replaced[keyNode] = earlier
		}
		fields[key] = c.child(finding.Step{Key: key, Index: -1}, valueNode)
	}
	if replaced != nil && c.alias == nil && c.err == nil {
		c.noteDuplicates(node, fields, replaced)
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
		// Merges within merges copy the same keys once for each level, without any alias.
		if node.Kind != yaml.AliasNode {
			c.chargeAlias(node, len(source)*c.limits.valueCost)
		}
		if c.err != nil {
			return
		}
		maps.Copy(fields, source)
	}
}

// noteDuplicates leaves out keys that only override merged ones.
func (c *converter) noteDuplicates(node *yaml.Node, fields map[string]any, replaced map[*yaml.Node]any) {
	seen := map[string]*yaml.Node{}
	path := sync.OnceValue(c.path)
	for i := 0; i < len(node.Content) && c.err == nil; i += 2 {
		keyNode := node.Content[i]
		key, _ := Key(keyNode)
		if first, ok := seen[key]; ok {
			c.chargePath(keyNode, c.pathLength+len(key))
			c.duplicates = append(c.duplicates, Duplicate{path().Key(key), keyNode, first, reflect.DeepEqual(replaced[keyNode], fields[key])})
		} else if !isMerge(keyNode) {
			seen[key] = keyNode
		}
	}
}

// path spells the steps in one pass, where appending them to a Path would copy it once for each.
func (c *converter) path() finding.Path {
	var path strings.Builder
	for _, step := range c.steps {
		var part finding.Path
		if step.Index >= 0 {
			part = part.Index(step.Index)
		} else if part = part.Key(step.Key); path.Len() > 0 && part[0] != '[' {
			path.WriteByte('.')
		}
		path.WriteString(string(part))
	}
	return finding.Path(path.String())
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
