// Package check says what a rule is, and gives it the means to report.
//
// A rule reports raw findings, with the severity that the rule itself gives them. What the policy, an exception
// or an update makes of them is for package verdict to decide.
package check

import (
	"cmp"
	"fmt"
	"io/fs"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// Rule is a pure function of an object, with what there is to say about it.
type Rule struct {
	ID string
	// Severity is the default. finding.Ignore means that the rule is off until the policy turns it on.
	Severity finding.Severity
	Summary  string
	// Policy marks a rule that enforces the policy, where the others predict a failure. It runs first, is never
	// skipped, and reports what it cannot check, since otherwise the user would decide whether it applies.
	Policy bool
	// Cluster marks a rule that depends on the cluster's other objects. The policy sets the severity of all those at once.
	Cluster bool
	// Defaulted marks a rule whose fault the mutating webhook usually mends.
	Defaulted bool
	// KubeRayErrors is set where KubeRay's own validation refuses the same fault. It holds a part of each error
	// that KubeRay gives for it, by which the verdict knows that kuberay-validation only repeats this rule.
	KubeRayErrors []string

	// With, if set, is a capability that a release must have for any of the findings to hold.
	With *platform.Capability
	// Applies picks the objects that Check is called for. Nil picks all.
	Applies func(*facts.Object) bool
	// Check is nil for the findings that come from reading the input.
	Check func(*facts.Object, *Reporter)
}

// Family is the rules on one subject.
type Family struct {
	// Applies, if set, picks the objects that any of the rules is for. It must not panic, so it derives no facts.
	Applies func(*facts.Object) bool
	Rules   []Rule
	// Examples holds a YAML file beside each source file. Package catalog gives their format.
	Examples fs.FS
}

// For returns the family's rules, or none if it does not apply to the object.
func (f Family) For(obj *facts.Object) []Rule {
	if f.Applies != nil && !f.Applies(obj) {
		return nil
	}
	return f.Rules
}

// Run adds a rule's findings on an object to the reporter's, unless the rule is off or does not apply.
// A prediction that panics is skipped.
func (r *Reporter) Run(rule *Rule, obj *facts.Object) {
	if rule.Check == nil || !needed(rule, obj) {
		return
	}
	r.rule, r.obj, r.start, r.suggestions = rule, obj, len(r.findings), 0
	defer func() {
		cause := recover()
		if cause != nil {
			r.InternalError("", "rule %s failed and was skipped: %s", rule.ID, finding.Quote(fmt.Sprint(cause)))
		}
		// Past its limit, a rule's new findings could hide behind those that a stored object has.
		if rule.Policy && (cause != nil || r.Full()) {
			r.start = len(r.findings)
			r.At("", "raygate could not check all of the object against the policy").Fix("make the object smaller or simpler").Unchecked = true
		}
	}()
	if rule.Applies == nil || rule.Applies(obj) {
		rule.Check(obj, r)
		for i := r.start; i < len(r.findings); i++ {
			r.findings[i].holdAgainst(obj.Platform(), rule)
		}
	}
}

// needed passes over the rules that are off. One that knows an error of KubeRay's runs all the same, since its
// findings keep kuberay-validation from reporting what the policy has chosen to ignore.
func needed(rule *Rule, obj *facts.Object) bool {
	severity := rule.Severity
	if set := obj.Policy().Rules; len(set) > 0 {
		severity = cmp.Or(set[rule.ID], severity)
	}
	return severity != finding.Ignore || rule.KubeRayErrors != nil
}
