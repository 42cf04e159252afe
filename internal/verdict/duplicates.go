package verdict

import (
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/finding"
)

// withoutRepeats returns a new list, without the findings that say the same as an earlier one, and without
// KubeRay's own errors for faults that a rule has found. Whatever the policy makes of that rule then holds.
func withoutRepeats(raw []check.Finding) []check.Finding {
	type text struct {
		rule, message string
		field         finding.Path
		line, column  int
	}
	seen := make(map[text]bool, len(raw))
	return slices.DeleteFunc(slices.Clone(raw), func(f check.Finding) bool {
		t := text{f.Rule, f.Message, f.Field, f.Line, f.Column}
		repeated := seen[t]
		seen[t] = true
		return repeated || f.KubeRayError != "" && explained(f.KubeRayError, raw)
	})
}

func explained(kubeRayError string, raw []check.Finding) bool {
	return slices.ContainsFunc(raw, func(f check.Finding) bool {
		return slices.ContainsFunc(f.KubeRayErrors, func(part string) bool { return strings.Contains(kubeRayError, part) })
	})
}

// withoutCovered drops the findings that another one covers: those that it supersedes, and what rules say at or
// below a field that the schema refuses.
func withoutCovered(findings []check.Finding) []check.Finding {
	refused, errors := map[finding.Path]bool{}, map[string]bool{}
	for _, f := range findings {
		if !IsError(f.Finding) {
			continue
		}
		// A repeated key still has a value, which the rules have judged.
		if errors[f.Rule] = true; fromSchema(f.Finding) && f.Rule != check.DuplicateField {
			refused[f.Field] = true
		}
	}
	return slices.DeleteFunc(findings, func(f check.Finding) bool {
		return errors[f.SupersededBy] || len(refused) > 0 && !fromSchema(f.Finding) && within(f.Field, refused)
	})
}

func within(field finding.Path, parents map[finding.Path]bool) bool {
	for end := len(field); end > 0; end = strings.LastIndexAny(string(field[:end]), ".[") {
		if parents[field[:end]] {
			return true
		}
	}
	return false
}
