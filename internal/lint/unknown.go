package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/placeholder"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
)

// inquiry judges an object of which some values are unknown. No rule knows about those: the object is judged with
// several sets of made-up values, and a finding stands only if it is the same in all.
type inquiry struct {
	*sampler
	linter   *Linter
	object   *manifest.Object
	noMutate bool
	// unknowns is ordered by path, with a key before its value.
	unknowns []*unknown
	byPath   map[finding.Path]*unknown
	// budget is how many more bytes of objects may be judged in the search for a value that settles a finding.
	budget int
}

// searchBytes allows about a thousand trials for an object of the usual size.
const searchBytes = 2 << 20

func (l *Linter) inquire(o *manifest.Object, noMutate bool, marks []placeholder.Field, refused []finding.Finding) *inquiry {
	q := &inquiry{sampler: newSampler(), linter: l, object: o, noMutate: noMutate, byPath: map[finding.Path]*unknown{}, budget: searchBytes}
	for _, mark := range marks {
		q.add(&unknown{Field: mark})
	}
	invalid := map[finding.Path]bool{}
	for _, f := range refused {
		if !unreadable(f) || q.byPath[f.Field] != nil || f.Field == "" {
			continue
		}
		u := &unknown{Field: placeholder.Field{Path: f.Field}, refused: true}
		switch value := valueAt(o.Value, f.Field).(type) {
		case int64, float64, bool:
			u.Text, u.shape = fmt.Sprint(value), spelled
		}
		invalid[f.Field] = f.Rule == check.InvalidValue
		q.add(u)
	}
	slices.SortStableFunc(q.unknowns, func(a, b *unknown) int { return cmp.Compare(a.Path, b.Path) })
	q.findShapes()
	// A wrong choice or a list of the wrong length stays in the object, so the rules have seen what is written.
	q.unknowns = slices.DeleteFunc(q.unknowns, func(u *unknown) bool { return invalid[u.Path] && u.shape == absent })
	return q
}

func unreadable(f finding.Finding) bool {
	return f.Rule == check.WrongType || f.Rule == check.InvalidValue
}

func fromSchema(f finding.Finding) bool { return strings.HasPrefix(f.Rule, "schema-") }

func (q *inquiry) add(u *unknown) {
	u.steps = u.Path.Steps()
	q.unknowns, q.byPath[u.Path] = append(q.unknowns, u), u
}

// findShapes asks the schema what each field takes.
func (q *inquiry) findShapes() {
	for changed := true; changed; {
		changed = false
		_, refused := q.linter.Schema.Normalize(q.world(0, true))
		moved := map[*unknown]bool{}
		for _, f := range refused {
			if u := q.byPath[f.Field]; u != nil && !moved[u] && u.shape != absent && (unreadable(f) || f.Rule == check.BrokenCRDRule) {
				if changed, moved[u] = true, true; u.shape == spelled {
					u.shape = number
				} else {
					u.shape++
				}
			}
		}
	}
}

// world returns the object with samples for its placeholders, and with all for its refused values too.
func (q *inquiry) world(world int, all bool) map[string]any {
	unknowns := slices.DeleteFunc(slices.Clone(q.unknowns), func(u *unknown) bool { return u.refused && !all })
	return with(q.object.Value, unknowns, func(u *unknown) any { return q.value(u, world) })
}

func (q *inquiry) judge(value map[string]any) engine.Verdict {
	stored, refused := q.linter.Schema.Normalize(value)
	q.budget -= len(stored)
	return q.linter.check(q.object, stored, refused, q.noMutate)
}

// ofTemplate returns the verdict on an object whose placeholders will be filled in.
func (q *inquiry) ofTemplate() engine.Verdict {
	v := q.judge(q.world(0, false))
	v.Findings = q.independent(slices.DeleteFunc(v.Findings, q.atPlaceholder))
	restore := restoring(q.labels, q.others)
	for i := range v.Findings {
		f := &v.Findings[i]
		f.Message, f.Fix = restore.Replace(f.Message), restore.Replace(f.Fix)
		if f.Edit == nil {
			continue
		}
		// A repair must neither replace a placeholder nor write a sample.
		if u := q.byPath[f.Edit.Field]; u != nil && !u.refused || restore.Replace(f.Edit.Value) != f.Edit.Value {
			f.Edit = nil
		}
	}
	v.Namespace, v.Name = restore.Replace(v.Namespace), restore.Replace(v.Name)
	v.RayUnknown = v.RayUnknown && !slices.ContainsFunc(q.unknowns, func(u *unknown) bool { return u.key() == "image" })
	return v
}

// at returns the unknown field that is at or above a path, or nil.
func (q *inquiry) at(field finding.Path) *unknown {
	for end := len(field); end > 0; end = strings.LastIndexAny(string(field[:end]), ".[") {
		if u := q.byPath[field[:end]]; u != nil {
			return u
		}
	}
	return nil
}

// atPlaceholder reports whether a finding is about the very text that a placeholder stands in.
func (q *inquiry) atPlaceholder(f finding.Finding) bool {
	u := q.at(f.Field)
	switch {
	case u == nil || u.refused:
		return false
	case u.Holder != placeholder.Embedded:
		return u.Holder == placeholder.Strict || placeholder.Whole(u.Text)
	}
	sampled := strings.Split(u.Replace(func(string) string { return "\x00" }), "\n")
	return f.Line > 0 && f.Line <= len(sampled) && strings.Contains(sampled[f.Line-1], "\x00") || u.hasUnknownLines()
}

// hasUnknownLines reports whether whole lines of a field's embedded YAML are still to come.
func (u *unknown) hasUnknownLines() bool {
	return u.Holder == placeholder.Embedded && slices.ContainsFunc(strings.Split(u.Text, "\n"), placeholder.Whole)
}

type sameFinding struct {
	rule, message string
	field         finding.Path
	line          int
}

// independent drops the findings that depend on an unknown value. Those about such a value itself stay.
func (q *inquiry) independent(findings []finding.Finding) []finding.Finding {
	stays := func(f finding.Finding) bool {
		u := q.at(f.Field)
		return u != nil && u.refused || !q.object.Document.Lenient && (u != nil || fromSchema(f))
	}
	if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return !stays(f) }) {
		return findings
	}
	verdicts := make([]engine.Verdict, worlds)
	for world := range verdicts {
		verdicts[world] = q.judge(q.world(world, true))
	}
	restore := restoring(q.labels)
	identify := func(f finding.Finding) sameFinding {
		return sameFinding{f.Rule, restore.Replace(f.Message), f.Field, f.Line}
	}
	seenIn := map[sameFinding]int{}
	for world, v := range verdicts {
		for _, f := range v.Findings {
			if id := identify(f); seenIn[id] == world {
				seenIn[id]++
			}
		}
	}
	hidden := q.shadow()
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		switch {
		case stays(f):
			return false
		case seenIn[identify(f)] < worlds:
			return true
		case f.Rule == check.BrokenCRDRule:
			return slices.ContainsFunc(q.unknowns, func(u *unknown) bool { return u.Path.Within(f.Field) })
		}
		return !fromSchema(f) && (hidden(f.Field) || q.settled(f))
	})
}

// podDetail matches the part of a pod that has no bearing on what the cluster can run, and gives the pod's owner.
var podDetail = lazyRegexp(`^(.*?)\.(?:template|submitterPodTemplate)\.(?:metadata\b|spec\.(?:\w*[cC]ontainers\[\d+\]\.)?(\w+))`)

// shadow returns a test for the findings that a missing list, mapping or choice may have brought about.
func (q *inquiry) shadow() func(finding.Path) bool {
	owners := map[finding.Path]bool{}
	for _, u := range q.unknowns {
		if u.shape != absent {
			continue
		}
		detail := podDetail().FindStringSubmatch(string(u.Path))
		if detail == nil || detail[2] == "resources" || detail[2] == "containers" {
			return func(finding.Path) bool { return true }
		}
		owners[finding.Path(detail[1])] = true
	}
	return func(field finding.Path) bool {
		for owner := range owners {
			if field.Within(owner) && !strings.HasSuffix(string(field), ".image") || owner.Within(field) {
				return true
			}
		}
		return false
	}
}

// gap returns the first placeholder that leaves more unchecked than its own value, and how much that is.
func (q *inquiry) gap() (finding.Path, string) {
	for _, u := range q.unknowns {
		switch {
		case u.refused:
		case u.hasUnknownLines():
			return u.Path, fmt.Sprintf("placeholders stand for whole lines of %s, so it is not checked; give their values with --var", u.key())
		case u.shape == absent:
			return u.Path, fmt.Sprintf("%s stands for all of %s, so the rules that may depend on it did not run; give its value with --var",
				finding.Quote(placeholder.First(u.Text)), u.key())
		}
	}
	return "", ""
}
