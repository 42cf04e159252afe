package schema

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	json "github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

type props = apiextensionsv1.JSONSchemaProps

// Load reads the ray.io CRDs in a YAML or JSON file, or in those files of a folder. Other documents are passed over.
func Load(path string) (*Set, error) {
	files, err := crdFiles(path)
	if err != nil {
		return nil, err
	}
	b := builder{table: table{Nodes: []*node{nil}}, indexes: map[string]int{}}
	for _, file := range files {
		if err := b.addFile(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if len(b.Resources) == 0 {
		return nil, fmt.Errorf("%s holds no apiextensions.k8s.io/v1 CustomResourceDefinition that serves %s", path, workload.APIGroup)
	}
	return newSet(b.table), nil
}

func crdFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

// builder fills a table, storing equal schemas once.
type builder struct {
	table
	indexes map[string]int
}

func (b *builder) addFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for decoder := yaml.NewDecoder(file); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		value, _, err := yamldoc.Value(&document)
		if err != nil {
			return err
		}
		if err := b.addDocument(value); err != nil {
			return err
		}
	}
}

func (b *builder) addDocument(value any) error {
	document, _ := value.(map[string]any)
	items, _ := document["items"].([]any)
	for _, item := range items {
		if err := b.addDocument(item); err != nil {
			return err
		}
	}
	spec, _ := document["spec"].(map[string]any)
	if document["apiVersion"] != apiextensionsv1.SchemeGroupVersion.String() || spec["group"] != workload.APIGroup {
		return nil
	}
	data, err := utiljson.Marshal(spec)
	if err != nil {
		return err
	}
	var crd apiextensionsv1.CustomResourceDefinitionSpec
	if err := utiljson.Unmarshal(data, &crd); err != nil {
		return err
	}
	for _, version := range crd.Versions {
		if err := b.addVersion(crd.Names.Kind, version); err != nil {
			return fmt.Errorf("%s %s: %w", finding.Quote(crd.Names.Kind), finding.Quote(version.Name), err)
		}
	}
	return nil
}

func (b *builder) addVersion(kind string, version apiextensionsv1.CustomResourceDefinitionVersion) error {
	r := resource{
		APIVersion: workload.APIGroup + "/" + version.Name, Kind: kind,
		StatusApart: version.Subresources != nil && version.Subresources.Status != nil,
	}
	switch {
	case !version.Served:
		return nil
	case version.Schema == nil || version.Schema.OpenAPIV3Schema == nil:
		return errors.New("the CRD has no schema")
	case b.find(r.APIVersion, kind) != nil:
		return errors.New("defined twice; give the CRDs of one KubeRay release")
	}
	root := *version.Schema.OpenAPIV3Schema
	root.Properties = map[string]props{}
	maps.Copy(root.Properties, version.Schema.OpenAPIV3Schema.Properties)
	maps.Copy(root.Properties, implicitFields())
	var err error
	r.Root, err = b.add(&root, "")
	b.Resources = append(b.Resources, r)
	return err
}

// add returns the index of the schema's node.
func (b *builder) add(p *props, path finding.Path) (int, error) {
	n, err := convert(p)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", cmp.Or(path, "the root"), err)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Properties)) {
		if n.Fields[name], err = b.add(new(p.Properties[name]), path.Key(name)); err != nil {
			return 0, err
		}
	}
	switch {
	case p.Items != nil && p.Items.Schema != nil:
		n.Element, err = b.add(p.Items.Schema, path+"[*]")
	case p.AdditionalProperties != nil && p.AdditionalProperties.Schema != nil:
		n.Element, err = b.add(p.AdditionalProperties.Schema, path+"[*]")
	case p.AdditionalProperties != nil:
		n.Open = n.Open || p.AdditionalProperties.Allows
	}
	if err != nil {
		return 0, err
	}
	return b.intern(n, path)
}

func (b *builder) intern(n *node, path finding.Path) (int, error) {
	key, err := json.Marshal(n, json.Deterministic(true))
	if index, ok := b.indexes[string(key)]; ok || err != nil {
		return index, err
	}
	// Normalize compiles these when it first needs them, which is too late to tell the user.
	_, err = regexp.Compile(n.Pattern)
	for _, r := range n.Rules {
		_, ruleErr := r.compile()
		err = cmp.Or(err, ruleErr)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", cmp.Or(path, "the root"), err)
	}
	b.indexes[string(key)] = len(b.Nodes)
	b.Nodes = append(b.Nodes, n)
	return len(b.Nodes) - 1, nil
}

// convert takes all but the nested schemas.
func convert(p *props) (*node, error) {
	if keyword := unsupported(p); keyword != "" {
		return nil, fmt.Errorf("raygate cannot check %s, which KubeRay's own CRDs do not use", keyword)
	}
	n := &node{
		Type: p.Type, Format: p.Format, Nullable: p.Nullable, Pattern: p.Pattern, Required: p.Required, ListKeys: p.XListMapKeys,
		Open:   p.XPreserveUnknownFields != nil && *p.XPreserveUnknownFields,
		Unique: p.XListType != nil && *p.XListType != "atomic",
		Fields: map[string]int{},
		Min:    cmp.Or(p.Minimum, bound(cmp.Or(p.MinLength, p.MinItems, p.MinProperties))),
		Max:    cmp.Or(p.Maximum, bound(cmp.Or(p.MaxLength, p.MaxItems, p.MaxProperties))),
		Rules:  rulesOnCreate(p.XValidations),
		Enum:   make([]literal, len(p.Enum)),
	}
	if p.XIntOrString {
		n.Type = typeIntOrString
	}
	for i, choice := range p.Enum {
		if len(choice.Raw) == 0 {
			continue // null
		}
		if err := n.Enum[i].UnmarshalJSON(choice.Raw); err != nil {
			return nil, err
		}
	}
	if p.Default == nil {
		return n, nil
	}
	n.Default = &literal{}
	return n, n.Default.UnmarshalJSON(p.Default.Raw)
}

func unsupported(p *props) string {
	switch {
	case len(p.AllOf) > 0 || len(p.OneOf) > 0 || p.Not != nil || len(p.AnyOf) > 0 && !p.XIntOrString:
		return "allOf, anyOf, oneOf and not"
	case p.MultipleOf != nil || p.ExclusiveMinimum || p.ExclusiveMaximum:
		return "multipleOf and exclusive bounds"
	case p.XEmbeddedResource:
		return "x-kubernetes-embedded-resource"
	}
	return ""
}

func bound(size *int64) *float64 {
	if size == nil {
		return nil
	}
	return new(float64(*size))
}
