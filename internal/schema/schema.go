// Package schema checks an object against KubeRay's CRDs, as kube-apiserver does on CREATE under strict
// field validation. Unlike the API server it reports every fault in one pass, and says how to fix each.
package schema

import (
	"fmt"
	"regexp"
	"sync"

	json "github.com/go-json-experiment/json"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/internal/platform"
)

// Set holds the schemas of one KubeRay release. It is safe for concurrent use.
type Set struct {
	table table
	// target is the release that the user runs. It is zero for CRDs that were loaded from files.
	target platform.Target
}

// table is the stored form of a Set. The CRDs repeat the pod template dozens of times; here each distinct
// schema is one node, which others name by its index. Index 0 stands for no schema.
type table struct {
	Resources []resource `json:"resources"`
	Nodes     []*node    `json:"nodes"`
}

// resource is one served version of one kind.
type resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Root       int    `json:"root"`
	// StatusApart says that status is a subresource, which CREATE drops without validating it.
	StatusApart bool `json:"statusApart,omitzero"`
}

// node is one OpenAPI schema.
type node struct {
	// Type is an OpenAPI type, intOrString, or empty for any value.
	Type     string `json:"type,omitzero"`
	Format   string `json:"format,omitzero"`
	Nullable bool   `json:"nullable,omitzero"`
	// Open says that unknown fields are kept.
	Open bool `json:"open,omitzero"`

	Fields   map[string]int `json:"fields,omitempty"`
	Required []string       `json:"required,omitempty"`
	// Element is the schema of a list's items or of a map's values.
	Element  int      `json:"element,omitzero"`
	Unique   bool     `json:"unique,omitzero"`
	ListKeys []string `json:"listKeys,omitempty"`

	Default *literal  `json:"default,omitzero"`
	Enum    []literal `json:"enum,omitempty"`
	Pattern string    `json:"pattern,omitzero"`
	// Min and Max bound a number, or the size of a string, list or map.
	Min   *float64 `json:"min,omitzero"`
	Max   *float64 `json:"max,omitzero"`
	Rules []*rule  `json:"rules,omitempty"`

	defaulted []string
	pattern   func() *regexp.Regexp
}

const (
	typeObject      = "object"
	typeArray       = "array"
	typeString      = "string"
	typeInteger     = "integer"
	typeNumber      = "number"
	typeBoolean     = "boolean"
	typeIntOrString = "intOrString"
)

// literal is a JSON value in which whole numbers are int64, as they are in the objects that Normalize takes.
type literal struct{ value any }

func (l *literal) UnmarshalJSON(data []byte) error { return utiljson.Unmarshal(data, &l.value) }
func (l *literal) MarshalJSON() ([]byte, error)    { return utiljson.Marshal(l.value) }

func newSet(t table) *Set {
	for _, n := range t.Nodes[1:] {
		for name, field := range n.Fields {
			if t.Nodes[field].Default != nil {
				n.defaulted = append(n.defaulted, name)
			}
		}
		if n.Pattern != "" {
			n.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(n.Pattern) })
		}
	}
	return &Set{table: t}
}

// Marshal returns the form that is built in: JSON with a line for each node, so that a diff shows what changed.
func (s *Set) Marshal() ([]byte, error) {
	resources, err := json.Marshal(s.table.Resources)
	if err != nil {
		return nil, err
	}
	data := fmt.Appendf(nil, "{\"resources\":%s,\"nodes\":[null", resources)
	for _, n := range s.table.Nodes[1:] {
		line, err := json.Marshal(n, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		data = append(append(data, ",\n"...), line...)
	}
	return append(data, "\n]}\n"...), nil
}
