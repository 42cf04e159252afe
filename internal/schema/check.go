package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// maxHints bounds the search for what an unknown field was meant to be, which costs far more than finding it.
const maxHints = 200

// Normalize does what the API server does to a new object, given as yamldoc.Value gives it. It returns the JSON
// that would be stored and what would be refused, ordered by field, and leaves its argument as it is.
//
// The JSON can be read whatever the faults: defaults are filled in, and status, unknown fields and values that
// KubeRay's types cannot hold are left out. In a list they become null. Of objects outside ray.io it says nothing.
func (s *Set) Normalize(object map[string]any) ([]byte, []finding.Finding) {
	apiVersion, _ := object["apiVersion"].(string)
	kind, _ := object["kind"].(string)
	w := walker{set: s, apiVersion: apiVersion, kind: kind, nodes: s.table.Nodes, trail: make([]place, 0, 16), json: make([]byte, 0, 2048)}
	r := s.table.find(apiVersion, kind)
	if r == nil {
		w.write(object)
		return w.json, s.soften(s.unknownKind(apiVersion, kind))
	}
	root := w.nodes[r.Root]
	if status, ok := root.Fields["status"]; ok && r.StatusApart && object["status"] != nil {
		w.enter(root, finding.Step{Key: "status", Index: -1})
		w.unknownOnly(object["status"], w.nodes[status])
		w.leave()
		object = maps.Clone(object)
		delete(object, "status")
	}
	w.value(object, root)
	w.metadata(object)
	return w.json, s.soften(w.findings())
}

func (t *table) find(apiVersion, kind string) *resource {
	for i, r := range t.Resources {
		if r.APIVersion == apiVersion && r.Kind == kind {
			return &t.Resources[i]
		}
	}
	return nil
}

func (s *Set) unknownKind(apiVersion, kind string) []finding.Finding {
	if group, _, _ := strings.Cut(apiVersion, "/"); group != workload.APIGroup {
		return nil
	}
	var kinds, versions []string
	for _, r := range s.table.Resources {
		if !slices.Contains(kinds, r.Kind) {
			kinds = append(kinds, r.Kind)
		}
		if r.Kind == kind {
			versions = append(versions, r.APIVersion)
		}
	}
	f := finding.Finding{
		Rule: check.UnknownKind, Severity: finding.Error, Field: "kind",
		Message: fmt.Sprintf("KubeRay's CRDs have no kind %s, so the object cannot be created", finding.Quote(kind)),
		Fix:     "use " + oneOf(kinds),
	}
	if release, newer, _ := s.otherRelease(apiVersion, kind, nil); newer {
		f.Message = fmt.Sprintf("%s needs KubeRay %s, so with %s the object cannot be created", kind, release, s.target.Name())
		f.Fix = "upgrade KubeRay"
	} else if len(versions) > 0 {
		f.Field, f.Fix = "apiVersion", "use "+versions[0]
		f.Message = fmt.Sprintf("%s is not served as %s, so the object cannot be created", kind, finding.Quote(apiVersion))
	} else if nearest := suggest.Nearest(kind, slices.Values(kinds)); nearest != "" {
		f.Fix = fmt.Sprintf("did you mean %q?", nearest)
	}
	return []finding.Finding{f}
}

// walker goes through an object and its schema together.
type walker struct {
	set              *Set
	apiVersion, kind string
	nodes            []*node
	// trail leads to the value in hand. It becomes a path only for a finding.
	trail  []place
	faults []fault
	// misspelt remembers, for each unknown field without its list indexes, the one field that it can only mean.
	misspelt map[string]string
	// json is the normalized object so far.
	json []byte
}

// place is one step down, from a value whose schema is parent.
type place struct {
	finding.Step
	parent *node
}

type fault struct {
	finding.Finding
	// hint, if set, may find a better message or fix.
	hint func(*finding.Finding)
}

func (w *walker) enter(parent *node, step finding.Step) {
	w.trail = append(w.trail, place{step, parent})
}

func (w *walker) leave() { w.trail = w.trail[:len(w.trail)-1] }

func pathOf(trail []place) finding.Path {
	var path finding.Path
	for _, p := range trail {
		if p.Index >= 0 {
			path = path.Index(p.Index)
		} else {
			path = path.Key(p.Key)
		}
	}
	return path
}

func (w *walker) reportAt(field finding.Path, rule, message, fix string) *fault {
	w.faults = append(w.faults, fault{Finding: finding.Finding{Rule: rule, Severity: finding.Error, Field: field, Message: message, Fix: fix}})
	return &w.faults[len(w.faults)-1]
}

func (w *walker) report(rule, message, fix string) *fault {
	return w.reportAt(pathOf(w.trail), rule, message, fix)
}

func (w *walker) findings() []finding.Finding {
	slices.SortFunc(w.faults, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	var findings []finding.Finding
	hints := 0
	for _, f := range w.faults {
		if f.hint != nil && hints < maxHints {
			hints++
			f.hint(&f.Finding)
		}
		findings = append(findings, f.Finding)
	}
	return findings
}

// value checks one value and writes it, unless it reports that the value cannot stay in the object.
func (w *walker) value(value any, n *node) bool {
	if n == nil || value == nil && n.Nullable {
		w.write(value)
		return true
	}
	if !n.takes(value) {
		w.wrongType(value, n)
		return false
	}
	before, start, stays := len(w.faults), len(w.json), true
	switch v := value.(type) {
	case map[string]any:
		w.object(v, n)
	case []any:
		w.list(v, n)
	case string:
		stays = w.text(v, n)
	case int64:
		stays = w.number(float64(v), n)
	case float64:
		stays = w.number(v, n)
	}
	if stays && len(w.json) == start {
		w.write(value)
	}
	w.enum(value, n)
	// A rule would trip over what was just reported or left out.
	if len(w.faults) == before && len(n.Rules) > 0 {
		w.rules(w.json[start:], n)
	}
	return stays
}

// write appends a value as it is. As kubectl does, it lets through the bytes of a !!binary scalar.
func (w *walker) write(value any) {
	switch v := value.(type) {
	case string:
		w.json, _ = jsontext.AppendQuote(w.json, v)
	case int64:
		w.json = strconv.AppendInt(w.json, v, 10)
	default:
		data, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true)) // yamldoc yields only what JSON can hold.
		w.json = append(w.json, data...)
	}
}

func (w *walker) object(object map[string]any, n *node) {
	for _, name := range n.Required {
		if _, ok := w.valueOf(object, n, name); !ok {
			w.reportAt(pathOf(w.trail).Key(name), check.MissingField,
				fmt.Sprintf("%s is required, so the API server refuses the object", name), "add "+name+w.field(n, name).wanted())
		}
	}
	count := 0
	entry := func(name string, value any, field *node) {
		start := len(w.json)
		if count > 0 {
			w.json = append(w.json, ',')
		}
		w.json, _ = jsontext.AppendQuote(w.json, name)
		w.json = append(w.json, ':')
		w.enter(n, finding.Step{Key: name, Index: -1})
		if w.value(value, field) {
			count++
		} else {
			w.json = w.json[:start]
		}
		w.leave()
	}
	w.json = append(w.json, '{')
	for name, value := range object {
		switch field := w.field(n, name); {
		case field == nil && !n.Open:
			w.enter(n, finding.Step{Key: name, Index: -1})
			w.unknownField(object)
			w.leave()
		case value != nil || field.nullable():
			entry(name, value, field)
		}
	}
	for _, name := range n.defaulted {
		field := w.field(n, name)
		if value, ok := object[name]; !ok || value == nil && !field.Nullable {
			entry(name, field.Default.value, field)
		}
	}
	w.json = append(w.json, '}')
	w.size(count, "entries", n)
}

// valueOf returns a field as it is written, else its default, and whether it has either.
func (w *walker) valueOf(object map[string]any, n *node, name string) (any, bool) {
	field := w.field(n, name)
	if value, ok := object[name]; ok && (value != nil || field.nullable()) {
		return value, true
	}
	if field != nil && field.Default != nil {
		return field.Default.value, true
	}
	return nil, false
}

// field returns the schema for a key of an object, or nil.
func (w *walker) field(n *node, name string) *node {
	return w.nodes[cmp.Or(n.Fields[name], n.Element)]
}

func (n *node) nullable() bool { return n == nil || n.Nullable }

func (w *walker) list(list []any, n *node) {
	w.json = append(w.json, '[')
	for i, item := range list {
		if i > 0 {
			w.json = append(w.json, ',')
		}
		w.enter(n, finding.Step{Index: i})
		if !w.value(item, w.nodes[n.Element]) {
			w.write(nil)
		}
		w.leave()
	}
	w.json = append(w.json, ']')
	w.size(len(list), "items", n)
	if n.Unique && len(list) > 1 {
		w.unique(list, n)
	}
}

// unknownOnly finds the unknown fields in a value that the API server decodes but does not validate.
func (w *walker) unknownOnly(value any, n *node) {
	if n == nil || n.Open {
		return
	}
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			w.enter(n, finding.Step{Index: i})
			w.unknownOnly(item, w.nodes[n.Element])
			w.leave()
		}
	case map[string]any:
		for name, item := range v {
			w.enter(n, finding.Step{Key: name, Index: -1})
			if field := w.field(n, name); field == nil {
				w.unknownField(v)
			} else {
				w.unknownOnly(item, field)
			}
			w.leave()
		}
	}
}

// rules evaluates the CRD's CEL rules, which see the normalized value.
func (w *walker) rules(normalized []byte, n *node) {
	var value any
	_ = utiljson.Unmarshal(normalized, &value) // The walker has just written it.
	for _, r := range n.Rules {
		if !r.holds(value) {
			w.report(check.BrokenCRDRule, "the API server refuses the object: "+cmp.Or(r.Message, "a rule of the CRD fails"),
				"make this true: "+strings.Join(strings.Fields(r.Expression), " "))
		}
	}
}
