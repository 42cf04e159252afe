package check

import (
	"fmt"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

// Finding is a raw finding: what a rule, the schema check or a reader saw, before the policy is applied.
type Finding struct {
	finding.Finding
	// KubeRayErrors is that of the finding's rule.
	KubeRayErrors []string
	// KubeRayError is the error of KubeRay's own validation that the finding passes on, if any.
	KubeRayError string
	// SupersededBy names a rule that says the same better. Where that rule reports, this finding is dropped.
	SupersededBy string
	// Dormant marks an error in a part that has no pods. It is reported as a warning, but it counts as an error
	// that a stored object already had, so that scaling the part up is not a new fault.
	Dormant bool
	// Unchecked says that the finding stands for what could not be checked. So a stored object that has it too
	// excuses nothing: only an update that winds the object down passes.
	Unchecked bool
	// Policy is that of the finding's rule.
	Policy bool
	// Limit names the limit of the policy that Amount is above, and that an exception may raise.
	Limit policy.LimitKey
	// Waived marks a fault that the target release does not have. It is never shown, but it keeps KubeRay's own
	// validation from reporting the same.
	Waived bool
	// Capability, if set, is what the finding depends on. It holds only on a release that has it, or with lacking
	// set only on one that has not.
	Capability *platform.Capability
	lacking    bool
}

// Raw turns the findings of a reader or of the schema check into raw findings.
func Raw(findings ...finding.Finding) []Finding {
	raw := make([]Finding, len(findings))
	for i, f := range findings {
		raw[i].Finding = f
	}
	return raw
}

// Fix says what to do about the finding.
func (f *Finding) Fix(format string, args ...any) *Finding {
	f.Finding.Fix = fmt.Sprintf(format, args...)
	return f
}

// WarnIf makes the finding a warning where failure is likely but not certain.
func (f *Finding) WarnIf(uncertain bool) *Finding {
	if uncertain {
		f.Severity = finding.Warning
	}
	return f
}

// DenyIf makes a warning an error where the policy asks for that.
func (f *Finding) DenyIf(required bool) *Finding {
	if required {
		f.Severity = finding.Error
	}
	return f
}

// With says that the finding holds only on a release that has a capability. Nil holds on all.
func (f *Finding) With(c *platform.Capability) *Finding {
	f.Capability, f.lacking = c, false
	return f
}

// Without says that the finding holds only on a release that lacks a capability.
func (f *Finding) Without(c *platform.Capability) *Finding {
	f.Capability, f.lacking = c, true
	return f
}

// Repair lets `--fix` set the finding's field to this string.
func (f *Finding) Repair(value string) *Finding {
	f.Edit = &finding.Edit{Field: f.Field, Value: value}
	return f
}

// WithAmount is for a message that holds a figure. Through an update the finding stays the same one, named
// by identity, unless the amount grows.
func (f *Finding) WithAmount(identity string, amount float64) *Finding {
	f.Identity, f.Amount = identity, amount
	return f
}
