package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	json "github.com/go-json-experiment/json"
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
	// Workload is nil for an object that could not be read. faults then says why, unless its kind is unknown.
	*workload.Workload
	faults []check.Finding

	subject verdict.Subject
	store   *inventory.Store
	update  bool
	// queueSource says where the queue label came from, and is empty if the user wrote it.
	queueSource mutate.QueueSource
}

func (e Engine) read(req Request, data []byte) *object {
	o := &object{store: e.Store, update: req.Old != nil}
	var err error
	if workload.Known(req.APIVersion, req.Kind) {
		o.Workload, err = workload.Decode(req.APIVersion, req.Kind, data)
	}
	if o.Workload == nil {
		o.subject, o.faults = e.unreadableSubject(req, data), decodeFaults(err)
		return o
	}
	o.Meta.Namespace = cmp.Or(o.Meta.Namespace, req.Namespace, metav1.NamespaceDefault)
	o.subject = verdict.SubjectOf(o.Workload, e.Policy.For(o.Meta.Namespace), req.Now)
	return o
}

// unreadableSubject reads as much of an object's metadata as the verdict needs.
func (e Engine) unreadableSubject(req Request, data []byte) verdict.Subject {
	var object struct {
		Metadata struct {
			Name         string         `json:"name"`
			GenerateName string         `json:"generateName"`
			Namespace    string         `json:"namespace"`
			Annotations  map[string]any `json:"annotations"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(data, &object) // What cannot be read stays empty.
	meta := object.Metadata
	named := policy.Object{Kind: req.Kind, Namespace: cmp.Or(meta.Namespace, req.Namespace, metav1.NamespaceDefault), Name: cmp.Or(meta.Name, meta.GenerateName)}
	ignore, _ := meta.Annotations[IgnoreAnnotation].(string)
	return verdict.Subject{Policy: e.Policy.For(named.Namespace), Object: named, Ignore: ignore, Now: req.Now}
}

// decodeFaults only warns of a value that does not fit KubeRay's types, since types are the API server's to check.
func decodeFaults(err error) []check.Finding {
	fault, ok := errors.AsType[*workload.DecodeError](err)
	if !ok {
		return nil
	}
	f := finding.Finding{
		Rule: check.Unreadable, Severity: finding.Warning, Field: fault.Field,
		Message: fmt.Sprintf("%v, so raygate could not check the object", fault.Err), Fix: "correct the value",
	}
	if fault.Limit {
		f.Rule, f.Severity, f.Fix = check.InputLimit, finding.Error, "make it smaller"
	}
	return check.Raw(f)
}

// mutate makes the mutations in the view, and remembers whether they brought the queue label.
func (o *object) mutate() {
	if o.Workload == nil {
		return
	}
	p := o.subject.Policy
	_, labelled := o.Passed.Labels[kueue.QueueLabel]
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

// afterWebhook prepares an object that has been through the mutating webhook.
func (o *object) afterWebhook() {
	if o.Workload == nil {
		return
	}
	if label := o.Meta.Labels[kueue.QueueLabel]; label != "" && !o.update && o.Service == nil && o.Cron == nil && !clientWroteLabel(o.Meta) {
		if queue, source := mutate.DefaultQueue(o.Meta.Namespace, o.subject.Policy, o.store); queue == label {
			o.queueSource = source
		}
	}
	// The webhook has left these alone. A RayCronJob is judged as its jobs will be, and in audit mode the log is
	// to show what enforcing would deny.
	if o.Cron != nil || !o.update && o.subject.Policy.Mode == policy.Audit {
		o.mutate()
	}
}

// clientWroteLabel relies on the API server recording a client's fields before any webhook adds to them.
func clientWroteLabel(meta *metav1.ObjectMeta) bool {
	return slices.ContainsFunc(meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+kueue.QueueLabel+`"`))
	})
}

// restoreDefaults gives the view of an updated job the defaults that the stored job has and the update leaves out,
// as sending the original manifest again does, and reports whether there were any.
func (o *object) restoreDefaults(stored *object) bool {
	if o.Workload == nil || stored.Workload == nil {
		return false
	}
	restored := len(mutate.Restore(o.Workload, stored.Workload)) > 0
	if job := o.Job; job != nil && stored.Job != nil && !job.ShutdownWritten && stored.Job.ShutdownAfterJobFinishes {
		job.ShutsDown, job.ShutdownAfterJobFinishes, restored = true, true, true
	}
	return restored
}

// check returns the object's raw findings.
func (o *object) check() []check.Finding {
	if o.Workload == nil {
		return o.faults
	}
	return rules.Run(facts.Of(o.Workload, facts.Inputs{
		Policy: o.subject.Policy, State: (*state.Store)(o.store).Snapshot(), QueueSource: o.queueSource, Update: o.update,
	}))
}
