// Package ippr reads the annotation that configures in-place pod resizing, as Ray's autoscaler reads it.
package ippr

import (
	"cmp"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
)

// Annotation is the key of the annotation.
const Annotation = "ray.io/ippr"

// The keys of a group's entry.
const (
	MaxCPU        = "max-cpu"
	MaxMemory     = "max-memory"
	ResizeTimeout = "resize-timeout"
)

// maxBytes is Kubernetes' limit on all the annotations of an object.
const maxBytes = 256 << 10

// maxEntries leaves room for 250 groups. Each entry can break the schema, and each violation is costly.
const maxEntries = 1000

//go:embed schema.json
var schemaText string

var schema = sync.OnceValue(func() *jsonschema.Schema { return jsonschema.MustCompileString("mem:ippr", schemaText) })

// Spec is the annotation's content.
type Spec struct {
	// Groups is sorted by name.
	Groups []Group
	// Violations says, each in one line, how the content departs from Ray's schema.
	Violations []string
	// UnknownKeys holds the top-level keys that Ray passes over.
	UnknownKeys []string
}

// Group is one entry under `groups`. What is missing or mistyped is left out.
type Group struct {
	Name string
	// Max holds the CPU and memory maxima.
	Max corev1.ResourceList
	// BadQuantities maps max-cpu or max-memory to its text, where that is not a quantity.
	BadQuantities map[string]string
	Timeout       *float64
	UnknownKeys   []string
}

// Key returns the key that holds a resource's maximum.
func Key(name corev1.ResourceName) string { return "max-" + string(name) }

// Parse reads an annotation that is not empty. It returns an error only for text that is not JSON, or is too large.
func Parse(annotation string) (*Spec, error) {
	if len(annotation) > maxBytes {
		return nil, errors.New("it is larger than the 256 KiB that Kubernetes allows")
	}
	if strings.Count(annotation, ",") >= maxEntries {
		return nil, fmt.Errorf("it has more than the %d entries that raygate reads", maxEntries)
	}
	var value any
	if err := json.Unmarshal([]byte(annotation), &value, jsontext.AllowDuplicateNames(true)); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("%w at byte %d", syntax.Err, syntax.ByteOffset)
		}
		return nil, errors.New("a number is out of range")
	}
	spec := &Spec{}
	if violation, ok := errors.AsType[*jsonschema.ValidationError](schema().Validate(value)); ok {
		spec.addViolations(violation)
		slices.Sort(spec.Violations)
	}
	root, _ := value.(map[string]any)
	spec.UnknownKeys = otherKeys(root, "groups")
	groups, _ := root["groups"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		entry, _ := groups[name].(map[string]any)
		spec.Groups = append(spec.Groups, readGroup(name, entry))
	}
	return spec, nil
}

func (s *Spec) addViolations(e *jsonschema.ValidationError) {
	for _, cause := range e.Causes {
		s.addViolations(cause)
	}
	if len(e.Causes) == 0 {
		pointer, _ := url.PathUnescape(e.InstanceLocation)
		at := cmp.Or(finding.PathOf(jsontext.Pointer(pointer).Tokens()), "the top level")
		s.Violations = append(s.Violations, fmt.Sprintf("%s: %s", at, e.Message))
	}
}

func readGroup(name string, entry map[string]any) Group {
	g := Group{Name: name, Max: corev1.ResourceList{}, BadQuantities: map[string]string{}}
	g.UnknownKeys = otherKeys(entry, MaxCPU, MaxMemory, ResizeTimeout)
	if timeout, ok := entry[ResizeTimeout].(float64); ok {
		g.Timeout = &timeout
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		var text string
		switch value := entry[Key(name)].(type) {
		case string:
			text = value
		case float64:
			text = strconv.FormatFloat(value, 'f', -1, 64)
		default:
			continue
		}
		if amount, err := parseQuantity(text); err != nil {
			g.BadQuantities[Key(name)] = text
		} else {
			g.Max[name] = amount
		}
	}
	return g
}

// parseQuantity follows Ray's parser, which wants a digit and takes K for k.
func parseQuantity(text string) (resource.Quantity, error) {
	text = strings.TrimSpace(text)
	if !strings.ContainsAny(text, "0123456789") {
		return resource.Quantity{}, resource.ErrNumeric
	}
	if number, ok := strings.CutSuffix(text, "K"); ok {
		text = number + "k"
	}
	return quantity.Parse(text)
}

func otherKeys(fields map[string]any, known ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool { return slices.Contains(known, key) })
}
