package engine

import (
	"maps"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

// withDoubt weighs an override that may or may not hold, given the verdicts without and with it. An error that it
// would lift becomes a warning. The warning that it was left out stays only if it would change what is denied.
func withDoubt(findings []finding.Finding, override *policy.Override, without, with Verdict) []finding.Finding {
	before, after := denials(without), denials(with)
	findings = slices.Clone(findings)
	if maps.Equal(before, after) {
		return slices.DeleteFunc(findings, func(f finding.Finding) bool {
			return f.Rule == check.PolicyUndecided && strings.HasPrefix(f.Message, override.String()+" ")
		})
	}
	for i, f := range findings {
		if key := (denial{f.Rule, f.Field}); verdict.IsError(f) && before[key] && !after[key] {
			findings[i].Severity = finding.Warning
			findings[i].Message += " (an error unless " + override.String() + " holds in this namespace)"
		}
	}
	return findings
}

type denial struct {
	rule  string
	field finding.Path
}

func denials(v Verdict) map[denial]bool {
	set := map[denial]bool{}
	for _, f := range v.InMode() {
		if verdict.IsError(f) {
			set[denial{f.Rule, f.Field}] = true
		}
	}
	return set
}
