package validate

import "raygate.io/raygate/pkg/rayversion"

func servePlacement(c *check) {
	for _, d := range c.deployments() {
		for name, amount := range d.get("ray_actor_options").get("resources").entries() {
			if reservedForActors(name) {
				amount.reportKey("%s is not a custom resource, so the application fails to deploy", q(name)).fix("use num_cpus, num_gpus or memory, or remove it")
			}
		}
		bundles := d.get("placement_group_bundles")
		if selectors := d.get("placement_group_bundle_label_selector"); selectors.kind() == aList && c.reads(deploymentForm, "placement_group_bundle_label_selector") {
			if count := len(selectors.items()); !bundles.present() || count != 1 && count != len(bundles.items()) {
				selectors.report("the selectors do not match placement_group_bundles, so Serve refuses the config").
					fix("list the bundles, and one selector for all or one for each").doubtIf(c.ray.Before(rayversion.Since(54)))
			}
		}
		if bundles.kind() == aList {
			checkBundles(d, bundles, c.ray.Before(rayversion.Since(oldestSurveyed)))
		}
	}
}

func checkBundles(d, bundles value, doubt bool) {
	if perNode := d.get("max_replicas_per_node"); perNode.present() {
		perNode.report("Serve refuses this beside placement_group_bundles").fix("remove one of them").doubtIf(doubt)
	}
	if bundles.empty() {
		bundles.report("the list is empty, so the application fails to deploy").fix("list a bundle, or remove the key").doubtIf(doubt)
		return
	}
	items := bundles.items()
	for _, bundle := range items {
		asks := false
		for _, amount := range bundle.entries() {
			number, numeric := amount.number()
			asks = asks || number != 0 || !numeric
		}
		if !asks && bundle.kind() == aMapping {
			bundle.report("the bundle asks for nothing, so the application fails to deploy").fix("give it a resource, or remove it").doubtIf(doubt)
		}
	}
	// Without options in the config, those in the code count.
	actor := d.get("ray_actor_options")
	if actor.kind() != aMapping || items[0].empty() {
		return
	}
	needs := replicaDemand(actor, "num_cpus", "num_gpus", actor.get("resources"))
	if !actor.get("num_cpus").present() {
		needs["CPU"] = 1
	}
	for name, needed := range sorted(needs) {
		if offered, _ := (value{data: items[0].fields()[name]}).number(); offered < needed {
			items[0].report("the replica runs in this bundle and needs %g %s, but it has %g, so the application fails to deploy", needed, q(name), offered).
				fix("enlarge the first bundle, or lower ray_actor_options, where num_cpus is 1 by default").doubtIf(doubt)
		}
	}
}
