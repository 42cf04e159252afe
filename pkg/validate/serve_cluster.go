package validate

import (
	"math"
	"slices"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/pkg/workload"
)

// These rules hold serveConfigV2 against the cluster that it runs on.

// probedWorkers returns the groups that get KubeRay's readiness probe, which asks the pod's own Serve proxy.
func (c *check) probedWorkers() []workload.Group {
	return slices.DeleteFunc(slices.Clone(c.Cluster.Workers()), func(g workload.Group) bool {
		return g.Ray() == nil || g.Ray().ReadinessProbe != nil || c.Cluster.MostPods(g) == 0
	})
}

func serveProxy(c *check) {
	location := c.serve().get("proxy_location")
	hasWorkers := slices.ContainsFunc(c.Cluster.Workers(), func(g workload.Group) bool { return c.Cluster.MostPods(g) > 0 })
	switch {
	case location.data == "Disabled":
		location.report("without a proxy no pod passes KubeRay's Serve check, so the RayService never turns ready").fix("use EveryNode")
	case c.Service.ExcludeHeadPodFromServeSvc && (location.data == "HeadOnly" || !hasWorkers):
		c.report("spec.excludeHeadPodFromServeSvc", "only the head runs a proxy and it is excluded, so the serve Service has no endpoint").
			fix("include the head, or run proxies on workers")
	case location.data == "HeadOnly" && len(c.probedWorkers()) > 0:
		location.report("workers run no proxy but their default readiness probe asks for one, so they never turn ready").
			fix("use EveryNode, or give the workers their own readinessProbe")
	}
}

func servePortMismatch(c *check) {
	options := c.serve().get("http_options")
	if host, _ := options.get("host").data.(string); loopback(host) {
		options.get("host").report("the proxy listens only on %s, so the serve Service cannot reach it", q(host)).fix("use 0.0.0.0")
	}
	listens, stated := options.get("port").number()
	if !stated {
		listens = utils.DefaultServingPort
	}
	for _, g := range append(c.probedWorkers(), c.Cluster.Head()) {
		// A second container may be a proxy in front of Serve.
		if len(g.Template.Spec.Containers) != 1 || !c.serve().present() {
			continue
		}
		if port := utils.FindContainerPort(g.Ray(), utils.ServingPortName, utils.DefaultServingPort); float64(port) != listens {
			c.report(g.RayPath("ports"), "Serve listens on %g but KubeRay probes %s on %d, so it never gets traffic", listens, describe(g), port).
				fix("make the port named serve and http_options.port the same")
		}
	}
}

// replicaDemand returns what one replica, or one bundle of its placement group, states that it needs.
func replicaDemand(v value, cpu, gpu string, custom value) demand {
	d := demand{}
	for name, amount := range custom.entries() {
		if name != "memory" {
			d[name], _ = amount.number()
		}
	}
	d["CPU"], _ = v.get(cpu).number()
	d["GPU"], _ = v.get(gpu).number()
	return d
}

// A deployment's code may ask for more, but what the config states replaces it.
func serveReplicaFit(c *check) {
	check := func(v value, d demand) {
		if name, nowhere := c.unplaceable(d); nowhere {
			v.report("no single pod has %s, so the replica is never scheduled", shortfall(d, name)).fix("ask for less, or give a worker group larger pods")
		}
	}
	for _, deployment := range c.deployments() {
		if actor := deployment.get("ray_actor_options"); actor.present() {
			check(actor, replicaDemand(actor, "num_cpus", "num_gpus", actor.get("resources")))
		}
		for _, bundle := range deployment.get("placement_group_bundles").items() {
			check(bundle, replicaDemand(bundle, "CPU", "GPU", bundle))
		}
	}
}

func serveCapacity(c *check) {
	if c.serve().get("target_capacity").present() {
		return
	}
	total := demand{}
	for _, deployment := range c.deployments() {
		actor := deployment.get("ray_actor_options")
		replicas, fixed := deployment.get("num_replicas").number()
		if !fixed {
			replicas, _ = deployment.get("autoscaling_config").get("min_replicas").number()
		}
		d := replicaDemand(actor, "num_cpus", "num_gpus", value{})
		if _, nowhere := c.unplaceable(d); !nowhere {
			total["CPU"] += replicas * d["CPU"]
			total["GPU"] += replicas * d["GPU"]
		}
	}
	for name, wanted := range sorted(total) {
		var most float64
		for _, n := range c.nodes() {
			most += n.pods * n.amount(name)
		}
		if wanted > most+finestShare && !math.IsInf(wanted, 0) {
			c.serve().get("applications").report("the replicas need %.6g %ss in all, and the cluster has at most %g, so some never start", wanted, name, most).
				fix("lower num_replicas, or add workers")
		}
	}
}
