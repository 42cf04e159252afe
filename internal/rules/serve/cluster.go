package serve

import (
	"slices"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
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

// KubeRay takes a cluster for ready only once it runs an application, and until then Serve starts no proxy on a worker.
var serveNoApplications = check.Rule{
	ID:       "serve-no-applications",
	Severity: finding.Warning,
	Summary:  "The list of applications is empty.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		apps := obj.ServeConfig().Get("applications")
		if apps.Kind() != embedded.List || !apps.Empty() {
			return
		}
		if len(probedWorkers(obj)) > 0 {
			report.AtValue(apps, "with no application the workers run no proxy, so their default readiness probe fails and the RayService never turns ready").
				Fix("list an application, or give the workers their own readinessProbe")
		} else if len(obj.Cluster.Workers()) == 0 {
			report.AtValue(apps, "with no application KubeRay never takes the cluster to be ready").Fix("list an application")
		}
	},
}

var servePortMismatch = check.Rule{
	ID:       "serve-port-mismatch",
	Severity: finding.Warning,
	Summary:  "Serve's proxy does not listen where KubeRay probes and sends traffic.",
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
