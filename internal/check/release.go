package check

import (
	"fmt"
	"strings"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// With runs a check whose findings all hold only on a release that has a capability.
func (r *Reporter) With(c *platform.Capability, check func()) {
	start := len(r.findings)
	check()
	for i := start; i < len(r.findings); i++ {
		r.findings[i].With(c)
	}
}

// holdAgainst applies the target releases to a finding of a rule.
func (f *Finding) holdAgainst(on *platform.Platform, rule *Rule) {
	if f.Capability == nil {
		f.Capability = rule.With
	}
	changeable := on.KubeRay
	switch {
	case f.Capability != nil:
		changeable = *on.Target(f.Capability.Product)
	case strings.HasPrefix(rule.ID, "kueue-"):
		changeable = on.Kueue
	case rule.KubeRayErrors == nil:
		return
	}
	switch c := f.Capability; {
	case c != nil && on.Has(c) == f.lacking:
		f.Waived = true
	case rule.Policy:
	case changeable.Unknown():
		f.Severity = finding.Warning
		f.Message += changeable.Caveat()
	case c == nil:
	case f.lacking:
		f.WarnIf(changeable.OrNewer).Message += fmt.Sprintf(" (%s; this holds before %s)", changeable.Name(), c.Since())
	default:
		f.Message += fmt.Sprintf(" (%s; this holds from %s on)", changeable.Name(), c.Since())
	}
}
