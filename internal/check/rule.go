// Package check says what a rule is, and gives it the means to report.
//
// A rule reports raw findings, with the severity that the rule itself gives them. What the policy, an exception
// or an update makes of them is for package verdict to decide.
package check

import (
	"fmt"
	"io/fs"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// Rule is a pure function of an object, with what there is to say about it.
type Rule struct {
	ID string
	// Severity is the default. finding.Ignore means that the rule is off until the policy turns it on.
	Severity finding.Severity
	Summary  string
	// KubeRayErrors is set where KubeRay's own validation refuses the same fault. It holds a part of each error
	// that KubeRay gives for it, by which the verdict knows that kuberay-validation only repeats this rule.
	KubeRayErrors []string

	// Applies picks the objects that Check is called for. Nil picks all.
	Applies func(*facts.Object) bool
	// Check is nil for the findings that come from reading the input.
	Check func(*facts.Object, *Reporter)
}

// Family is the rules on one subject.
type Family struct {
	Rules []Rule
	// Examples holds a YAML file beside each source file. Package catalog gives their format.
	Examples fs.FS
}

// Run adds a rule's findings on an object to the reporter's. A rule that panics is reported and skipped.
func (r *Reporter) Run(rule *Rule, obj *facts.Object) {
	r.rule, r.obj, r.start, r.suggestions = rule, obj, len(r.findings), 0
	defer func() {
		if cause := recover(); cause != nil {
			r.InternalError("", "rule %s failed and was skipped: %s", rule.ID, finding.Quote(fmt.Sprint(cause)))
		}
	}()
	if rule.Check != nil && (rule.Applies == nil || rule.Applies(obj)) {
		rule.Check(obj, r)
	}
}
