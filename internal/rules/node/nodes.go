package node

import (
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/scheduling"
	"raygate.io/raygate/pkg/finding"
)

var nodesNoneFits = check.Rule{
	ID:       "nodes-none-fits",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "No node matches a pod's selectors, is tolerated by it, and has the resources that it asks for.",
	Applies:  placed,
	Check: func(obj *facts.Object, report *check.Reporter) {
		placement := obj.Placement()
		for _, pod := range placement.Pods {
			// A group that scales from zero is often meant for nodes that do too.
			if !pod.Fits() && (pod.Count > 0 || placement.Certain) {
				lack := placement.Nearest(pod)
				report.At(lack.Field, "no node suits %s, so its pods stay Pending: %s, and no other comes closer", pod.Role, lack.Text).
					Fix("%s", lack.Fix).WithAmount(pod.Role, 0)
			}
		}
	},
}

func placed(obj *facts.Object) bool { return obj.Placement() != nil }

var nodesTooFew = check.Rule{
	ID:       "nodes-too-few",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "The pods that start together do not fit on the nodes, even with nothing else running.",
	Applies:  placed,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if short := obj.Placement().Room(1); short != nil {
			field := short.Pod.ResourcesField()
			if g := short.Pod.Group; g != nil && g.Worker != nil {
				field = g.Path.Child("replicas")
			}
			report.At(field, "%s, so the cluster never turns ready", short.Text).Fix("ask for fewer or smaller pods").WithAmount("room", short.Needed)
		}
	},
}

var nodesUpgrade = check.Rule{
	ID:       "nodes-upgrade",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "The nodes have no room for the second cluster that a RayService starts when it upgrades.",
	Applies:  (*facts.Object).UpgradesBesideItself,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !placed(obj) || obj.Placement().Room(1) != nil {
			return
		}
		if short := obj.Placement().Room(2); short != nil {
			report.At("spec.upgradeStrategy", "with two clusters %s, so an upgrade never finishes", short.Text).
				Fix("leave room for a second cluster, or set upgradeStrategy.type: None and upgrade with downtime").WithAmount("room", short.Needed)
		}
	},
}

var kueueFlavorMismatch = check.Rule{
	ID:       "kueue-flavor-mismatch",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A pod's selectors or tolerations rule out every flavor that its ClusterQueue has for a resource.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		queue := obj.ClusterQueue()
		if queue == nil {
			return
		}
		for _, pod := range obj.CreatedPods() {
			for _, choice := range scheduling.Flavors(pod, queue, obj.State()) {
				if lack := choice.Mismatch; lack != nil && pod.Count > 0 {
					report.UnderQueue(lack.Field, "no flavor of %s in ClusterQueue %s suits %s, so the object stays suspended: %s",
						check.Quote(choice.Resource), check.Quote(queue.Name), pod.Role, lack.Text).Fix("%s", lack.Fix)
				}
			}
		}
	},
}
