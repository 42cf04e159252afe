package fix

import (
	"cmp"
	"errors"
	"slices"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamledit"
	"raygate.io/raygate/pkg/finding"
)

const (
	// restartPolicyRule is repaired although the webhook would fill the field in, since the file is then right
	// with or without the webhook.
	restartPolicyRule = "submitter-no-restart-policy"
	// maxRounds limits how often repairs may bring others to light. A rule reports only so many faults at a time.
	maxRounds = 32
	// maxRewrites limits how often one scalar is repaired, in case two rules undo each other.
	maxRewrites = 4
	// maxTrials limits the search for the safe repairs of one object, each step of which judges it again.
	maxTrials = 64
)

var (
	errAddsError = errors.New("that would bring another error")
	errNoEffect  = errors.New("the repair does not settle the finding")
)

// target is the scalar or the key that a finding's edit writes.
type target struct {
	field, inner finding.Path
	key          bool
}

func targetOf(f finding.Finding) target {
	return target{f.Edit.Field, f.Edit.Inner, f.Edit.Kind == finding.RenameKey}
}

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
		notes = append(notes, r.note(f, cmp.Or(r.declined[targetOf(f)], errNoEffect)))
	}
	return d.edits(), notes
}

func (r *repairer) note(f finding.Finding, declined error) Note {
	location := r.object.Locate(f.Field, f.Edit.Kind == finding.RenameKey)
	if f.Line > 0 {
		if inner, ok := r.object.LocateEmbedded(f.Field, f.Line, f.Column); ok {
			location = inner
		}
	}
	return Note{location.Line, f.Rule, f.Edit.Field, declined}
}

// offers returns one finding for each scalar or key that has a repair, and that may be written.
func (r *repairer) offers(d draft) []finding.Finding {
	var offers []finding.Finding
	seen := map[target]bool{}
	for _, f := range d.findings {
		if seen[targetOf(f)] {
			continue
		}
		seen[targetOf(f)] = true
		if err := r.obstacle(f.Edit); err != nil {
			r.declined[targetOf(f)] = err
		} else {
			offers = append(offers, f)
		}
	}
	return offers
}

// obstacle returns why an edit must not be made, whatever it would do to the object, or nil.
func (r *repairer) obstacle(edit *finding.Edit) error {
	place := r.object.Find(edit.Field)
	switch {
	case edit.Field == "apiVersion" && listedByKustomization(r.object.Document.Source):
		return errKustomized
	case edit.Kind == finding.RenameKey && edit.Inner == "":
		return yamledit.CheckKey(place)
	}
	return yamledit.Check(place)
}

// keepSafe tries all the repairs at once. If that brings errors, it tries those nearest to the errors apart from
// the rest, and failing that each half in turn.
func (r *repairer) keepSafe(d draft, offers []finding.Finding) draft {
	if len(offers) == 0 {
		return d
	}
	next, added, err := r.try(d, offers)
	if r.trials++; err == nil {
		return next
	}
	first, second := apartFrom(added, offers)
	if len(first) == 0 {
		first, second = offers[:len(offers)/2], offers[len(offers)/2:]
	}
	if len(offers) > 1 && r.trials < maxTrials {
		return r.keepSafe(r.keepSafe(d, first), second)
	}
	for _, f := range offers {
		r.declined[targetOf(f)] = err
	}
	return d
}

// apartFrom splits off, as near, the offers that share the longest path with one of the errors.
func apartFrom(errors []finding.Path, offers []finding.Finding) (far, near []finding.Finding) {
	offered, blamed := map[finding.Path]bool{}, map[finding.Path]bool{"": len(errors) == 0}
	for _, f := range offers {
		for _, path := range lineage(f.Edit.Field) {
			offered[path] = true
		}
	}
	for _, field := range errors {
		for _, path := range slices.Backward(lineage(field)) {
			if offered[path] {
				blamed[path] = true
				break
			}
		}
	}
	for _, f := range offers {
		if slices.ContainsFunc(lineage(f.Edit.Field), func(path finding.Path) bool { return blamed[path] }) {
			near = append(near, f)
		} else {
			far = append(far, f)
		}
	}
	return far, near
}

// try also makes the repairs that these bring to light: quoting a number may only show that it is the wrong one, and
// what lies under a misspelt key is checked only once that is renamed. It returns the fields of any new errors.
func (r *repairer) try(d draft, offers []finding.Finding) (next draft, added []finding.Path, err error) {
	others, rewrites := map[target]bool{}, map[target]int{}
	for _, f := range d.findings {
		others[targetOf(f)] = true
	}
	next = d
	for round := 0; len(offers) > 0; round++ {
		for _, f := range offers {
			delete(others, targetOf(f))
			if rewrites[targetOf(f)]++; rewrites[targetOf(f)] > maxRewrites || round == maxRounds {
				return d, []finding.Path{f.Edit.Field}, errNoEffect
			}
		}
		if next, err = next.with(r.object, offers); err != nil {
			return d, nil, err
		}
		next = r.judge(next)
		offers = slices.DeleteFunc(r.offers(next), func(f finding.Finding) bool { return others[targetOf(f)] })
	}
	for key, n := range next.errors {
		if n > d.errors[key] {
			added, err = append(added, key.field), errAddsError
		}
	}
	return next, added, err
}

// judge fills in a draft's findings. Errors count as they would under enforce, with and without the webhook.
func (r *repairer) judge(d draft) draft {
	d.errors = map[errorKey]int{}
	object := *r.object
	object.Value, _ = yamledit.With(object.Value, d.edits()).(map[string]any)
	object.APIVersion, _ = object.Value["apiVersion"].(string)
	for _, noMutate := range slices.Compact([]bool{r.linter.NoMutate, true}) {
		for _, f := range r.linter.Judge(&object, noMutate).Findings {
			if f.Field = d.written(f.Field); f.Severity == finding.Error {
				d.errors[errorKey{f.Rule, f.Field, noMutate}]++
			}
			if f.Edit != nil && (f.Rule == restartPolicyRule && noMutate || f.Rule != restartPolicyRule && noMutate == r.linter.NoMutate) {
				edit := *f.Edit
				edit.Field, f.Edit = d.written(edit.Field), &edit
				d.findings = append(d.findings, f)
			}
		}
	}
	return d
}
