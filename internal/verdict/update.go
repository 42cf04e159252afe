package verdict

import (
	"cmp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

// Update gives the other versions of an updated object. They are judged only if the update has errors.
type Update struct {
	// Stored returns the stored object with its raw findings, and whether it could be read.
	Stored func() (Subject, []check.Finding, bool)
	// Restored returns the raw findings that the update would have if it kept the defaults that the stored object
	// has, and whether it drops any.
	Restored func() ([]check.Finding, bool)
}

// DecideUpdate is Decide for an update: the errors that the update did not bring become warnings.
func (s Subject) DecideUpdate(raw []check.Finding, u Update) []finding.Finding {
	findings := s.Decide(raw)
	if !slices.ContainsFunc(findings, IsError) {
		return findings
	}
	stored, storedRaw, readable := u.Stored()
	if !readable {
		// What the stored object had cannot be known.
		excuse(findings, "", func(finding.Finding) bool { return true })
		return findings
	}
	had := stored.tally(plain(stored.unsilenced(latent(storedRaw, stored.Policy))))
	excuse(findings, " (admitted, as the object had this before)", func(f finding.Finding) bool {
		id := s.identify(f)
		before := had[id]
		if before.count == 0 || f.Amount > before.amount {
			return false
		}
		before.count--
		had[id] = before
		return true
	})
	if restored, drops := u.Restored(); drops {
		remains := s.tally(s.Decide(restored))
		excuse(findings, " (this update drops a value that the object had; write it in the manifest, or apply with --server-side)",
			func(f finding.Finding) bool { return remains[s.identify(f)].count == 0 })
	}
	return findings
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

func excuse(findings []finding.Finding, reason string, excused func(finding.Finding) bool) {
	for i, f := range findings {
		if IsError(f) && excused(f) {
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
func (s Subject) tally(findings []finding.Finding) map[identity]occurrences {
	errs := map[identity]occurrences{}
	for _, f := range findings {
		if IsError(f) {
			id := s.identify(f)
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
