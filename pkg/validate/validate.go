// Package validate holds the rules: a file for each subject, and one list in rules.go.
// A rule is a pure function of its Input.
package validate

import (
	"cmp"
	"fmt"
	"slices"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// Rule describes one rule.
type Rule struct {
	ID string
	// Severity is the default; finding.Ignore means that the rule is off until the policy turns it on.
	Severity finding.Severity
	Summary  string

	// check is nil for the findings that come from reading the input.
	check   func(*check)
	applies func(*check) bool
}

// Rules returns the built-in rules, grouped by subject.
func Rules() []Rule { return slices.Clone(rules) }

// Input is all that rules may see.
type Input struct {
	*workload.Workload
	// Policy is the one for the object's namespace.
	Policy *policy.Policy
	Store  *inventory.Store
	// Injected says where the queue label came from, and is empty if the user wrote it.
	Injected mutate.QueueSource
	// Update says that the object exists already.
	Update bool
	// Stored marks the old version in an update. It is searched for all that it has, not for what to report,
	// so a finding is not held back because another one covers it.
	Stored bool
}

// Run returns the findings of every rule that is on, with the policy's severities.
func Run(in Input) []finding.Finding {
	c := newCheck(in)
	for i := range rules {
		c.run(&rules[i])
	}
	c.runCustomRules()
	return slices.DeleteFunc(c.findings, func(f finding.Finding) bool { return f.Severity == finding.Ignore })
}

// check is one run of the rules over one object.
type check struct {
	Input
	facts
	rule     *Rule
	findings []finding.Finding
	// ruleStart is the index of the running rule's first finding.
	ruleStart int
	refused   bool
}

func (c *check) run(rule *Rule) {
	// An error rule that the policy turns off still runs, so that the backstop knows not to report its fault instead.
	if rule.check == nil || rule.Severity != finding.Error && c.severity(rule.ID, rule.Severity) == finding.Ignore {
		return
	}
	defer func() {
		if r := recover(); r != nil {
			c.internalError("", "rule %s failed and was skipped: %s", rule.ID, finding.Quote(fmt.Sprint(r)))
		}
	}()
	if c.rule, c.ruleStart = rule, len(c.findings); rule.applies(c) {
		rule.check(c)
	}
}

func (c *check) severity(rule string, byDefault finding.Severity) finding.Severity {
	return cmp.Or(c.Policy.Rules[rule], byDefault)
}

// maxFindings bounds what one rule says of one object.
const maxFindings = 5000

// report adds a finding of the running rule. The message is one line: the value and its consequence.
// Pass every value that the user wrote through q.
func (c *check) report(field finding.Path, format string, args ...any) note {
	if len(c.findings)-c.ruleStart >= maxFindings {
		return note{&finding.Finding{}, c}
	}
	c.findings = append(c.findings, finding.Finding{
		Rule: c.rule.ID, Severity: c.severity(c.rule.ID, c.rule.Severity), Field: field, Message: fmt.Sprintf(format, args...),
	})
	return note{&c.findings[len(c.findings)-1], c}
}

// refuse reports a fault that KubeRay's own validation refuses too, which keeps the backstop from repeating it.
func (c *check) refuse(field finding.Path, format string, args ...any) note {
	c.refused = true
	return c.report(field, format, args...)
}

func (c *check) internalError(field finding.Path, format string, args ...any) {
	c.findings = append(c.findings, finding.Finding{
		Rule: InternalError, Severity: c.severity(InternalError, finding.Warning), Field: field, Message: fmt.Sprintf(format, args...),
		Fix: "tell the team that runs raygate; the other rules still applied",
	})
}

// note completes the finding that was just reported.
type note struct {
	*finding.Finding
	check *check
}

func (n note) fix(format string, args ...any) note {
	n.Fix = fmt.Sprintf(format, args...)
	return n
}

// doubtIf makes the finding a warning where failure is not certain, unless the policy sets the rule's severity.
func (n note) doubtIf(doubt bool) note {
	if doubt {
		n.Severity = n.check.severity(n.Rule, finding.Warning)
	}
	return n
}

// repair lets `--fix` set the finding's field to this string.
func (n note) repair(value string) note {
	n.Edit = &finding.Edit{Field: n.Field, Value: value}
	return n
}

// measured marks a finding as staying the same through an update, unless its amount grows.
func (n note) measured(identity string, amount float64) note {
	n.Identity, n.Amount = identity, amount
	return n
}

// q quotes a user's value for a message.
func q[T ~string](value T) string { return finding.Quote(string(value)) }
