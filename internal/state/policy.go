package state

import (
	"time"

	"raygate.io/raygate/pkg/policy"
)

// PolicyFor returns the policy in force in a namespace, by its labels if it is in view.
func (s *Snapshot) PolicyFor(p *policy.Policy, namespace string, now time.Time) *policy.Policy {
	if len(p.Overrides) == 0 {
		return p
	}
	if known, _ := Namespaces.Get(s, "", namespace); known != nil {
		return p.In(namespace, known.Labels, now)
	}
	return p.In(namespace, nil, now)
}

// Undecided returns the overrides that PolicyFor leaves out only because the namespace is not in view.
func (s *Snapshot) Undecided(p *policy.Policy, namespace string, now time.Time) []*policy.Override {
	open := p.ByLabels(namespace, now)
	if len(open) > 0 {
		if known, _ := Namespaces.Get(s, "", namespace); known != nil {
			return nil
		}
	}
	return open
}
