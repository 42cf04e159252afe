package why

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/state"
)

// scalerReasons are those of the events in which Cluster Autoscaler and Karpenter say whether they add a node for a pod.
var scalerReasons = []string{"TriggeredScaleUp", "Nominated", noScaleUp, "FailedScaleUp"}

const noScaleUp = "NotTriggerScaleUp"

// unscheduled is the diagnosis for a pod that has no node.
func (q *inquiry) unscheduled(p *pod, r role) *Diagnosis {
	if gates := p.Spec.SchedulingGates; len(gates) > 0 {
		// Kueue gates the pods that an elastic object adds, until it has admitted the larger Workload.
		if w := q.workload(); w != nil && !w.admitted() {
			return q.pending(w)
		}
		return diagnose(q.patience(p.Meta.Created, controllerPatience, Unknown), podGated, "scheduling gate %q has held a pod of %s for %s", gates[0].Name, r.name, q.age(p.Meta.Created)).
			at(r.field("schedulingGates")).fix("if this lasts, check the controller that owns the gate")
	}
	scheduled := p.condition(corev1.PodScheduled)
	if scheduled.Status != corev1.ConditionFalse {
		return diagnose(q.patience(p.Meta.Created, controllerPatience, Unknown), notScheduled, "scheduler %q has not looked at a pod of %s in %s", p.Spec.SchedulerName, r.name, q.age(p.Meta.Created)).
			at(r.field("schedulerName")).sawEvent(q.lastEvent(&p.Meta, "")).fix("if this lasts, check that a scheduler of that name runs")
	}
	return q.unschedulable(p, r, scheduled.Message)
}

func (q *inquiry) unschedulable(p *pod, r role, message string) *Diagnosis {
	scaler := q.lastEvent(&p.Meta, scalerReasons...)
	seen := func(d *Diagnosis) *Diagnosis { return d.saw(p.String(), message).sawEvent(scaler) }
	switch {
	case strings.Contains(strings.ToLower(message), "persistentvolumeclaim"):
		outlook := Blocked
		if strings.Contains(message, "unbound") {
			outlook = q.patience(p.Meta.Created, controllerPatience, Blocked)
		}
		return seen(diagnose(outlook, volume, "a claim of %s is missing or has no volume", r.name)).at(r.field("volumes")).
			fix("create the claim, or read its events").blockedBy(q.finding(r.scope, "missing-claim", "claim-single-node"))
	case scaler != nil && scaler.Type == corev1.EventTypeNormal && scaler.Reason != noScaleUp:
		return seen(diagnose(Waiting, nodeComing, "a node is being added for %s", r.name)).fix("wait for the node")
	case !strings.Contains(message, "nodes are available") && !strings.Contains(message, "no nodes available"):
		return seen(diagnose(Unknown, notScheduled, "scheduler %q does not place a pod of %s", p.Spec.SchedulerName, r.name)).at(r.scope).
			blockedBy(q.finding(r.scope, "nodes-none-fits"))
	}
	if f := q.finding(r.scope, "nodes-none-fits"); f != nil || !roomWouldHelp(message) {
		d := seen(diagnose(Blocked, noNode, "none of the nodes suits %s, even when empty", r.name)).at(r.unsuitedField(message)).
			fix("change the pod's selectors, tolerations or requests, or have such a node added").because(f)
		// A node autoscaler needs a moment to answer.
		if scaler == nil && f == nil && q.cluster().CloudNodes() {
			d.State = q.patience(p.Meta.Created, controllerPatience, Blocked)
		}
		return d
	}
	if f := q.finding("", "nodes-too-few"); f != nil {
		return seen(diagnose(Blocked, noNode, "the nodes cannot hold all its pods at once, even when empty")).because(f)
	}
	d := seen(diagnose(Waiting, nodesFull, "the nodes that suit %s are full", r.name)).at(r.rayField("resources")).fix("wait for other pods to end, or ask for less")
	if !q.cluster().Known(state.Nodes.Descriptor) {
		d.saw("raygate", "without the nodes, it cannot tell whether all the pods would ever fit at once")
	}
	return d
}

var preemptionUnhelpful = regexp.MustCompile(`preemption: 0/(\d+) nodes are available: (\d+) Preemption is not helpful`)

// roomWouldHelp reports whether some node would take a pod if other pods left it. The scheduler calls preemption
// unhelpful on each node where that is not so.
func roomWouldHelp(message string) bool {
	if match := preemptionUnhelpful.FindStringSubmatch(message); match != nil && match[1] == match[2] {
		return false
	}
	return containsAny(message, "Insufficient ", "Too many pods", "free ports", "anti-affinity", "topology spread")
}
