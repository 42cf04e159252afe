package serve

import (
	"fmt"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// These rules hold what the replicas ask for against the cluster at its largest.

// roomFix says how to make room for a demand that no pod can hold.
func roomFix(obj *facts.Object, scheduler *facts.Scheduler, demand facts.Resources) string {
	idle, found := scheduler.IdleGroup(demand)
	switch {
	case !found:
		return "ask for less, or give a worker group larger pods"
	case obj.Cluster.Autoscaling():
		return "raise maxReplicas of " + check.GroupName(idle) + ", whose pods are large enough"
	}
	return "start pods in " + check.GroupName(idle) + ", where they are large enough"
}

// statedGroup returns a deployment's placement group, or its actor as a group of one. The code may ask for more.
func statedGroup(deployment embedded.Value) facts.PlacementGroup {
	var group facts.PlacementGroup
	for _, bundle := range deployment.Get("placement_group_bundles").Items() {
		group.Bundles = append(group.Bundles, facts.Bundle{Needs: facts.Amounts(bundle), Count: 1})
	}
	if group.Strategy, _ = deployment.Get("placement_group_strategy").Data.(string); len(group.Bundles) == 0 {
		group.Bundles = []facts.Bundle{{Needs: facts.ActorNeeds(deployment.Get("ray_actor_options"), 0), Count: 1}}
	}
	return group
}

// obstacle says why the cluster cannot hold even one copy of a placement group, and how to mend that. It is empty if it may.
func obstacle(obj *facts.Object, scheduler *facts.Scheduler, group facts.PlacementGroup) (why, fix string) {
	pieces := group.Times(1)
	for _, piece := range pieces {
		if name, nowhere := scheduler.Unplaceable(piece.Needs); nowhere {
			lacking := piece.Needs.String() + " together"
			if name != "" {
				lacking = facts.Shortfall(piece.Needs, name)
			}
			if group.Strategy == facts.StrictPack {
				lacking += " for all its bundles"
			}
			return "no single pod has " + lacking, roomFix(obj, scheduler, piece.Needs)
		}
	}
	shortages := scheduler.Shortages(pieces)
	if shortage, short := scheduler.Spread(group); short {
		shortages = append(shortages, shortage)
	}
	if len(shortages) == 0 {
		return "", ""
	}
	s := shortages[0]
	return fmt.Sprintf("one replica needs %.6g %s and the cluster has at most %g", s.Wanted, s.Of, s.Most), "ask for less, or " + moreWorkers(obj)
}

func moreWorkers(obj *facts.Object) string {
	if obj.Cluster.Autoscaling() {
		return "raise a worker group's maxReplicas"
	}
	return "add workers"
}

// A deployment's code may ask for more, but what the config states replaces it.
var serveReplicaFitsNoNode = check.Rule{
	ID:       "serve-replica-fits-no-node",
	Severity: finding.Warning,
	Summary:  "No single pod has what one replica asks for, or the cluster cannot hold its placement group.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		scheduler := obj.Scheduler()
		fits := func(v embedded.Value, d facts.Resources) bool {
			name, nowhere := scheduler.Unplaceable(d)
			if nowhere {
				report.AtValue(v, "no single pod has %s, so the replica is never scheduled", facts.Shortfall(d, name)).Fix("%s", roomFix(obj, scheduler, d))
			}
			return !nowhere
		}
		for _, app := range obj.LLMApps() {
			for _, helper := range app.Helpers() {
				if actor := helper.Get("ray_actor_options"); actor.Present() {
					fits(actor, facts.ActorNeeds(actor, 1))
				}
			}
		}
		for _, deployment := range obj.Deployments() {
			actor, bundles := deployment.Get("ray_actor_options"), deployment.Get("placement_group_bundles")
			allFit := !actor.Present() || fits(actor, facts.ActorNeeds(actor, 0))
			for _, bundle := range bundles.Items() {
				allFit = fits(bundle, facts.Amounts(bundle)) && allFit
			}
			if !allFit || !bundles.Present() {
				continue
			}
			if why, fix := obstacle(obj, scheduler, statedGroup(deployment)); why != "" {
				report.AtValue(bundles, "%s, so the replica is never scheduled", why).Fix("%s", fix)
			}
		}
	},
}

var serveExceedsCluster = check.Rule{
	ID:       "serve-exceeds-cluster",
	Severity: finding.Warning,
	Summary:  "All replicas together, Serve LLM's among them, ask for more than the cluster can have.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.ServeConfig().Get("target_capacity").Present() {
			return
		}
		scheduler := obj.Scheduler()
		var bundles []facts.Bundle
		var settings []string
		add := func(group facts.PlacementGroup, replicas float64, setting string) {
			// A replica that cannot start at all has its own finding.
			if why, _ := obstacle(obj, scheduler, group); why == "" && replicas > 0 {
				if bundles = append(bundles, group.Times(replicas)...); replicas > 1 && !slices.Contains(settings, setting) {
					settings = append(settings, setting)
				}
			}
		}
		for _, d := range obj.Deployments() {
			if replicas := facts.LeastReplicas(d, 0); replicas > 0 {
				add(statedGroup(d), replicas, replicasSetting(d))
			}
		}
		for _, app := range obj.LLMApps() {
			for _, m := range app.Models {
				if group, known := obj.LLMPlacement(app, m); known && m.DataParallel && m.Ranks() > 1 {
					add(group, m.Replicas(), "data_parallel_size")
				} else if known {
					add(group, m.Replicas(), replicasSetting(m.Deployment()))
				}
			}
			if ingress := app.Helpers()[0]; len(app.Models) > 0 && obj.LLMChecked() && app.Get("deployments").Empty() && !app.Get("args").Get("ingress_cls_config").Present() {
				actor := facts.Bundle{Needs: facts.ActorNeeds(ingress.Get("ray_actor_options"), 1), Count: 1}
				add(facts.PlacementGroup{Bundles: []facts.Bundle{actor}}, facts.LeastReplicas(ingress, 1), replicasSetting(ingress))
			}
		}
		if len(bundles) == 0 {
			return
		}
		less := "ask for less"
		if len(settings) > 0 {
			less = "lower " + strings.Join(settings, " or ")
		}
		for _, s := range scheduler.Shortages(bundles) {
			report.AtValue(obj.ServeConfig().Get("applications"), "the replicas need %.6g %s in all, and the cluster has at most %g, so some never start", s.Wanted, s.Of, s.Most).
				Fix("%s, or %s", less, moreWorkers(obj))
		}
	},
}

// replicasSetting names the key that gives a deployment its least number of replicas.
func replicasSetting(deployment embedded.Value) string {
	if _, fixed := deployment.Get("num_replicas").Number(); fixed {
		return "num_replicas"
	}
	return "min_replicas"
}

// Replicas that cannot be placed stay pending and do no harm, so many configs state a bound that is out of reach.
var serveMaxReplicasUnreachable = check.Rule{
	ID:       "serve-max-replicas-unreachable",
	Severity: finding.Ignore,
	Summary:  "The cluster at its largest cannot hold the max_replicas of a deployment or a model.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		scheduler := obj.Scheduler()
		reach := func(deployment embedded.Value, group facts.PlacementGroup) {
			bound := deployment.Get("autoscaling_config").Get("max_replicas")
			most, _ := bound.Number()
			if why, _ := obstacle(obj, scheduler, group); why != "" || most <= facts.LeastReplicas(deployment, 1) {
				return
			}
			for _, s := range scheduler.Shortages(group.Times(most)) {
				report.AtValue(bound, "%g replicas need %.6g %s, and the cluster has at most %g, so Serve never scales that far", most, s.Wanted, s.Of, s.Most).
					Fix("lower it, or %s", moreWorkers(obj))
			}
		}
		for _, d := range obj.Deployments() {
			reach(d, statedGroup(d))
		}
		for _, app := range obj.LLMApps() {
			for _, m := range app.Models {
				if group, known := obj.LLMPlacement(app, m); known {
					reach(m.Deployment(), group)
				}
			}
		}
	},
}
