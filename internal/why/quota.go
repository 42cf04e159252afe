package why

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

const askForLess = "ask for less, or use a larger queue"

// quota tells a Workload that waits for quota from one that can never get it. It is nil if nothing shows either.
func (q *inquiry) quota(w *kueueWorkload, message string) *Diagnosis {
	name := "its ClusterQueue"
	if known := q.clusterQueueName(w); known != "" {
		name = fmt.Sprintf("ClusterQueue %q", known)
	}
	never := func(short []Shortage) *Diagnosis {
		d := diagnose(Blocked, quotaNever, "%s can never admit it: with nothing else running, it is still short of %s", name, shortText(short))
		d.Short = short
		return d.at(q.queueField()).fix(askForLess).saw(w.String(), message).because(q.finding("", "kueue-over-quota"))
	}
	// Kueue stops at the first pod set that it cannot place, so its message may hide a later one that never fits.
	over, inView := q.overCeiling(w)
	if len(over) > 0 {
		return never(over)
	}
	var short []Shortage
	for _, v := range parsePodSets(message) {
		switch r := q.podSetRole(v.name); {
		case !v.never():
			short = append(short, v.unused...)
		case v.uncovered != "":
			return diagnose(Blocked, resourceNotCovered, "%s has no quota for %s, which %s asks for", name, v.uncovered, r.name).at(r.rayField("resources")).
				fix("remove the request, or have the resource added to the queue").saw(w.String(), message).because(q.finding(r.scope, "kueue-resource-not-covered"))
		case len(v.capacity) > 0:
			return never(largest(v.capacity))
		default:
			return diagnose(Blocked, flavorMismatch, "no flavor of %s suits %s", name, r.name).at(r.unsuitedField(message)).
				fix("match a flavor's node labels, and tolerate its taints").saw(w.String(), message).because(q.finding(r.scope, "kueue-flavor-mismatch"))
		}
	}
	if len(short) == 0 {
		if message == "" {
			return q.neverByRule()
		}
		return nil
	}
	short = largest(short)
	d := diagnose(Waiting, quotaShort, "%s is short of %s until other Workloads give quota back", name, shortText(short)).
		at(q.queueField()).fix("wait, ask for less, or use another queue").saw(w.String(), message)
	if d.Short = short; !inView {
		d.saw("raygate", "this is Kueue's word up to the first pod set that it could not place; whether later ones fit is in the ClusterQueue, which could not be checked")
	}
	return d
}

// overCeiling returns what the Workload needs beyond all that its ClusterQueue could have or borrow, and whether
// enough is in view to tell.
func (q *inquiry) overCeiling(w *kueueWorkload) (over []Shortage, inView bool) {
	queue := q.wholeQueue(q.clusterQueueName(w))
	if queue == nil || len(w.Status.ResourceRequests) == 0 {
		return nil, false
	}
	needed, most := corev1.ResourceList{}, corev1.ResourceList{}
	for _, set := range w.Status.ResourceRequests {
		quantity.Add(needed, set.Resources, 1)
	}
	for _, group := range queue.Groups {
		for _, flavor := range group.Flavors {
			for _, resource := range group.CoveredResources {
				quantity.Add(most, corev1.ResourceList{resource: q.cluster().Ceiling(queue, flavor.Name, resource)}, 1)
			}
		}
	}
	for _, resource := range quantity.Exceeding(needed, most) {
		lack := needed[resource]
		lack.Sub(most[resource])
		over = append(over, Shortage{Resource: resource, Amount: lack})
	}
	return over, true
}

// wholeQueue returns a ClusterQueue if all that it could borrow from is in view too, else nil.
func (q *inquiry) wholeQueue(name string) *kueue.ClusterQueue {
	queue, _ := state.ClusterQueues.Get(q.cluster(), "", name)
	if queue == nil || queue.Cohort != "" && q.cluster().Fault(state.Cohorts.Descriptor) != nil {
		return nil
	}
	return queue
}

// neverByRule stands in where Kueue has said nothing. It may be nil.
func (q *inquiry) neverByRule() *Diagnosis {
	local, _ := state.LocalQueues.Get(q.cluster(), q.object.Namespace, q.spec.Passed.Labels[kueue.QueueLabel])
	if local == nil || q.wholeQueue(local.ClusterQueue) == nil {
		return nil
	}
	for _, known := range []struct {
		rule  string
		cause Cause
	}{{"kueue-over-quota", quotaNever}, {"kueue-resource-not-covered", resourceNotCovered}, {"kueue-flavor-mismatch", flavorMismatch}} {
		if f := q.findingNamed(known.rule); f != nil {
			return diagnose(Blocked, known.cause, "ClusterQueue %q can never admit it", local.ClusterQueue).because(f)
		}
	}
	return nil
}

func (q *inquiry) podSetRole(podSet string) role {
	groups := q.spec.Groups()
	switch i := slices.IndexFunc(groups, func(g workload.Group) bool { return g.Worker != nil && kueue.PodSetName(g.Name) == podSet }); {
	case i >= 0:
		return q.groupRole(groups[i].Name)
	case podSet == kueue.SubmitterPodSet && q.spec.Job != nil:
		return q.submitterRole()
	case podSet == kueue.HeadPodSet:
		return q.groupRole(workload.HeadGroup)
	}
	return q.groupRole(podSet)
}
