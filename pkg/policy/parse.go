package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// Parse reads a policy file, given the ids of the built-in rules. The error has one line for each fault,
// each starting with the line number in the file.
func Parse(data []byte, ruleIDs []string) (*Policy, error) {
	node, err := onlyDocument(data)
	if err != nil {
		return nil, err
	}
	return parseNode(node, ruleIDs)
}

// ParseValues is Parse for a file of values for raygate's Helm chart, which has the policy under the key "policy".
func ParseValues(data []byte, ruleIDs []string) (*Policy, error) {
	node, err := onlyDocument(data)
	if err != nil {
		return nil, err
	}
	place := yamldoc.NewLocator(node).Find("policy")
	if place.Missing > 0 {
		return Default(), nil
	}
	return parseNode(place.Value, ruleIDs)
}

func parseNode(node *yaml.Node, ruleIDs []string) (*Policy, error) {
	value, duplicates, err := yamldoc.Value(node)
	if err != nil {
		return nil, err
	}
	p := Default()
	if value == nil {
		return p, nil
	}
	r := &reader{locator: yamldoc.NewLocator(node), ruleIDs: ruleIDs}
	for _, d := range duplicates {
		r.faults = append(r.faults, fault{d.Key.Line, fmt.Sprintf("%s: the key is already set on line %d", d.Field, d.First.Line)})
	}
	r.checkKeys("", value, reflect.TypeFor[Policy]())
	if r.decode(value, p) {
		r.check(p)
	}
	if len(r.faults) > 0 {
		return nil, r.err()
	}
	p.Ray.compile()
	p.slips = r.slips
	return p, nil
}

func onlyDocument(data []byte) (*yaml.Node, error) {
	if len(data) > yamldoc.MaxEmbeddedBytes {
		return nil, fmt.Errorf("the policy is larger than %d MiB", yamldoc.MaxEmbeddedBytes>>20)
	}
	only := &yaml.Node{}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var node yaml.Node
		switch err := decoder.Decode(&node); {
		case errors.Is(err, io.EOF):
			return only, nil
		case err != nil:
			return nil, yamldoc.AsError(err)
		case node.Content[0].Tag == "!!null":
		case only.Kind != 0:
			return nil, fmt.Errorf("line %d: a policy file holds one document, and this is a second", node.Content[0].Line)
		default:
			only = &node
		}
	}
}

type fault struct {
	line    int
	message string
}

func (f fault) String() string { return fmt.Sprintf("line %d: %s", f.line, f.message) }

// reader collects the faults of one file.
type reader struct {
	locator *yamldoc.Locator
	ruleIDs []string
	faults  []fault
	slips   []string
}

func (r *reader) fail(path finding.Path, format string, args ...any) {
	r.faults = append(r.faults, r.faultAt(path, format, args...))
}

func (r *reader) faultAt(path finding.Path, format string, args ...any) fault {
	place := r.locator.Find(path)
	message := fmt.Sprintf("%s: %s", cmp.Or(path, "policy"), fmt.Sprintf(format, args...))
	return fault{cmp.Or(place.Key, place.Value).Line, message}
}

func (r *reader) err() error {
	slices.SortFunc(r.faults, func(a, b fault) int { return cmp.Or(a.line-b.line, strings.Compare(a.message, b.message)) })
	errs := make([]error, len(r.faults))
	for i, f := range r.faults {
		errs[i] = errors.New(f.String())
	}
	return errors.Join(errs...)
}

// checkKeys reports every unknown key. It also drops the keys that have no value, which keep their defaults.
func (r *reader) checkKeys(path finding.Path, value any, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch value := value.(type) {
	case []any:
		for i := 0; i < len(value) && t.Kind() == reflect.Slice; i++ {
			r.checkKeys(path.Index(i), value[i], t.Elem())
		}
	case map[string]any:
		fields := keysOf(t)
		for key, child := range value {
			if fieldType, ok := fields[key]; ok {
				// A release is taken as it is written, since 1.10 is the number 1.1.
				if _, isFloat := child.(float64); isFloat && key == "version" {
					value[key] = r.locator.Find(path.Key(key)).Value.Value
				}
				r.checkKeys(path.Key(key), child, fieldType)
			} else if len(fields) > 0 {
				r.fail(path.Key(key), "unknown key%s", didYouMean(key, slices.Sorted(maps.Keys(fields))))
			}
			if child == nil {
				delete(value, key)
			}
		}
	}
}

// keysOf returns a struct's keys and their types.
func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
				keys[key] = field.Type
			}
		}
	}
	return keys
}

func didYouMean(name string, known []string) string {
	if nearest := suggest.Nearest(name, slices.Values(known)); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

func (r *reader) decode(value any, p *Policy) bool {
	data, err := json.Marshal(value, json.Deterministic(true))
	if err == nil {
		err = json.Unmarshal(data, p, quantity.JSON)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		r.fail(finding.PathOf(semantic.JSONPointer.Tokens()), "%s", typeFault(semantic))
		return false
	}
	var file struct {
		Overrides []jsontext.Value `json:"overrides"`
	}
	if err = cmp.Or(err, json.Unmarshal(data, &file)); err != nil {
		r.fail("", "%v", err)
	}
	p.layers = append([]jsontext.Value{data}, file.Overrides...)
	return err == nil
}

func typeFault(e *json.SemanticError) string {
	switch t := e.GoType; {
	case t == reflect.TypeFor[*resource.Quantity]():
		return "must be a quantity such as 64 or 512Gi"
	case t == reflect.TypeOf(Ray{}.Versions):
		return `must be a quoted version or constraint, such as "2.46.0" or ">=2.47.0 <2.60.0"`
	case t == reflect.TypeFor[finding.Severity]():
		return "must be error, warning or ignore"
	case t.Kind() == reflect.String:
		return "must be a string; quote it"
	case t.Kind() == reflect.Bool:
		return "must be true or false"
	case t.Kind() == reflect.Slice:
		return "must be a list"
	case t.Kind() == reflect.Map || t.Kind() == reflect.Struct:
		return "must be a mapping"
	default:
		return "must be a whole number"
	}
}
