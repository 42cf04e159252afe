package kueue

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

var kueueResourceNotCovered = check.Rule{
	ID:       "kueue-resource-not-covered",
	Severity: finding.Warning,
	Summary:  "A pod requests a resource that the ClusterQueue does not cover.",
	Applies:  inClusterQueue,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Platform().KueueConfig.IgnoreUndeclared {
			return
		}
		queue, queueName := clusterQueue(obj)
		for _, set := range obj.PodSets() {
			for name, amount := range ordered.Entries(set.Requests) {
				covers := func(group kueueapi.ResourceGroup) bool { return slices.Contains(group.CoveredResources, name) }
				if !amount.IsZero() && !slices.ContainsFunc(queue.Groups, covers) {
					report.UnderQueue(set.Field, "ClusterQueue %s does not cover %s, so the object gets no flavor and stays suspended", check.Quote(queueName), check.Quote(name)).
						Fix("remove the request, or have the resource added to the queue")
				}
			}
		}
	},
}

// Each pod set takes all the resources of a resource group from one flavor; different pod sets may use different ones.
var kueueOverQuota = check.Rule{
	ID:       "kueue-over-quota",
	Severity: finding.Warning,
	Summary:  "The object needs more than its queue could ever give, borrowing included.",
	Applies:  inClusterQueue,
	Check: func(obj *facts.Object, report *check.Reporter) {
		queue, name := clusterQueue(obj)
		sets := obj.PodSets()
		demands, total := make([]corev1.ResourceList, len(sets)), corev1.ResourceList{}
		for i, set := range sets {
			demands[i] = corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(set.Count, resource.DecimalSI)}
			quantity.Add(demands[i], set.Requests, set.Count)
			quantity.Add(total, demands[i], 1)
		}
		for _, group := range queue.Groups {
			ceilings, all := make([]corev1.ResourceList, len(group.Flavors)), corev1.ResourceList{}
			for i, flavor := range group.Flavors {
				ceilings[i] = corev1.ResourceList{}
				for _, covered := range group.CoveredResources {
					ceilings[i][covered] = obj.State().Ceiling(queue, flavor.Name, covered)
				}
				quantity.Add(all, ceilings[i], 1)
			}
			over := quantity.Exceeding(total, all)
			for _, resourceName := range over {
				wanted, most := total[resourceName], all[resourceName]
				report.UnderQueue(queuePath(obj), "the pods need %s %s in all, sidecars and submitter included, and ClusterQueue %s can never give more than %s",
					&wanted, check.OneLine(string(resourceName)), check.Quote(name), &most).Fix("ask for less, or use a larger queue")
			}
			for i := 0; i < len(sets) && len(over) == 0; i++ {
				if !slices.ContainsFunc(ceilings, func(ceiling corev1.ResourceList) bool { return len(quantity.Exceeding(demands[i], ceiling)) == 0 }) {
					report.UnderQueue(sets[i].Field, "pod set %s fits into no single flavor of ClusterQueue %s, and Kueue does not split one", check.Quote(sets[i].Name), check.Quote(name)).
						Fix("ask for less, or split the group")
				}
			}
		}
	},
}

var kueueNoRequests = check.Rule{
	ID:       "kueue-no-requests",
	Severity: finding.Warning,
	Summary:  "A group has neither requests nor limits.",
	Applies: func(obj *facts.Object) bool {
		// A group without containers has an error of its own.
		return facts.QueuesInView(obj) && !slices.ContainsFunc(obj.Cluster.Groups, func(g workload.Group) bool { return g.Ray() == nil })
	},
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, set := range obj.PodSets() {
			if len(set.Requests) == 0 && set.Name != kueue.SubmitterPodSet {
				report.UnderQueue(set.Field, "pod set %s requests nothing, so it uses no quota, gets no flavor and may land on any node", check.Quote(set.Name)).
					Fix("set CPU and memory requests")
			}
		}
	},
}
