package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/validate"
	"raygate.io/raygate/pkg/workload"
)

// maxHints bounds the search for what an unknown field was meant to be, which costs far more than finding it.
const maxHints = 200

// Check returns what the API server would refuse in an object as yamldoc.Value gives it, ordered by field.
// It says nothing of objects outside ray.io.
//
// It also changes the object, so that the rules can read it whatever its faults: defaults are filled in, and
// status, unknown fields and values that KubeRay's types cannot hold are removed. In a list they become nil.
func (s *Set) Check(object map[string]any) []finding.Finding {
	apiVersion, _ := object["apiVersion"].(string)
	kind, _ := object["kind"].(string)
	r := s.table.find(apiVersion, kind)
	if r == nil {
		return s.table.unknownKind(apiVersion, kind)
	}
	w := walker{nodes: s.table.Nodes, trail: make([]place, 0, 16)}
	root := w.nodes[r.Root]
	if status, ok := root.Fields["status"]; ok && r.StatusApart {
		w.enter(root, finding.Step{Key: "status", Index: -1})
		w.unknownOnly(object["status"], w.nodes[status])
		w.leave()
		delete(object, "status")
	}
	w.value(object, root)
	w.metadata(object)
	return w.findings()
}

func (t *table) find(apiVersion, kind string) *resource {
	for i, r := range t.Resources {
		if r.APIVersion == apiVersion && r.Kind == kind {
			return &t.Resources[i]
		}
	}
	return nil
}

func (t *table) unknownKind(apiVersion, kind string) []finding.Finding {
	if group, _, _ := strings.Cut(apiVersion, "/"); group != workload.APIGroup {
		return nil
	}
	var kinds, versions []string
	for _, r := range t.Resources {
		if !slices.Contains(kinds, r.Kind) {
			kinds = append(kinds, r.Kind)
		}
		if r.Kind == kind {
			versions = append(versions, r.APIVersion)
		}
	}
	f := finding.Finding{
		Rule: validate.UnknownKind, Severity: finding.Error, Field: "kind",
		Message: fmt.Sprintf("KubeRay's CRDs have no kind %s, so the object cannot be created", finding.Quote(kind)),
		Fix:     "use " + oneOf(kinds),
	}
	if len(versions) > 0 {
		f.Field, f.Fix = "apiVersion", "use "+versions[0]
		f.Message = fmt.Sprintf("%s is not served as %s, so the object cannot be created", kind, finding.Quote(apiVersion))
	} else if nearest := suggest.Nearest(kind, slices.Values(kinds)); nearest != "" {
		f.Fix = fmt.Sprintf("did you mean %q?", nearest)
	}
	return []finding.Finding{f}
}

// walker goes through an object and its schema together.
type walker struct {
	nodes []*node
	// trail leads to the value in hand. It becomes a path only for a finding.
	trail  []place
	faults []fault
}

// place is one step down, from a value whose schema is parent.
type place struct {
	finding.Step
	parent *node
}

type fault struct {
	finding.Finding
	// hint, if set, may find a better fix.
	hint func() string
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
			f.Fix = cmp.Or(f.hint(), f.Fix)
		}
		findings = append(findings, f.Finding)
	}
	return findings
}

// value checks one value, and reports whether it may stay in the object.
func (w *walker) value(value any, n *node) bool {
	if n == nil || value == nil && n.Nullable {
		return true
	}
	if !n.takes(value) {
		w.wrongType(value, n)
		return false
	}
	before, stays := len(w.faults), true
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
	w.enum(value, n)
	// A rule would trip over what was just reported or removed.
	if len(w.faults) == before {
		w.rules(value, n)
	}
	return stays
}

func (w *walker) object(object map[string]any, n *node) {
	for _, name := range n.defaulted {
		field := w.nodes[n.Fields[name]]
		if value, ok := object[name]; !ok || value == nil && !field.Nullable {
			object[name] = runtime.DeepCopyJSONValue(field.Default.value)
		}
	}
	for _, name := range n.Required {
		if value, ok := object[name]; !ok || value == nil && !w.field(n, name).nullable() {
			w.reportAt(pathOf(w.trail).Key(name), validate.MissingField,
				fmt.Sprintf("%s is required, so the API server refuses the object", name), "add "+name+w.field(n, name).wanted())
		}
	}
	for name, value := range object {
		w.enter(n, finding.Step{Key: name, Index: -1})
		switch field := w.field(n, name); {
		case field == nil && n.Open:
		case field == nil:
			w.unknownField(object)
			delete(object, name)
		case value == nil && !field.Nullable, !w.value(value, field):
			delete(object, name)
		}
		w.leave()
	}
	w.size(len(object), "entries", n)
}

// field returns the schema for a key of an object, or nil.
func (w *walker) field(n *node, name string) *node {
	return w.nodes[cmp.Or(n.Fields[name], n.Element)]
}

func (n *node) nullable() bool { return n == nil || n.Nullable }

func (w *walker) list(list []any, n *node) {
	for i, item := range list {
		w.enter(n, finding.Step{Index: i})
		if !w.value(item, w.nodes[n.Element]) {
			list[i] = nil
		}
		w.leave()
	}
	w.size(len(list), "items", n)
	if n.Unique && len(list) > 1 {
		w.unique(list, n.ListKeys)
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

func (w *walker) rules(value any, n *node) {
	for _, r := range n.Rules {
		if !r.holds(value) {
			w.report(validate.BrokenCRDRule, "the API server refuses the object: "+cmp.Or(r.Message, "a rule of the CRD fails"),
				"make this true: "+strings.Join(strings.Fields(r.Expression), " "))
		}
	}
}
