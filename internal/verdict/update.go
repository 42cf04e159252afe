package verdict

import (
	"cmp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

// Update gives what an update is compared with. Its functions are called only if the update has errors.
type Update struct {
	// Stored returns the stored object with its raw findings, and whether all predictions were made for it.
	Stored func() (stored Subject, raw []check.Finding, complete bool)
	// WindsDown reports whether the update does no more than suspend the object or scale it down.
	WindsDown func() bool
	// Restored returns the raw findings that the update would have if it kept the defaults that the stored object
	// has, and whether it drops any.
	Restored func() ([]check.Finding, bool)
}

// DecideUpdate is Decide for an update: the errors that the update did not bring become warnings.
func (s Subject) DecideUpdate(raw []check.Finding, u Update) []finding.Finding {
	findings := s.decide(raw)
	denied := func() bool {
		return slices.ContainsFunc(findings, func(f check.Finding) bool { return IsError(f.Finding) })
	}
	if !denied() {
		return plain(findings)
	}
	stored, storedRaw, complete := u.Stored()
	had := stored.tally(stored.unsilenced(latent(storedRaw, stored.Policy)))
	excuse(findings, " (admitted, as the object had this before)", func(f check.Finding) bool {
		if f.Unchecked {
			return u.WindsDown()
		}
		id := s.identify(f.Finding)
		before := had[id]
		if before.count == 0 || f.Amount > before.amount {
			// A prediction that was not made for the stored object cannot show that the fault is new.
			return !complete && !f.Policy
		}
		before.count--
		had[id] = before
		return true
	})
	if !denied() {
		return plain(findings)
	}
	if restored, drops := u.Restored(); drops {
		remains := s.tally(s.decide(restored))
		excuse(findings, " (this update drops a value that the object had; write it in the manifest, or apply with --server-side)",
			func(f check.Finding) bool { return !f.Policy && remains[s.identify(f.Finding)].count == 0 })
	}
	return plain(findings)
}

// Latent is Severities for a stored object. It gives all that the object has, also what is dormant or covered by
// another finding, since an update may bring that to light without having caused it.
func Latent(raw []check.Finding, p *policy.Policy) []finding.Finding { return plain(latent(raw, p)) }

func latent(raw []check.Finding, p *policy.Policy) []check.Finding {
	raw = slices.Clone(raw)
	for i := range raw {
		raw[i].Dormant = false
	}
	return withSeverities(raw, p)
}

func excuse(findings []check.Finding, reason string, excused func(check.Finding) bool) {
	for i, f := range findings {
		if IsError(f.Finding) && excused(f) {
			findings[i].Severity = finding.Warning
			findings[i].Message += reason
		}
	}
}

// identity is what makes two findings, in two versions of an object, the same.
type identity struct{ rule, group, field, message string }

type occurrences struct {
	count  int
	amount float64
}

// tally counts an object's errors.
func (s Subject) tally(findings []check.Finding) map[identity]occurrences {
	errs := map[identity]occurrences{}
	for _, f := range findings {
		if IsError(f.Finding) {
			id := s.identify(f.Finding)
			errs[id] = occurrences{errs[id].count + 1, max(errs[id].amount, f.Amount)}
		}
	}
	return errs
}

// identify names a finding without list indexes, and a worker group by its name, so that a finding stays
// the same when something is inserted above it.
func (s Subject) identify(f finding.Finding) identity {
	id := identity{rule: f.Rule, message: cmp.Or(f.Identity, f.Message)}
	var keys []string
	for _, step := range f.Field.Steps() {
		if step.Index < 0 {
			keys = append(keys, step.Key)
		} else if keys[len(keys)-1] == "workerGroupSpecs" && step.Index+1 < len(s.groups) {
			id.group = s.groups[step.Index+1].Name
		}
	}
	id.field = strings.Join(keys, ".")
	return id
}
