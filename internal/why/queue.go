package why

import (
	"cmp"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

func (w *kueueWorkload) is(condition string) bool {
	return meta.IsStatusConditionTrue(w.Status.Conditions, condition)
}

func (w *kueueWorkload) admitted() bool { return w.is(kueueapi.WorkloadAdmitted) }

// condition returns the zero condition if the Workload has none of that type.
func (w *kueueWorkload) condition(kind string) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(w.Status.Conditions, kind), &metav1.Condition{})
}

func conditionText(c *metav1.Condition) string {
	text := fmt.Sprintf("%s is %s (%s)", c.Type, c.Status, c.Reason)
	if c.Message != "" {
		text += ": " + c.Message
	}
	return text
}

// liveWorkloads returns the Workloads that have not finished. Kueue queues a RayCluster's parent in its place.
func (q *inquiry) liveWorkloads() (live []*kueueWorkload) {
	key := q.object.key()
	if q.object.Kind == workload.RayCluster && q.workloads[key] == nil && q.object.controller().UID != "" {
		key = q.object.ownerKey()
	}
	for _, w := range q.workloads[key] {
		if !w.is(kueueapi.WorkloadFinished) {
			live = append(live, w)
		}
	}
	return live
}

// workload returns the newest of them, or nil. An elastic object has two while it grows.
func (q *inquiry) workload() (newest *kueueWorkload) {
	for _, w := range q.liveWorkloads() {
		if newest == nil || w.Meta.Created.After(newest.Meta.Created) || w.Meta.Created.Equal(newest.Meta.Created) && !w.admitted() {
			newest = w
		}
	}
	return newest
}

func (q *inquiry) queueField() finding.Path { return q.spec.LabelPath(kueue.QueueLabel) }

// queue returns why Kueue keeps the object suspended. It is nil if the object is not suspended, or not by Kueue.
func (q *inquiry) queue(held bool) *Diagnosis {
	w := q.workload()
	switch {
	case w == nil && held && q.spec.Passed.Labels[kueue.QueueLabel] != "":
		return q.withoutWorkload()
	case w == nil:
		return nil
	case held && !w.admitted():
		return q.pending(w)
	}
	q.follow("Workload", w.Meta.Name, map[bool]string{true: "admitted", false: "pending"}[w.admitted()])
	switch {
	case !held:
		return nil
	case w.is(kueueapi.WorkloadEvicted):
		return diagnose(Waiting, workloadEvicted, "Kueue has evicted it, and queues it again once its pods are gone").
			saw(w.String(), conditionText(w.condition(kueueapi.WorkloadEvicted)))
	}
	since := w.condition(kueueapi.WorkloadAdmitted).LastTransitionTime.Time
	return diagnose(q.patience(since, controllerPatience, Unknown), starting, "Kueue admitted it %s ago, and has not resumed it", q.age(since)).
		fix("if this lasts, read Kueue's log")
}

// withoutWorkload is the diagnosis for a suspended object with a queue label, of which no Workload is in view.
func (q *inquiry) withoutWorkload() *Diagnosis {
	o := q.object
	if !q.cluster().Kueue().Installed {
		return diagnose(Blocked, notQueued, "it waits for Kueue, which is not installed").at(q.queueField()).fix("install Kueue, or remove the queue label and resume the object")
	}
	f := cmp.Or(q.finding("", "kueue-too-many-podsets", "kueue-unmanaged", "kueue-group-name", "kueue-selector-"), q.finding("metadata", "missing-class"))
	if f != nil {
		return diagnose(Blocked, notQueued, "Kueue makes no Workload of it, so it is in no queue").because(f)
	}
	if d := cmp.Or(q.queueFault("", ""), q.neverByRule()); d != nil {
		return d
	} else if q.hidden[workloadsResource] {
		return cannotSee(workloadsResource)
	}
	return diagnose(q.patience(o.Created, controllerPatience, Unknown), notQueued, "Kueue has made no Workload of it in %s", q.age(o.Created)).
		at(q.queueField()).sawEvent(q.lastEvent(&o.metadata, "")).
		fix("if this lasts, check that Kueue runs and manages %ss in this namespace, and read its log", o.Kind)
}

// pending is the diagnosis for a Workload that is not admitted.
func (q *inquiry) pending(w *kueueWorkload) *Diagnosis {
	q.follow("Workload", w.Meta.Name, "pending")
	q.follow("LocalQueue", w.Spec.QueueName, "")
	if name := q.clusterQueueName(w); name != "" {
		q.follow("ClusterQueue", name, "")
	}
	d := q.notAdmitted(w)
	if w.is(kueueapi.WorkloadEvicted) {
		d.saw(w.String(), conditionText(w.condition(kueueapi.WorkloadEvicted)))
	}
	return d
}

func (q *inquiry) notAdmitted(w *kueueWorkload) *Diagnosis {
	switch requeueAt := w.Status.RequeueState.RequeueAt; {
	case !ptr.Deref(w.Spec.Active, true):
		return diagnose(Blocked, workloadDeactivated, "its Workload is deactivated, so Kueue passes over it").saw(w.String(), "spec.active is false").
			fix(`create the object again, or run: kubectl patch workload -n %s %s --type merge -p '{"spec":{"active":true}}'`, w.Meta.Namespace, w.Meta.Name)
	case w.is(kueueapi.WorkloadQuotaReserved):
		return awaitingChecks(w)
	case requeueAt.After(q.Now):
		return diagnose(Waiting, workloadEvicted, "Kueue has evicted it, and queues it again in %s", age(requeueAt, q.Now)).
			fix("remove the reason for the eviction, or it will happen again")
	}
	message := w.condition(kueueapi.WorkloadQuotaReserved).Message
	if d := cmp.Or(q.queueFault(w.String(), message), q.quota(w, message)); d != nil {
		return d
	}
	if message == "" {
		return diagnose(Waiting, queuePending, "Kueue has not tried to admit it yet, as happens behind other Workloads").at(q.queueField()).
			fix("wait for its turn; if nothing else is pending in the queue, check that Kueue runs")
	}
	return diagnose(Unknown, queuePending, "Kueue does not admit it").at(q.queueField()).saw(w.String(), message)
}

func awaitingChecks(w *kueueWorkload) *Diagnosis {
	d := diagnose(Waiting, admissionCheck, "it has its quota, and waits for Kueue to admit it").fix("wait, or ask the owners of the queue's admission checks")
	for _, c := range w.Status.AdmissionChecks {
		if c.State != string(kueueapi.CheckStateReady) {
			if len(d.Evidence) == 0 {
				d.Summary = fmt.Sprintf("it has its quota, and waits for admission check %q", c.Name)
			}
			d.saw(w.String(), conditionText(&metav1.Condition{Type: c.Name, Status: "not ready", Reason: c.State, Message: c.Message}))
		}
	}
	return d
}

// clusterQueueName is empty if the LocalQueue is not in view.
func (q *inquiry) clusterQueueName(w *kueueWorkload) string {
	if local, _ := state.LocalQueues.Get(q.cluster(), w.Meta.Namespace, w.Spec.QueueName); local != nil {
		return local.ClusterQueue
	}
	return ""
}

// queueFaults holds the ways in which a queue admits nothing: what Kueue says, and the rule that sees the same.
var queueFaults = []struct {
	cause              Cause
	said               *regexp.Regexp
	rule, summary, fix string
}{
	{queueMissing, regexp.MustCompile(`Queue \S+ (doesn't exist|not found|is terminating or missing)`), "kueue-queue-missing",
		"its queue does not exist", "name one of the namespace's LocalQueues, or have the queue created"},
	{queueStopped, regexp.MustCompile(`Queue \S+ is stopped|LocalQueue \S+ is inactive`), "kueue-queue-stopped",
		"its queue is stopped", "use another queue, or have its stopPolicy set to None"},
	{queueInactive, regexp.MustCompile(`ClusterQueue \S+ is inactive`), "kueue-flavor-missing",
		"its ClusterQueue is inactive", "use another queue, or ask the queue's owners; the ClusterQueue's Active condition gives the reason"},
	{queueNotSelecting, regexp.MustCompile(`namespace doesn't match ClusterQueue selector`), "kueue-namespace-not-selected",
		"its ClusterQueue does not select the namespace", "use another queue, or have the namespace labelled to match the namespaceSelector"},
	{podRefused, regexp.MustCompile(`didn't satisfy LimitRange constraints`), "",
		"Kueue does not admit pods that a LimitRange would refuse", "set resources within the range"},
	{podRefused, regexp.MustCompile(`resources validation failed`), "",
		"Kueue does not admit pods whose requests are above their limits", "lower the requests, or raise the limits"},
}

// queueFault returns nil if neither Kueue's message nor a rule shows one of the queueFaults.
func (q *inquiry) queueFault(source, message string) *Diagnosis {
	for _, known := range queueFaults {
		if f := q.findingNamed(known.rule); f != nil || known.said.MatchString(message) {
			d := diagnose(Blocked, known.cause, "%s", known.summary).at(q.queueField()).fix("%s", known.fix).saw(source, message)
			if known.cause == podRefused {
				return d.at(q.spec.Cluster.Path).because(q.finding("", "namespace-limit-range", "pod-request-above-limit"))
			}
			return d.because(f)
		}
	}
	return nil
}
