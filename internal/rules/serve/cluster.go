package serve

import (
	"math"
	"slices"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// These rules hold serveConfigV2 against the cluster that it runs on.

// probedWorkers returns the groups that get KubeRay's readiness probe, which asks the pod's own Serve proxy.
func probedWorkers(obj *facts.Object) []workload.Group {
	return slices.DeleteFunc(slices.Clone(obj.Cluster.Workers()), func(g workload.Group) bool {
		return g.Ray() == nil || g.Ray().ReadinessProbe != nil || obj.Cluster.MostPods(g) == 0
	})
}

var serveProxyUnready = check.Rule{
	ID:       "serve-proxy-unready",
	Severity: finding.Warning,
	Summary:  "KubeRay expects a Serve proxy on pods that run none.",
	Applies:  facts.IsService,
	Check: func(obj *facts.Object, report *check.Reporter) {
		location := obj.ServeConfig().Get("proxy_location")
		hasWorkers := slices.ContainsFunc(obj.Cluster.Workers(), func(g workload.Group) bool { return obj.Cluster.MostPods(g) > 0 })
		switch {
		case location.Data == "Disabled":
			report.AtValue(location, "without a proxy no pod passes KubeRay's Serve check, so the RayService never turns ready").Fix("use EveryNode")
		case obj.Service.ExcludeHeadPodFromServeSvc && (location.Data == "HeadOnly" || !hasWorkers):
			report.At("spec.excludeHeadPodFromServeSvc", "only the head runs a proxy and it is excluded, so the serve Service has no endpoint").
				Fix("include the head, or run proxies on workers")
		case location.Data == "HeadOnly" && len(probedWorkers(obj)) > 0:
			report.AtValue(location, "workers run no proxy but their default readiness probe asks for one, so they never turn ready").
				Fix("use EveryNode, or give the workers their own readinessProbe")
		}
	},
}

var servePortMismatch = check.Rule{
	ID:       "serve-port-mismatch",
	Severity: finding.Warning,
	Summary:  "Serve's proxy does not listen where KubeRay probes and sends traffic.",
	Applies:  facts.IsService,
	Check: func(obj *facts.Object, report *check.Reporter) {
		options := obj.ServeConfig().Get("http_options")
		if host, _ := options.Get("host").Data.(string); facts.Loopback(host) {
			report.AtValue(options.Get("host"), "the proxy listens only on %s, so the serve Service cannot reach it", check.Quote(host)).Fix("use 0.0.0.0")
		}
		listens, stated := options.Get("port").Number()
		if !stated {
			listens = utils.DefaultServingPort
		}
		for _, g := range append(probedWorkers(obj), obj.Cluster.Head()) {
			// A second container may be a proxy in front of Serve.
			if len(g.Template.Spec.Containers) != 1 || !obj.ServeConfig().Present() {
				continue
			}
			if port := utils.FindContainerPort(g.Ray(), utils.ServingPortName, utils.DefaultServingPort); float64(port) != listens {
				report.At(g.RayPath("ports"), "Serve listens on %g but KubeRay probes %s on %d, so it never gets traffic", listens, check.GroupName(g), port).
					Fix("make the port named serve and http_options.port the same")
			}
		}
	},
}

// replicaDemand returns what one replica, or one bundle of its placement group, states that it needs.
func replicaDemand(v embedded.Value, cpu, gpu string, custom embedded.Value) facts.Resources {
	d := facts.Resources{}
	for name, amount := range custom.Entries() {
		if name != "memory" {
			d[name], _ = amount.Number()
		}
	}
	d["CPU"], _ = v.Get(cpu).Number()
	d["GPU"], _ = v.Get(gpu).Number()
	return d
}

// A deployment's code may ask for more, but what the config states replaces it.
var serveReplicaFitsNoNode = check.Rule{
	ID:       "serve-replica-fits-no-node",
	Severity: finding.Warning,
	Summary:  "No single pod has what one replica asks for.",
	Applies:  facts.IsService,
	Check: func(obj *facts.Object, report *check.Reporter) {
		scheduler := obj.Scheduler()
		check := func(v embedded.Value, d facts.Resources) {
			if name, nowhere := scheduler.Unplaceable(d); nowhere {
				report.AtValue(v, "no single pod has %s, so the replica is never scheduled", facts.Shortfall(d, name)).Fix("ask for less, or give a worker group larger pods")
			}
		}
		for _, deployment := range obj.Deployments() {
			if actor := deployment.Get("ray_actor_options"); actor.Present() {
				check(actor, replicaDemand(actor, "num_cpus", "num_gpus", actor.Get("resources")))
			}
			for _, bundle := range deployment.Get("placement_group_bundles").Items() {
				check(bundle, replicaDemand(bundle, "CPU", "GPU", bundle))
			}
		}
	},
}

var serveExceedsCluster = check.Rule{
	ID:       "serve-exceeds-cluster",
	Severity: finding.Warning,
	Summary:  "All replicas together ask for more than the cluster can have.",
	Applies:  facts.IsService,
	Check: func(obj *facts.Object, report *check.Reporter) {
		scheduler := obj.Scheduler()
		if obj.ServeConfig().Get("target_capacity").Present() {
			return
		}
		total := facts.Resources{}
		for _, deployment := range obj.Deployments() {
			actor := deployment.Get("ray_actor_options")
			replicas, fixed := deployment.Get("num_replicas").Number()
			if !fixed {
				replicas, _ = deployment.Get("autoscaling_config").Get("min_replicas").Number()
			}
			d := replicaDemand(actor, "num_cpus", "num_gpus", embedded.Value{})
			if _, nowhere := scheduler.Unplaceable(d); !nowhere {
				total["CPU"] += replicas * d["CPU"]
				total["GPU"] += replicas * d["GPU"]
			}
		}
		for name, wanted := range ordered.Entries(total) {
			var most float64
			for _, n := range obj.Nodes() {
				most += n.Pods * n.Amount(name)
			}
			if wanted > most+facts.FinestShare && !math.IsInf(wanted, 0) {
				report.AtValue(obj.ServeConfig().Get("applications"), "the replicas need %.6g %ss in all, and the cluster has at most %g, so some never start", wanted, name, most).
					Fix("lower num_replicas, or add workers")
			}
		}
	},
}
