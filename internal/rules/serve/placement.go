package serve

import (
	"math"
	"slices"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

var servePlacement = check.Rule{
	ID:       "serve-placement",
	Severity: finding.Error,
	Summary:  "A deployment's placement group, custom resources or share of an accelerator are refused by Serve. The replica must fit into the first bundle.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, d := range obj.Deployments() {
			checkActorResources(obj, report, d.Get("ray_actor_options"))
			bundles := d.Get("placement_group_bundles")
			if selectors := d.Get("placement_group_bundle_label_selector"); selectors.Kind() == embedded.List && deploymentSchema.Knows(obj.Ray(), "placement_group_bundle_label_selector") {
				if count := len(selectors.Items()); !bundles.Present() || count != 1 && count != len(bundles.Items()) {
					fix := "list one selector for all bundles, or one for each"
					if !bundles.Present() {
						fix = "add placement_group_bundles, or remove the selectors"
					}
					report.AtValue(selectors, "the selectors do not match placement_group_bundles, so Serve refuses the config").
						Fix("%s", fix).WarnIf(obj.Ray().Before(platform.NewestCheckedRay))
				}
			}
			if bundles.Kind() == embedded.List {
				checkBundles(report, d, bundles, obj.Ray().Before(platform.OldestCheckedRay))
			}
		}
	},
}

// checkActorResources reports the amounts that Ray refuses for their resource's sake.
func checkActorResources(obj *facts.Object, report *check.Reporter, actor embedded.Value) {
	if gpus, _ := actor.Get("num_gpus").Number(); gpus > 1 && gpus != math.Trunc(gpus) {
		report.AtValue(actor.Get("num_gpus"), "Ray shares only a single GPU, so it refuses %g and the replica never starts", gpus).Fix("use a whole number, or a fraction below 1")
	}
	uncertain := obj.RayMayBeNewer() || obj.Ray().Before(platform.OldestCheckedRay)
	for name, v := range actor.Get("resources").Entries() {
		switch amount, numeric := v.Number(); {
		case facts.ReservedForActors(name):
			report.AtKey(v, "%s is not a custom resource, so the application fails to deploy", check.Quote(name)).Fix("use num_cpus, num_gpus or memory, or remove it")
		case !numeric || amount < 0:
		case name == "TPU" && !slices.Contains([]float64{1, 2, 4, 8}, amount):
			report.AtValue(v, "Ray cannot give an actor %g TPU chips, so the application fails to deploy", amount).Fix("ask for 1, 2, 4 or 8").WarnIf(uncertain)
		case (name == "neuron_cores" || name == "HPU") && amount != math.Trunc(amount):
			report.AtValue(v, "Ray does not share %s, so the application fails to deploy", name).Fix("use a whole number").WarnIf(uncertain)
		}
	}
}

func checkBundles(report *check.Reporter, d, bundles embedded.Value, uncertain bool) {
	if perNode := d.Get("max_replicas_per_node"); perNode.Present() {
		report.AtValue(perNode, "Serve refuses this beside placement_group_bundles").Fix("remove one of them").WarnIf(uncertain)
	}
	if bundles.Empty() {
		report.AtValue(bundles, "the list is empty, so the application fails to deploy").Fix("list a bundle, or remove the key").WarnIf(uncertain)
		return
	}
	items := bundles.Items()
	for _, bundle := range items {
		asks := false
		for _, amount := range bundle.Entries() {
			number, numeric := amount.Number()
			asks = asks || number != 0 || !numeric
		}
		if !asks && bundle.Kind() == embedded.Mapping {
			report.AtValue(bundle, "the bundle asks for nothing, so the application fails to deploy").Fix("give it a resource, or remove it").WarnIf(uncertain)
		}
	}
	// Without options in the config, those in the code count.
	actor := d.Get("ray_actor_options")
	if actor.Kind() != embedded.Mapping || items[0].Empty() {
		return
	}
	for name, needed := range ordered.Entries(facts.ActorNeeds(actor, 1)) {
		if offered, _ := (embedded.Value{Data: items[0].Fields()[name]}).Number(); offered < needed {
			report.AtValue(items[0], "the replica runs in this bundle and needs %g %s, but it has %g, so the application fails to deploy", needed, check.Quote(name), offered).
				Fix("enlarge the first bundle, or lower ray_actor_options, where num_cpus is 1 by default").WarnIf(uncertain)
		}
	}
}
