// Package validate lists raygate's rules, and runs them on one object. Package engine adds the mutations,
// exceptions and the comparison of an update.
package validate

import (
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// The ids of findings that the engine reports itself.
const (
	InternalError = check.InternalError
	InputLimit    = check.InputLimit
	Unreadable    = check.Unreadable
)

// The ids of the findings that the API server's own checks give.
const (
	UnknownKind     = check.UnknownKind
	UnknownField    = check.UnknownField
	DuplicateField  = check.DuplicateField
	MissingField    = check.MissingField
	WrongType       = check.WrongType
	InvalidValue    = check.InvalidValue
	DuplicateItem   = check.DuplicateItem
	BrokenCRDRule   = check.BrokenCRDRule
	InvalidMetadata = check.InvalidMetadata
)

// Rule describes one rule.
type Rule struct {
	ID string
	// Severity is the default; finding.Ignore means that the rule is off until the policy turns it on.
	Severity finding.Severity
	Summary  string
}

// Rules returns the built-in rules, grouped by subject.
func Rules() []Rule {
	described := make([]Rule, len(rules.All))
	for i, rule := range rules.All {
		described[i] = Rule{rule.ID, rule.Severity, rule.Summary}
	}
	return described
}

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
	raw, _ := rules.Run(facts.Of(in.Workload, facts.Inputs{
		Policy: in.Policy, State: (*state.Store)(in.Store).Snapshot(), QueueSource: in.Injected, Update: in.Update,
	}), func() bool { return false })
	if in.Stored {
		return verdict.Latent(raw, in.Policy)
	}
	return verdict.Severities(raw, in.Policy)
}
