package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/verdict"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// object is one version of an object on its way through the engine.
type object struct {
	// Workload is nil for an unknown kind, and for an object of which nothing could be read. Where only some
	// values could not be read, it has the others.
	*workload.Workload
	fault *workload.DecodeError

	ctx      context.Context
	deadline time.Time
	subject  verdict.Subject
	store    *inventory.Store
	user     authenticationv1.UserInfo
	// undecided holds the overrides that the subject's policy lacks only because the namespace is not in view.
	undecided []*policy.Override
	// excepted collects what exceptions have lifted.
	excepted []verdict.Excepted
	// stored marks the old version in an update.
	update, stored bool
	ownerByUser    bool
	// queueSource says where the queue label came from, and is empty if the user wrote it.
	queueSource mutate.QueueSource
	// rayUnknown is set by check.
	rayUnknown bool
}

func (e Engine) read(req Request, data []byte) *object {
	o := &object{ctx: req.Context, deadline: req.Deadline, store: e.Store, update: req.Old != nil}
	o.user = authenticationv1.UserInfo{Username: req.User, UID: req.UserUID, Groups: req.Groups, Extra: req.Extra}
	if workload.Known(req.APIVersion, req.Kind) {
		var err error
		if o.Workload, err = workload.Decode(req.APIVersion, req.Kind, data); errors.As(err, &o.fault) {
			o.Workload = o.fault.Partial
		}
	}
	if o.Workload == nil {
		o.subject = e.unreadableSubject(req, data)
		return o
	}
	o.Meta.Namespace = cmp.Or(o.Meta.Namespace, req.Namespace, metav1.NamespaceDefault)
	o.subject = verdict.SubjectOf(o.Workload, e.policyFor(o.Meta.Namespace, req.Now), req.Now)
	o.subject.Excepted = &o.excepted
	o.undecided = (*state.Store)(e.Store).Snapshot().Undecided(e.Policy, o.Meta.Namespace, req.Now)
	return o
}

// unreadableSubject reads as much of an object's metadata as the verdict needs.
func (e Engine) unreadableSubject(req Request, data []byte) verdict.Subject {
	var object struct {
		Metadata struct {
			Name         string `json:"name"`
			GenerateName string `json:"generateName"`
			Namespace    string `json:"namespace"`
			Annotations  struct {
				Ignore string `json:"raygate.io/ignore"`
			} `json:"annotations"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(data, &object, jsontext.AllowDuplicateNames(true)) // What cannot be read stays empty.
	meta := object.Metadata
	named := policy.Object{Kind: req.Kind, Namespace: cmp.Or(meta.Namespace, req.Namespace, metav1.NamespaceDefault), Name: cmp.Or(meta.Name, meta.GenerateName)}
	return verdict.Subject{Policy: e.policyFor(named.Namespace, req.Now), Object: named, Ignore: meta.Annotations.Ignore, Now: req.Now}
}

// decodeFindings denies what cannot be read, since no rule can vouch for it.
func decodeFindings(fault *workload.DecodeError) []check.Finding {
	if fault == nil {
		return nil
	}
	f := check.Finding{Policy: true, Finding: finding.Finding{
		Rule: check.Unreadable, Severity: finding.Error, Field: fault.Field,
		Message: fmt.Sprintf("%v, so neither KubeRay nor raygate can read the object", fault.Err),
		Fix:     "correct the value; numbers must fit in 32 bits, and a quantity's exponent must be whole",
	}}
	if fault.Limit {
		// KubeRay can read this one, and would run what raygate has not seen.
		f.Rule, f.Unchecked = check.InputLimit, true
		f.Message, f.Finding.Fix = fmt.Sprintf("%v, so raygate could not check the object", fault.Err), "make it smaller"
	}
	return []check.Finding{f}
}

// mutate makes the mutations in the view, and remembers whether they brought the queue label.
func (o *object) mutate() {
	if o.Workload == nil {
		return
	}
	p := o.subject.Policy
	labelled := o.Passed.Labels[kueue.QueueLabel] != ""
	changes := mutate.Apply(o.Workload, p, o.store)
	if !labelled && o.Passed.Labels[kueue.QueueLabel] != "" {
		_, o.queueSource = mutate.DefaultQueue(o.Meta.Namespace, p, o.store)
	}
	if len(p.Custom) > 0 && len(changes) > 0 {
		// Custom rules read the JSON, not only the view.
		if patched, err := Patched(o.JSON, changes); err == nil {
			o.JSON = patched
		}
	}
}

// needsMutations reports whether a job, as it is written, has one of the errors that the mutations usually mend.
func (o *object) needsMutations() bool {
	if o.Workload == nil || o.fault != nil || o.Job == nil || o.Job.ShutdownAfterJobFinishes || o.subject.Policy.Mode != policy.Enforce {
		return false
	}
	subject := o.subject
	subject.Excepted = nil
	return slices.ContainsFunc(subject.Decide(rules.RunDefaulted(o.facts())), verdict.IsError)
}

// afterWebhook prepares an object that has been through the mutating webhook.
func (o *object) afterWebhook() {
	if o.Workload == nil {
		return
	}
	if label := o.Meta.Labels[kueue.QueueLabel]; label != "" && !o.update && (o.Service == nil || o.subject.Policy.Kueue.QueueServices) && o.Cron == nil && !clientWroteLabel(o.Meta) {
		if queue, source := mutate.DefaultQueue(o.Meta.Namespace, o.subject.Policy, o.store); queue == label {
			o.queueSource = source
		}
	}
	// The webhook has left these alone. A RayCronJob is judged as its jobs will be, in audit mode the log is to show
	// what enforcing would deny, and an unreadable object is not to be blamed for what it would have been given.
	if o.Cron != nil || !o.update && (o.subject.Policy.Mode == policy.Audit || o.fault != nil) {
		o.mutate()
	}
}

// clientWroteLabel relies on the API server recording a client's fields before any webhook adds to them.
func clientWroteLabel(meta *metav1.ObjectMeta) bool {
	return slices.ContainsFunc(meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+kueue.QueueLabel+`"`))
	})
}

// check returns the object's raw findings, and whether all predictions were made.
func (o *object) check() ([]check.Finding, bool) {
	switch {
	case o.Workload == nil:
		// A stored object of which nothing is known excuses nothing.
		return decodeFindings(o.fault), true
	case o.fault != nil && !o.stored:
		// Predictions would trip over the values that are missing.
		return append(decodeFindings(o.fault), rules.RunPolicy(o.facts())...), false
	}
	obj := o.facts()
	raw, complete := rules.Run(obj, o.late)
	o.rayUnknown = obj.RayUnknown()
	return append(raw, decodeFindings(o.fault)...), complete
}

func (o *object) late() bool {
	return o.ctx != nil && o.ctx.Err() != nil || !o.deadline.IsZero() && time.Until(o.deadline) <= 0
}

func (o *object) facts() *facts.Object {
	return facts.Of(o.Workload, facts.Inputs{
		Policy: o.subject.Policy, State: (*state.Store)(o.store).Snapshot(), QueueSource: o.queueSource, Update: o.update, OwnerByUser: o.ownerByUser,
		User: o.user, Undecided: o.undecided,
	})
}
