// Package verdict is the one place where raw findings become what the user sees.
//
// Whether they come from a rule, the schema check or a reader, findings go through the same steps: duplicates are
// removed, the policy sets severities, exceptions and the ignore annotation silence some, an update is compared
// with the stored object, and the mode says what an error does.
package verdict

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// IgnoreAnnotation lists, with commas, the rules to silence on an object.
const IgnoreAnnotation = "raygate.io/ignore"

// Subject is what the findings are about. Of a document that cannot be parsed, only Policy and Now are known.
type Subject struct {
	// Policy is the one for the object's namespace.
	Policy *policy.Policy
	Object policy.Object
	// Parent, if set, is the object that KubeRay makes this one from. Its exceptions hold for this one too.
	Parent policy.Object
	// Ignore is the value of IgnoreAnnotation.
	Ignore string
	// Now decides which exceptions have expired.
	Now time.Time
	// Excepted, if set, collects the errors that exceptions lift.
	Excepted *[]Excepted

	groups []workload.Group
}

// SubjectOf describes an object that could be read.
func SubjectOf(w *workload.Workload, p *policy.Policy, now time.Time) Subject {
	ignore := w.Meta.Annotations[IgnoreAnnotation]
	if w.Cron != nil {
		ignore += "," + w.Passed.Annotations[IgnoreAnnotation]
	}
	object := policy.Object{Kind: w.Kind, Namespace: w.Meta.Namespace, Name: cmp.Or(w.Meta.Name, w.Meta.GenerateName)}
	return Subject{Policy: p, Object: object, Ignore: ignore, Now: now, groups: w.Groups()}
}

// Decide returns the findings to show, with the severities that hold in the mode enforce.
func (s Subject) Decide(raw []check.Finding) []finding.Finding { return plain(s.decide(raw)) }

func (s Subject) decide(raw []check.Finding) []check.Finding {
	if len(raw) == 0 {
		return nil
	}
	// Only a finding that is shown may hide another.
	return withoutCovered(s.unsilenced(withSeverities(withoutRepeats(raw), s.Policy)))
}

// Severities is Decide without exceptions and the ignore annotation.
func Severities(raw []check.Finding, p *policy.Policy) []finding.Finding {
	return plain(withoutCovered(withSeverities(withoutRepeats(raw), p)))
}

// WillBeDenied marks an error that the mode lets pass, and so tells it from advice.
const WillBeDenied = "will be denied once the policy is enforced"

// InMode returns the findings with the severities that a mode gives them: outside enforce, errors become warnings.
// Syntax and schema errors stay, since kubectl or the API server refuses those whatever raygate says.
func InMode(mode policy.Mode, findings []finding.Finding) []finding.Finding {
	if mode == policy.Enforce {
		return findings
	}
	findings = slices.Clone(findings)
	for i, f := range findings {
		if IsError(f) && !fromSchema(f) && f.Rule != check.InputSyntax {
			findings[i].Severity = finding.Warning
			findings[i].Message += " (" + WillBeDenied + ")"
		}
	}
	return findings
}

// IsError reports whether a finding denies its object in the mode enforce.
func IsError(f finding.Finding) bool { return f.Severity == finding.Error }

func fromSchema(f finding.Finding) bool { return strings.HasPrefix(f.Rule, "schema-") }

// withSeverities returns a new list, without the findings of rules that are off, and those that do not hold on
// the target release.
func withSeverities(raw []check.Finding, p *policy.Policy) []check.Finding {
	findings := make([]check.Finding, 0, len(raw))
	for _, f := range raw {
		if f.Severity = cmp.Or(p.Rules[f.Rule], f.WarnIf(f.Dormant).Severity); f.Severity != finding.Ignore && !f.Waived {
			findings = append(findings, f)
		}
	}
	return findings
}

// unsilenced drops what an exception or the object's annotation silences.
func (s Subject) unsilenced(findings []check.Finding) []check.Finding {
	ignored, exceptions := map[string]bool{}, s.exceptions()
	for id := range strings.SplitSeq(s.Ignore, ",") {
		ignored[strings.TrimSpace(id)] = true
	}
	kept := findings[:0]
	for _, f := range findings {
		if s.lifted(&f, exceptions) || ignored[f.Rule] && (!IsError(f.Finding) || slices.Contains(s.Policy.AllowIgnore, f.Rule)) {
			continue
		}
		if ignored[f.Rule] {
			f.Finding.Fix += "; " + IgnoreAnnotation + " silences this error only if the policy lists it under allowIgnore"
		}
		kept = append(kept, f)
	}
	return kept
}

func plain(raw []check.Finding) []finding.Finding {
	if len(raw) == 0 {
		return nil
	}
	findings := make([]finding.Finding, len(raw))
	for i := range raw {
		findings[i] = raw[i].Finding
	}
	return findings
}
