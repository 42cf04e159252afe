package kueue

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
)

// These rules need the queues in view. Queues change, so all are warnings.

func localQueue(obj *facts.Object) *kueue.LocalQueue {
	local, _ := state.LocalQueues.Get(obj.State(), obj.Meta.Namespace, obj.QueueLabel())
	return local
}

// maxQueueNames keeps a fix on one line.
const maxQueueNames = 8

// queueNames lists the namespace's LocalQueues in brackets, or is empty if they are not in view.
func queueNames(obj *facts.Object) string {
	var names []string
	for name := range state.LocalQueues.List(obj.State(), obj.Meta.Namespace) {
		if len(names) == maxQueueNames {
			names = append(names, "…")
			break
		}
		names = append(names, check.Quote(name))
	}
	switch {
	case len(names) > 0:
		return " (" + strings.Join(names, ", ") + ")"
	case obj.State().Known(state.LocalQueues.Descriptor):
		return " (raygate sees none)"
	}
	return ""
}

// clusterQueue returns the ClusterQueue behind the object's queue, and its name.
func clusterQueue(obj *facts.Object) (*kueue.ClusterQueue, string) {
	local := localQueue(obj)
	if local == nil {
		return nil, ""
	}
	queue, _ := state.ClusterQueues.Get(obj.State(), "", local.ClusterQueue)
	return queue, local.ClusterQueue
}

func inClusterQueue(obj *facts.Object) bool {
	queue, _ := clusterQueue(obj)
	return queue != nil && facts.Queued(obj)
}

var kueueQueueMissing = check.Rule{
	ID:       "kueue-queue-missing",
	Severity: finding.Warning,
	Summary:  "The LocalQueue, or its ClusterQueue, does not exist.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		field := queuePath(obj)
		for _, kind := range []*state.Descriptor{state.LocalQueues.Descriptor, state.ClusterQueues.Descriptor, state.ResourceFlavors.Descriptor} {
			report.IfUnreadable(field, kind)
		}
		local := localQueue(obj)
		if local == nil {
			if facts.QueuesInView(obj) && kueue.ValidQueueName(obj.QueueLabel()) {
				report.UnderQueue(field, "there is no LocalQueue %s in namespace %s, so the object stays suspended", check.Quote(obj.QueueLabel()), check.Quote(obj.Meta.Namespace)).
					Fix("name one of the namespace's LocalQueues%s, or create this one", queueNames(obj))
			}
		} else if queue, known := state.ClusterQueues.Get(obj.State(), "", local.ClusterQueue); known && queue == nil {
			report.UnderQueue(field, "LocalQueue %s points to ClusterQueue %s, which does not exist, so the object stays suspended", check.Quote(obj.QueueLabel()), check.Quote(local.ClusterQueue)).
				Fix("use another queue, or create the ClusterQueue")
		}
	},
}

var kueueQueueStopped = check.Rule{
	ID:       "kueue-queue-stopped",
	Severity: finding.Warning,
	Summary:  "The LocalQueue, or its ClusterQueue, is stopped.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		stopped := func(kind, name string) {
			report.UnderQueue(queuePath(obj), "%s %s is stopped, so it admits nothing", kind, check.Quote(name)).Fix("use another of the namespace's queues%s, or have its stopPolicy set to None", queueNames(obj))
		}
		if local := localQueue(obj); local != nil && local.Stopped {
			stopped("LocalQueue", obj.QueueLabel())
		}
		if queue, name := clusterQueue(obj); queue != nil && queue.Stopped {
			stopped("ClusterQueue", name)
		}
	},
}

var kueueFlavorMissing = check.Rule{
	ID:       "kueue-flavor-missing",
	Severity: finding.Warning,
	Summary:  "A flavor of the ClusterQueue does not exist.",
	Applies:  inClusterQueue,
	Check: func(obj *facts.Object, report *check.Reporter) {
		queue, name := clusterQueue(obj)
		for _, group := range queue.Groups {
			for _, flavor := range group.Flavors {
				if obj.State().FlavorMissing(string(flavor.Name)) {
					report.UnderQueue(queuePath(obj), "ClusterQueue %s names ResourceFlavor %s, which does not exist, so it admits nothing", check.Quote(name), check.Quote(flavor.Name)).
						Fix("create the flavor, or correct its name in the ClusterQueue")
				}
			}
		}
	},
}

var kueueNamespaceNotSelected = check.Rule{
	ID:       "kueue-namespace-not-selected",
	Severity: finding.Warning,
	Summary:  "The ClusterQueue does not select the object's namespace.",
	Applies:  inClusterQueue,
	Check: func(obj *facts.Object, report *check.Reporter) {
		queue, name := clusterQueue(obj)
		set := obj.Namespace().Labels
		if set == nil {
			// Of a namespace that is not in view, only the label with its name is known.
			set = labels.Set{corev1.LabelMetadataName: obj.Meta.Namespace}
			requirements, _ := queue.Namespaces.Requirements()
			if slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName }) {
				return
			}
		}
		if !queue.Namespaces.Matches(set) {
			report.UnderQueue(queuePath(obj), "ClusterQueue %s does not select namespace %s, so the object stays suspended", check.Quote(name), check.Quote(obj.Meta.Namespace)).
				Fix("label the namespace to match its namespaceSelector; {} selects all, and no selector selects none")
		}
	},
}
