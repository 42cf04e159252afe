package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/suggest"
	"raygate.io/raygate/pkg/finding"
)

// These bound the work of one rule on one object.
const (
	MaxFindings    = 1000
	maxSuggestions = 20
)

// Reporter collects findings. A rule can add to them, but cannot see those of other rules.
type Reporter struct {
	findings []Finding

	// The rest is about the running rule. start is the index of its first finding.
	rule               *Rule
	obj                *facts.Object
	start, suggestions int
}

// Take returns all that has been reported, and empties the reporter.
func (r *Reporter) Take() []Finding {
	findings := r.findings
	*r = Reporter{}
	return findings
}

// Add takes over findings that were reported earlier.
func (r *Reporter) Add(findings []Finding) { r.findings = append(r.findings, findings...) }

// Count returns how many findings all rules have reported.
func (r *Reporter) Count() int { return len(r.findings) }

// Full reports whether the rule has said all that it may. What it reports from then on is dropped.
func (r *Reporter) Full() bool { return len(r.findings)-r.start >= MaxFindings }

// At reports a fault in a field. The message is one line: the value and its consequence. Pass every value that
// the user wrote through Quote. The result is good until the next report.
func (r *Reporter) At(field finding.Path, format string, args ...any) *Finding {
	if r.Full() {
		return &Finding{}
	}
	r.findings = append(r.findings, Finding{
		Finding:       finding.Finding{Rule: r.rule.ID, Severity: r.rule.Severity, Field: field, Message: fmt.Sprintf(format, args...)},
		KubeRayErrors: r.rule.KubeRayErrors, Policy: r.rule.Policy,
	})
	return r.findings[len(r.findings)-1].DenyIf(r.rule.Cluster && r.obj.Policy().Cluster.Severity == finding.Error)
}

// UnderQueue is At for a fault that holds only because of the queue label. It says so if the user did not write that.
func (r *Reporter) UnderQueue(field finding.Path, format string, args ...any) *Finding {
	f := r.At(field, format, args...)
	if f.Identity = f.Message; r.obj.QueueSource() != "" {
		f.Message += fmt.Sprintf(" (raygate injected the queue label %s, from %s)", Quote(r.obj.QueueLabel()), r.obj.QueueSource())
	}
	return f
}

// FromKubeRay passes on an error of KubeRay's own validation.
func (r *Reporter) FromKubeRay(field finding.Path, message string) *Finding {
	for _, prefix := range []string{
		"invalid RayJob template: ", "The RayJob spec is invalid: ", "The RayService spec is invalid: ", "The RayCluster spec is invalid: ",
		"The RayService metadata is invalid: ", "RayService annotations is invalid: ",
	} {
		message = strings.TrimPrefix(message, prefix)
	}
	return r.At(field, "KubeRay refuses this: %s", OneLine(message)).Fix("change it as the message says; the operator would only say so after admission")
}

// InternalError reports a failure of raygate's own, which is not the running rule's finding.
func (r *Reporter) InternalError(field finding.Path, format string, args ...any) {
	r.findings = append(r.findings, Finding{Finding: finding.Finding{
		Rule: InternalError, Severity: finding.Warning, Field: field, Message: fmt.Sprintf(format, args...),
		Fix: "tell the team that runs raygate; the other rules still applied",
	}})
}

// IfUnreadable reports an internal error if a kind that the field depends on cannot be read from the cluster.
func (r *Reporter) IfUnreadable(field finding.Path, kind *state.Descriptor) {
	if err := r.obj.State().Fault(kind); err != nil {
		r.InternalError(field, "raygate cannot read %ss, so it could not check or fill this in: %s", kind.Kind, OneLine(err.Error()))
	}
}

// SortByField puts the rule's findings so far in the order of their fields, for rules that range over maps.
func (r *Reporter) SortByField() {
	if own := r.findings[r.start:]; len(own) > 1 {
		slices.SortStableFunc(own, func(a, b Finding) int { return cmp.Compare(a.Field, b.Field) })
	}
}

// Nearest returns the known name that the user probably meant, or "". A rule gets only so many answers.
func (r *Reporter) Nearest(name string, known iter.Seq[string]) string {
	if r.suggestions++; r.suggestions > maxSuggestions {
		return ""
	}
	return suggest.Nearest(name, known)
}

// DidYouMean returns a fix that suggests the nearest known name, or else the other fix.
func (r *Reporter) DidYouMean(name string, known iter.Seq[string], otherwise string) string {
	if nearest := r.Nearest(name, known); nearest != "" {
		return fmt.Sprintf("did you mean %s?", Quote(nearest))
	}
	return otherwise
}
