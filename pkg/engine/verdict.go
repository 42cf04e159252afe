package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
	"raygate.io/raygate/pkg/workload"
)

// IgnoreAnnotation lists, with commas, the rules to silence on an object.
const IgnoreAnnotation = "raygate.io/ignore"

// Verdict is the engine's answer on one object.
type Verdict struct {
	// Name is the object's name, else its generateName.
	Namespace, Name string
	// Mode is the one for the object's namespace.
	Mode policy.Mode
	// Findings has the severities that hold under Enforce, whatever Mode is.
	Findings []finding.Finding
}

// Denied reports whether the webhook refuses the object.
func (v Verdict) Denied() bool {
	return v.Mode == policy.Enforce && slices.ContainsFunc(v.Findings, isError)
}

// InMode returns the findings with the severities that Mode gives them: outside Enforce, errors become
// warnings. Schema errors stay, since the API server refuses those whatever raygate says.
func (v Verdict) InMode() []finding.Finding {
	if v.Mode == policy.Enforce {
		return v.Findings
	}
	findings := slices.Clone(v.Findings)
	for i, f := range findings {
		if !strings.HasPrefix(f.Rule, "schema-") {
			findings[i].Severity = finding.Warning
		}
	}
	return findings
}

func (e Engine) newVerdict(w *workload.Workload) Verdict {
	return Verdict{Namespace: w.Meta.Namespace, Name: nameOf(w), Mode: e.Policy.For(w.Meta.Namespace).Mode}
}

func nameOf(w *workload.Workload) string { return cmp.Or(w.Meta.Name, w.Meta.GenerateName) }

func isError(f finding.Finding) bool { return f.Severity == finding.Error }

// judge runs the rules, and drops what an exception or the object's annotation silences.
func judge(in validate.Input, now time.Time, schema []finding.Finding) []finding.Finding {
	findings := withSchema(schema, validate.Run(in), in.Policy)
	if len(findings) == 0 {
		return nil
	}
	ignored := map[string]bool{}
	for _, annotations := range []map[string]string{in.Meta.Annotations, in.Passed.Annotations} {
		for id := range strings.SplitSeq(annotations[IgnoreAnnotation], ",") {
			ignored[strings.TrimSpace(id)] = true
		}
	}
	object := policy.Object{Kind: in.Kind, Namespace: in.Meta.Namespace, Name: nameOf(in.Workload)}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return ignored[f.Rule] && (!isError(f) || slices.Contains(in.Policy.AllowIgnore, f.Rule)) || in.Policy.Excepted(f.Rule, object, now)
	})
	for i, f := range findings {
		if ignored[f.Rule] {
			findings[i].Fix += "; " + IgnoreAnnotation + " silences this error only if the policy lists it under allowIgnore"
		}
	}
	return findings
}

// withSchema puts the schema's findings first, and drops what rules say of the same fields.
func withSchema(schema, findings []finding.Finding, p *policy.Policy) []finding.Finding {
	if len(schema) == 0 {
		return findings
	}
	var all []finding.Finding
	covered := map[finding.Path]bool{}
	for _, f := range schema {
		if f.Severity = cmp.Or(p.Rules[f.Rule], f.Severity); f.Severity != finding.Ignore {
			all = append(all, f)
			// A repeated key still has a value, which the rules have judged.
			covered[f.Field] = covered[f.Field] || isError(f) && f.Rule != validate.DuplicateField
		}
	}
	for _, f := range findings {
		if !within(f.Field, covered) {
			all = append(all, f)
		}
	}
	return all
}

func within(field finding.Path, parents map[finding.Path]bool) bool {
	for end := len(field); end > 0; end = strings.LastIndexAny(string(field[:end]), ".[") {
		if parents[field[:end]] {
			return true
		}
	}
	return false
}
