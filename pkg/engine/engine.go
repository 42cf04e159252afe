// Package engine is what both front ends call: it mutates, validates, compares an update with the stored
// object, and applies the policy's modes and exceptions.
package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	json "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
	"raygate.io/raygate/pkg/workload"
)

// ParsePolicy reads a policy file. The error has one line for each fault, each with its line number.
func ParsePolicy(data []byte) (*policy.Policy, error) {
	var ids []string
	for _, rule := range validate.Rules() {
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
	// Now decides which exceptions have expired.
	Now time.Time
}

// Mutate is the mutating webhook. A new object gets its defaults; an update only keeps its submitter.
// Nothing is changed in audit mode, nor in an object that cannot be read, which Validate reports.
func (e Engine) Mutate(req Request) []mutate.Change {
	w, err := decode(req, req.Object)
	if err != nil || w.Cron != nil {
		return nil
	}
	p := e.Policy.For(w.Meta.Namespace)
	if p.Mode == policy.Audit {
		return nil
	}
	if req.Old == nil {
		return mutate.Apply(w, p, e.Store)
	}
	if template, _ := w.Job.Submitter(); template != nil && p.Defaults.Submitter {
		if old, err := decode(req, req.Old); err == nil {
			return mutate.Restore(w, old)
		}
	}
	return nil
}

// Validate is the validating webhook.
func (e Engine) Validate(req Request) Verdict {
	w, err := decode(req, req.Object)
	if err != nil {
		return e.unreadable(req, err)
	}
	verdict := e.newVerdict(w)
	if req.Old != nil && w.Meta.DeletionTimestamp != nil || e.fromOperator(req, w) {
		return verdict
	}
	in := e.admitted(w, req.Old != nil)
	if verdict.Mode == policy.Audit && req.Old == nil && w.Cron == nil {
		// The log is to show what enforcing would deny, and enforcing would mutate first.
		e.apply(&in)
	}
	verdict.Findings = judge(in, req.Now, nil)
	if req.Old != nil && slices.ContainsFunc(verdict.Findings, isError) {
		e.excuseOldErrors(req, in, verdict.Findings)
	}
	return verdict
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
	w, err := decode(req, req.Object)
	if err != nil {
		verdict := e.unreadable(req, err)
		verdict.Findings = withSchema(offline.Schema, verdict.Findings, e.Policy.For(verdict.Namespace))
		return verdict
	}
	verdict := e.newVerdict(w)
	in := validate.Input{Workload: w, Policy: e.Policy.For(w.Meta.Namespace), Store: e.Store}
	if !offline.NoMutate {
		e.apply(&in)
	}
	verdict.Findings = judge(in, req.Now, offline.Schema)
	return verdict
}

// MarshalPatch returns the changes as a JSON Patch.
func MarshalPatch(changes []mutate.Change) ([]byte, error) {
	// Kubernetes' types rely on the old meaning of omitempty.
	return json.Marshal(mutate.Patch(changes), jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true))
}

// Patched returns the object, as JSON, with the changes made.
func Patched(object []byte, changes []mutate.Change) ([]byte, error) {
	data, err := MarshalPatch(changes)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(data)
	if err != nil {
		return nil, err
	}
	options := jsonpatch.NewApplyOptions()
	options.EscapeHTML = false
	return patch.ApplyWithOptions(object, options)
}

var errUnknownKind = errors.New("not a kind and version that raygate knows")

func decode(req Request, data []byte) (*workload.Workload, error) {
	if !workload.Known(req.APIVersion, req.Kind) {
		return nil, errUnknownKind
	}
	w, err := workload.Decode(req.APIVersion, req.Kind, data)
	if err == nil {
		w.Meta.Namespace = cmp.Or(w.Meta.Namespace, req.Namespace, metav1.NamespaceDefault)
	}
	return w, err
}

// apply mutates the view, and notes whether that brought the queue label.
func (e Engine) apply(in *validate.Input) {
	_, labelled := in.Passed.Labels[kueue.QueueLabel]
	changes := mutate.Apply(in.Workload, in.Policy, e.Store)
	if !labelled && in.Passed.Labels[kueue.QueueLabel] != "" {
		_, in.Injected = mutate.DefaultQueue(in.Meta.Namespace, in.Policy, e.Store)
	}
	if len(in.Policy.Custom) > 0 && len(changes) > 0 {
		// Custom rules read the JSON, not only the view.
		if patched, err := Patched(in.JSON, changes); err == nil {
			in.JSON = patched
		}
	}
}

// admitted prepares an object that has been through the mutating webhook.
func (e Engine) admitted(w *workload.Workload, update bool) validate.Input {
	in := validate.Input{Workload: w, Policy: e.Policy.For(w.Meta.Namespace), Store: e.Store, Update: update}
	if w.Cron != nil {
		e.apply(&in)
	} else if label := w.Meta.Labels[kueue.QueueLabel]; label != "" && !update && w.Service == nil && !clientWroteLabel(w.Meta) {
		if queue, source := mutate.DefaultQueue(w.Meta.Namespace, in.Policy, e.Store); queue == label {
			in.Injected = source
		}
	}
	return in
}

// clientWroteLabel relies on the API server recording a client's fields before any webhook adds to them.
func clientWroteLabel(meta *metav1.ObjectMeta) bool {
	return slices.ContainsFunc(meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+kueue.QueueLabel+`"`))
	})
}

// fromOperator reports whether KubeRay is writing the child of a parent that was judged already.
func (e Engine) fromOperator(req Request, w *workload.Workload) bool {
	child := w.ChildCluster() || w.Kind == workload.RayJob && w.Controller() == workload.RayCronJob
	return child && slices.Contains(e.Policy.KubeRay.OperatorAccounts, req.User)
}

// unreadable admits an object that does not fit KubeRay's types, since types are the API server's to check.
// One past a limit is denied, unless the stored object is no better.
func (e Engine) unreadable(req Request, err error) Verdict {
	var object struct {
		Metadata struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(req.Object, &object) // The names are only for the report.
	namespace := cmp.Or(object.Metadata.Namespace, req.Namespace, metav1.NamespaceDefault)
	p := e.Policy.For(namespace)
	verdict := Verdict{Namespace: namespace, Name: object.Metadata.Name, Mode: p.Mode}
	fault, ok := errors.AsType[*workload.DecodeError](err)
	if !ok {
		return verdict
	}
	f := finding.Finding{
		Rule: validate.Unreadable, Severity: finding.Warning, Field: fault.Field,
		Message: fmt.Sprintf("%v, so raygate could not check the object", fault.Err), Fix: "correct the value",
	}
	if fault.Limit {
		f.Rule, f.Severity, f.Fix = validate.InputLimit, finding.Error, "make it smaller"
	}
	f.Severity = cmp.Or(p.Rules[f.Rule], f.Severity)
	if _, oldErr := decode(req, req.Old); req.Old != nil && oldErr != nil && isError(f) {
		f.Severity = finding.Warning
	}
	if f.Severity != finding.Ignore {
		verdict.Findings = []finding.Finding{f}
	}
	return verdict
}
