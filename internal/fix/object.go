package fix

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/internal/yamledit"
	"raygate.io/raygate/pkg/finding"
)

const (
	// restartPolicyRule is repaired although the webhook would fill the field in, since the file is then right
	// with or without the webhook.
	restartPolicyRule = "submitter-no-restart-policy"
	// maxRounds limits how often one repair may bring another to light.
	maxRounds = 8
	// maxTrials limits the search for the safe repairs of one object, each step of which judges it again.
	maxTrials = 128
)

var (
	errAddsError = errors.New("that would bring another error")
	errNoEffect  = errors.New("the repair does not settle the finding")
)

// draft is an object with some repairs made to its value. The text is changed once, at the end.
type draft struct {
	values   map[finding.Path]string
	made     []finding.Finding
	findings []finding.Finding
	errors   map[errorKey]int
}

type errorKey struct {
	rule      string
	field     finding.Path
	unmutated bool
}

// target is the scalar that a finding's edit writes.
type target struct{ field, inner finding.Path }

func targetOf(f finding.Finding) target { return target{f.Edit.Field, f.Edit.Inner} }

type repairer struct {
	linter   *lint.Linter
	object   *manifest.Object
	declined map[target]error
	trials   int
}

// repairObject returns the edits after which the object has no new error, and none that is safe is left to make.
func repairObject(linter *lint.Linter, o *manifest.Object) ([]yamledit.Edit, []Note) {
	r := repairer{linter: linter, object: o, declined: map[target]error{}}
	d := r.judge(draft{})
	for range maxRounds {
		// What would have brought an error may be safe after the last round's repairs.
		clear(r.declined)
		before := len(d.made)
		if d = r.keepSafe(d, r.offers(d)); len(d.made) == before {
			break
		}
	}
	var notes []Note
	for _, f := range d.made {
		notes = append(notes, r.note(f, nil))
	}
	for _, f := range d.findings {
		if f.Edit != nil {
			notes = append(notes, r.note(f, cmp.Or(r.declined[targetOf(f)], errNoEffect)))
		}
	}
	return d.edits(), notes
}

func (r *repairer) note(f finding.Finding, declined error) Note {
	location := r.object.Locate(f.Field, false)
	if f.Line > 0 {
		if inner, ok := r.object.LocateEmbedded(f.Field, f.Line, f.Column); ok {
			location = inner
		}
	}
	return Note{location.Line, f.Rule, f.Edit.Field, declined}
}

// offers returns one finding for each scalar that has a repair, and that may be written.
func (r *repairer) offers(d draft) []finding.Finding {
	var offers []finding.Finding
	seen := map[target]bool{}
	for _, f := range d.findings {
		if f.Edit == nil || seen[targetOf(f)] {
			continue
		}
		seen[targetOf(f)] = true
		if err := yamledit.Check(r.object.Find(f.Edit.Field)); err != nil {
			r.declined[targetOf(f)] = err
		} else {
			offers = append(offers, f)
		}
	}
	return offers
}

// keepSafe tries all the repairs at once, and each half in turn if that fails.
func (r *repairer) keepSafe(d draft, offers []finding.Finding) draft {
	if len(offers) == 0 {
		return d
	}
	next, err := r.try(d, offers)
	if r.trials++; err == nil {
		return next
	}
	if len(offers) > 1 && r.trials < maxTrials {
		return r.keepSafe(r.keepSafe(d, offers[:len(offers)/2]), offers[len(offers)/2:])
	}
	for _, f := range offers {
		r.declined[targetOf(f)] = err
	}
	return d
}

// try also makes the further repairs that the same scalars then need: quoting a number may only show that it is
// the wrong one.
func (r *repairer) try(d draft, offers []finding.Finding) (draft, error) {
	targets := map[target]bool{}
	for _, f := range offers {
		targets[targetOf(f)] = true
	}
	next := d
	for round := 0; len(offers) > 0; round++ {
		if round == maxRounds {
			return d, errNoEffect
		}
		var err error
		if next, err = r.apply(next, offers); err != nil {
			return d, err
		}
		offers = slices.DeleteFunc(r.offers(next), func(f finding.Finding) bool { return !targets[targetOf(f)] })
	}
	for key, n := range next.errors {
		if n > d.errors[key] {
			return d, errAddsError
		}
	}
	return next, nil
}

func (r *repairer) apply(d draft, offers []finding.Finding) (draft, error) {
	next := draft{values: map[finding.Path]string{}, made: slices.Concat(d.made, offers)}
	maps.Copy(next.values, d.values)
	inner := map[finding.Path][]*finding.Edit{}
	for _, f := range offers {
		if edit := f.Edit; edit.Inner != "" {
			inner[edit.Field] = append(inner[edit.Field], edit)
		} else {
			next.values[edit.Field] = cmp.Or(edit.Value, r.text(d, edit.Field))
		}
	}
	for field, edits := range inner {
		text, err := editEmbedded(r.text(next, field), edits)
		if err != nil {
			return d, err
		}
		next.values[field] = text
	}
	return r.judge(next), nil
}

// text returns a scalar as a draft has it, or as it is written.
func (r *repairer) text(d draft, field finding.Path) string {
	if text, ok := d.values[field]; ok {
		return text
	}
	return r.object.Find(field).Value.Value
}

func editEmbedded(text string, edits []*finding.Edit) (string, error) {
	doc, err := yamldoc.Parse(text)
	if err != nil {
		return "", err
	}
	locator := yamldoc.NewLocator(doc.Node)
	changes := make([]yamledit.Edit, len(edits))
	for i, edit := range edits {
		place := locator.Find(edit.Inner)
		if edit.Value == "" && (place.Missing > 0 || place.Value.Kind != yaml.ScalarNode) {
			return "", yamledit.ErrForm
		}
		changes[i] = yamledit.Edit{Field: edit.Inner, Value: cmp.Or(edit.Value, place.Value.Value)}
	}
	return yamledit.ApplyText(text, doc, changes)
}

// judge fills in a draft's findings. Errors count as they would under enforce, with and without the webhook.
func (r *repairer) judge(d draft) draft {
	d.errors = map[errorKey]int{}
	for _, noMutate := range slices.Compact([]bool{r.linter.NoMutate, true}) {
		object := *r.object
		object.Value, _ = yamledit.With(object.Value, d.edits()).(map[string]any)
		for _, f := range r.linter.Judge(&object, noMutate).Findings {
			if f.Severity == finding.Error {
				d.errors[errorKey{f.Rule, f.Field, noMutate}]++
			}
			if f.Rule == restartPolicyRule && noMutate || f.Rule != restartPolicyRule && noMutate == r.linter.NoMutate {
				d.findings = append(d.findings, f)
			}
		}
	}
	return d
}

func (d draft) edits() []yamledit.Edit {
	var edits []yamledit.Edit
	for _, field := range slices.Sorted(maps.Keys(d.values)) {
		edits = append(edits, yamledit.Edit{Field: field, Value: d.values[field]})
	}
	return edits
}
