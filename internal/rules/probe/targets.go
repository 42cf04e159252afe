package probe

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/apimachinery/pkg/util/intstr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

var probeCannotPass = check.Rule{
	ID:       "probe-cannot-pass",
	Severity: finding.Warning,
	Summary:  "A probe calls a port or a path that its pod does not serve, or not until the probe has passed.",
	Applies:  facts.OwnsCluster,
	Check: eachProbe(func(obj *facts.Object, report *check.Reporter, p probe) {
		if port, _, ok := p.portReference(); ok && port.Type == intstr.String && port.StrVal != "" && p.resolve(port) == 0 {
			report.At(p.path(), "the container has no port named %s, so the probe never passes", check.Quote(port.StrVal)).Fix("use the port's number, or list the port under that name")
			return
		}
		// A command with alternatives may serve the head and the workers alike, and another program may listen on any port.
		command, pod := p.command(), &p.start.Template.Spec
		if strings.Contains(command, "||") || strings.Contains(command, "if ") || len(pod.Containers) > 1 || p.start.Mode == facts.ParamsUnused {
			return
		}
		for _, e := range p.endpoints() {
			if fault, fix := unserved(obj, p, e); fault != "" {
				report.At(p.path(), "%s, so %s", fault, p.failure()).Fix("%s", fix)
				return
			}
		}
	}),
}

const useAgent = "probe /api/local_raylet_healthz on port 52365, or remove the probe and use KubeRay's"

// unserved says why a probe gets no answer from an endpoint, or is empty.
func unserved(obj *facts.Object, p probe, e endpoint) (fault, fix string) {
	head, worker := obj.Starts()[0], p.start.Worker != nil
	dashboard, _ := head.Port("dashboard-port", utils.DefaultDashboardPort)
	gcs, _ := head.Port("port", utils.DefaultGcsServerPort)
	agent, _ := p.start.Port("dashboard-agent-listen-port", utils.DefaultDashboardAgentListenPort)
	host, _ := head.Option("dashboard-host")
	proxy := obj.Service != nil && isProxy(obj, e)
	switch {
	case e.port <= 0:
	case worker && (e.port == dashboard || e.port == gcs):
		return fmt.Sprintf("only the head listens on port %d", e.port), useAgent
	case e.port == gcs && e.path != "":
		return fmt.Sprintf("the GCS on port %d does not speak HTTP", e.port), "use a tcpSocket, or probe /api/gcs_healthz on the dashboard's port"
	case e.port == dashboard && obj.DashboardOff():
		return "the probe calls the dashboard, which is turned off", useAgent
	case e.port == dashboard && p.Exec == nil && facts.Loopback(host.Value):
		return "the kubelet calls the pod's address, and the dashboard listens only on loopback", useAgent
	case e.port != agent && agent > 0 && e.path == "/"+utils.RayAgentRayletHealthPath:
		return fmt.Sprintf("the raylet's health is served on port %d, and the probe calls %d", agent, e.port), "make the probe's port and dashboard-agent-listen-port the same"
	case e.port == agent && e.path == "/api/healthz" && obj.Ray().Before(platform.RayUnifiedHealthCheck):
		return fmt.Sprintf("Ray %s does not serve /api/healthz", obj.Ray()), useAgent
	case proxy && !worker && p.kind != liveness:
		return "the probe waits for Serve's proxy, and KubeRay deploys Serve only once the head is ready", useAgent
	case proxy && worker && p.kind != readiness:
		return "Serve runs a proxy only on workers that have a replica, and on the others the probe fails", "ask for the proxy in the readinessProbe alone"
	}
	return "", ""
}

// A RayService's Service selects every ready worker, and one for ray.io/enable-serve-service every ready pod. Only
// KubeRay's own readiness probe on a RayService's workers keeps out those on which Serve runs no proxy.
var probeWithoutProxy = check.Rule{
	ID:       "probe-without-proxy",
	Severity: finding.Warning,
	Summary:  "Workers turn ready, and so get Serve's traffic, whether or not they run a proxy.",
	Applies: func(obj *facts.Object) bool {
		return obj.OwnsCluster() && (obj.Service != nil || obj.AsksForServeService())
	},
	Check: func(obj *facts.Object, report *check.Reporter) {
		target := namedTarget(obj)
		starts := obj.Starts()
		for i := 1; i < len(starts); i++ {
			s := &starts[i]
			if s.Ray() == nil || len(s.Template.Spec.Containers) > 1 || obj.Cluster.MostPods(s.Group) == 0 {
				continue
			}
			p := probe{s.Ray().ReadinessProbe, readiness, s}
			if p.Probe == nil && obj.Service != nil || p.Probe != nil && p.mayAskProxy(obj) || target != "" && p.resolve(intstr.FromString(target)) == 0 {
				continue
			}
			f := report.At(p.path(), "%s turns ready without a Serve proxy, which runs only on workers that have a replica, so some requests are refused", check.GroupName(s.Group)).
				Fix("have the readinessProbe call /-/healthz on Serve's port")
			if obj.ServeConfig().Get("proxy_location").Data == "HeadOnly" {
				f.Message = check.GroupName(s.Group) + " turns ready and joins the serve Service, but only the head runs a proxy, so some requests are refused"
				f.Fix("use EveryNode, or give serveService a targetPort by a name that only the head's ports have")
			}
		}
	},
}

// namedTarget returns the name by which serveService finds the port on each pod, if it does. It leaves out the pods that lack it.
func namedTarget(obj *facts.Object) string {
	if obj.Service != nil && obj.Service.ServeService != nil && obj.Platform().Has(platform.ServePortsMerged) {
		for _, port := range obj.Service.ServeService.Spec.Ports {
			if port.TargetPort.StrVal != "" {
				return port.TargetPort.StrVal
			}
		}
	}
	return ""
}

// mayAskProxy is false only for a probe that is known to look at something else.
func (p probe) mayAskProxy(obj *facts.Object) bool {
	endpoints, command := p.endpoints(), p.command()
	understood := endpoints != nil || startsPython.MatchString(command) || path.Base(command) == "true"
	grpc, _ := obj.ServeGRPCPort()
	return !understood || strings.Contains(command, "/-/") || slices.ContainsFunc(endpoints, func(e endpoint) bool { return isProxy(obj, e) || e.port == grpc })
}
