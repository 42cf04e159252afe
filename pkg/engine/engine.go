// Package engine is what every front end calls. It takes an object one way: it reads it, mutates it, runs the
// rules, and hands their findings to the verdict stage.
package engine

import (
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
)

// ParsePolicy reads a policy file. The error has one line for each fault, each with its line number.
func ParsePolicy(data []byte) (*policy.Policy, error) {
	var ids []string
	for _, rule := range rules.All {
		ids = append(ids, rule.ID)
	}
	return policy.Parse(data, ids)
}

// Engine judges objects by one policy. Both fields must be set. It is safe for concurrent use.
type Engine struct {
	Policy *policy.Policy
	Store  *inventory.Store
}

// Request is one object to judge. One for which workload.Known is false passes untouched.
type Request struct {
	APIVersion, Kind string
	// Namespace stands in for the object's, if that is empty. After it comes "default".
	Namespace string
	// Object is JSON. Old is the stored object on UPDATE, and nil otherwise.
	Object, Old []byte
	// User is who made the request, and is empty offline.
	User string
	// UserUID, Groups and Extra are the rest of the request's userInfo, for custom rules.
	UserUID string
	Groups  []string
	Extra   map[string]authenticationv1.ExtraValue
	// Now decides which exceptions and overrides have expired.
	Now time.Time
	// Predictions are skipped once Context has ended or Deadline has passed, if they are set. The policy is always checked.
	Context  context.Context
	Deadline time.Time
}

// Mutate is the mutating webhook. A new object gets its defaults; an update only keeps its submitter.
// Nothing is changed in audit mode, nor in an object that cannot be read, which Validate reports.
func (e Engine) Mutate(req Request) []mutate.Change {
	e = e.frozen()
	o := e.read(req, req.Object)
	if o.fault != nil || o.Workload == nil || o.Cron != nil || o.subject.Policy.Mode == policy.Audit {
		return nil
	}
	if req.Old == nil {
		return mutate.Apply(o.Workload, o.subject.Policy, e.Store)
	}
	if template, _ := o.Job.Submitter(); template != nil && o.subject.Policy.Defaults.Submitter {
		if old := e.read(req, req.Old); old.Workload != nil {
			return mutate.Restore(o.Workload, old.Workload)
		}
	}
	return nil
}

// Validate is the validating webhook.
func (e Engine) Validate(req Request) Verdict {
	e = e.frozen()
	o, from := e.read(req, req.Object), e.requester(req)
	switch {
	case o.Workload == nil && o.fault == nil:
		return o.verdict(nil)
	case req.Old != nil && from != user:
		// Controllers can always resume, evict, scale and finalize. They write nothing that a user did not.
		return o.verdict(nil)
	case req.Old != nil:
		return o.verdict(withAccountHint(e.validateUpdate(req, o), o, req.User))
	case from == operator && o.Workload != nil && o.ChildCluster():
		return o.verdict(nil)
	case from == operator && o.Workload != nil && o.scheduled():
		return o.validateScheduled()
	}
	o.ownerByUser = from == user
	o.afterWebhook()
	raw, _ := o.check()
	return o.verdict(withAccountHint(o.subject.Decide(raw), o, req.User))
}

// Offline holds what Check needs beyond the request.
type Offline struct {
	// NoMutate judges the object as a cluster without the webhook would get it.
	NoMutate bool
	// Schema holds the findings of the CRD schema check. Other findings at or below their fields are dropped.
	Schema []finding.Finding
}

// Check does to a new object what the two webhooks do in turn.
func (e Engine) Check(req Request, offline Offline) Verdict {
	e = e.frozen()
	v, undecided := e.checkOffline(req, offline)
	without := v
	for _, override := range undecided {
		otherwise, _ := Engine{Policy: e.Policy.Assuming(override), Store: e.Store}.checkOffline(req, offline)
		v.Findings = withDoubt(v.Findings, override, without, otherwise)
	}
	return v
}

// checkOffline also returns the overrides that were left out because the namespace's labels are not known.
func (e Engine) checkOffline(req Request, offline Offline) (Verdict, []*policy.Override) {
	o := e.read(req, req.Object)
	// A manifest that no API server has stored is a user's work.
	o.ownerByUser = o.Workload != nil && o.Meta.UID == ""
	needsMutations := false
	if !offline.NoMutate {
		needsMutations = o.needsMutations()
		o.mutate()
	}
	raw, _ := o.check()
	v := o.verdict(o.subject.Decide(append(check.Raw(offline.Schema...), raw...)))
	v.RayUnknown, v.NeedsMutations = o.rayUnknown, needsMutations
	return v, o.undecided
}

// policyFor returns the policy in force in a namespace.
func (e Engine) policyFor(namespace string, now time.Time) *policy.Policy {
	return (*state.Store)(e.Store).Snapshot().PolicyFor(e.Policy, namespace, now)
}

// frozen returns an engine that sees the cluster as it is now, for the length of one request.
func (e Engine) frozen() Engine {
	e.Store = (*inventory.Store)((*state.Store)(e.Store).Frozen())
	return e
}
