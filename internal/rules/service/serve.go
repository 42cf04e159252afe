package service

import (
	"cmp"
	"slices"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay gives the serve Service the head's ports named serve or, from 1.6 on, serve-*. Only if the head has none
// does it turn to those of serveService, of which it takes, before 1.6, only the one named serve.

var portsNoServe = check.Rule{
	ID:       "ports-no-serve",
	Severity: finding.Warning,
	Summary:  "A head that lists ports must name one serve, or serveService must have ports. A serveService that is left without any is an error.",
	Applies: func(obj *facts.Object) bool {
		return obj.OwnsCluster() && (obj.Service != nil || obj.AsksForServeService())
	},
	Check: func(obj *facts.Object, report *check.Reporter) {
		ports := derivedPorts(obj)
		if slices.ContainsFunc(ports, func(p derivedPort) bool { return p.name == utils.ServingPortName }) {
			return
		}
		const fix = "add {name: serve, containerPort: 8000}"
		var f *check.Finding
		sufficesNow := slices.ContainsFunc(ports, derivedPort.serves)
		switch own := usedServeService(obj.Service); {
		case obj.Service == nil:
			f = report.At(obj.Cluster.Head().RayPath("ports"), "listing ports switches off the defaults, and none is named serve, so KubeRay fails on the serve Service and creates no pods").Fix(fix)
		case own == nil:
			f = report.At(obj.Cluster.Head().RayPath("ports"), "listing ports switches off the defaults, and none is named serve, so the serve Service is never created").Fix(fix)
		case own.Spec.ClusterIP == corev1.ClusterIPNone || own.Spec.Type == corev1.ServiceTypeExternalName,
			slices.ContainsFunc(own.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == utils.ServingPortName }):
			return
		default:
			sufficesNow = sufficesNow || len(own.Spec.Ports) > 0
			f = report.At("spec.serveService", "neither the head nor serveService has a port named serve, so the serve Service has no ports and the API server refuses it").
				Fix("%s to the head's ports", fix).DenyIf(true)
		}
		if sufficesNow {
			f.Without(platform.ServePortsMerged)
		}
	},
}

var portsServeUnreachable = check.Rule{
	ID:       "ports-serve-unreachable",
	Severity: finding.Warning,
	Summary:  "A port of serveService is dropped or leads to no proxy, or Serve's gRPC port is not in the Service.",
	Applies:  func(obj *facts.Object) bool { return obj.Service != nil && obj.Cluster.Head().Ray() != nil },
	Check: func(obj *facts.Object, report *check.Reporter) {
		own := usedServeService(obj.Service)
		grpc, servesGRPC := obj.ServeGRPCPort()
		if own == nil && !servesGRPC {
			return
		}
		c := serviceCheck{obj: obj, serve: true, own: cmp.Or(own, &corev1.Service{})}
		derived, uses := c.usedPorts()
		merged := obj.Platform().Has(platform.ServePortsMerged)
		passesGRPC := slices.ContainsFunc(derived, func(p derivedPort) bool { return int64(p.number) == grpc })
		for i, p := range c.own.Spec.Ports[:min(len(c.own.Spec.Ports), maxServePorts)] {
			field, target := finding.Path("spec.serveService.spec.ports").Index(i), targetOf(obj.Cluster.Head(), p)
			switch {
			case !uses(i):
				// A port that only repeats what the Service gets anyway loses nothing.
				if p.NodePort != 0 || !slices.ContainsFunc(derived, func(d derivedPort) bool { return d.number == p.Port }) {
					report.At(field, "KubeRay drops port %d, since no port of the head that is named serve or serve-* has its name", p.Port).
						Fix("name it serve, or list a head port under the same name, which starts with serve-")
				}
			case !merged:
				if p.NodePort != 0 || int64(p.Port) != obj.ServePort() {
					report.At(field, "KubeRay keeps none of this port's settings, such as its targetPort and nodePort").
						Fix("write a Service of your own, or upgrade KubeRay").Without(platform.ServePortsMerged)
				}
			case servesGRPC && target == grpc:
				passesGRPC = true
			default:
				checkTarget(obj, report, field, p)
			}
		}
		if servesGRPC && (!passesGRPC || !merged) && c.own.Spec.ClusterIP != corev1.ClusterIPNone {
			f := report.AtValue(obj.ServeConfig().Get("grpc_options"), "the serve Service does not pass port %d, so clients cannot reach Serve's gRPC proxy through it", grpc).
				Fix("list the head's ports, with {name: serve-grpc, containerPort: %d} among them", grpc)
			if !merged {
				f.Fix("write a Service of your own, or upgrade KubeRay").Without(platform.ServePortsMerged)
			}
		}
	},
}

// maxServePorts bounds the ports of serveService that are followed to the pods.
const maxServePorts = 16

// targetOf returns the port of a group's pods that a Service's port leads to, which is 0 for a name that they lack.
func targetOf(g workload.Group, p corev1.ServicePort) int64 {
	if p.TargetPort.StrVal == "" {
		return int64(cmp.Or(p.TargetPort.IntVal, p.Port))
	}
	for i := range g.Template.Spec.Containers {
		if number := utils.FindContainerPort(&g.Template.Spec.Containers[i], p.TargetPort.StrVal, 0); number != 0 {
			return int64(number)
		}
	}
	return 0
}

// checkTarget follows a port that the Service has to the pods behind it.
func checkTarget(obj *facts.Object, report *check.Reporter, field finding.Path, p corev1.ServicePort) {
	head := obj.Cluster.Head()
	target, listens := targetOf(head, p), obj.ServePort()
	switch name := p.TargetPort.StrVal; {
	case name != "" && name != utils.MetricsPortName && !slices.ContainsFunc(obj.Groups(), func(g workload.Group) bool { return targetOf(g, p) != 0 }):
		report.At(field.Child("targetPort"), "no container lists a port named %s, so the serve Service has no endpoints", check.Quote(name)).Fix("set targetPort: %d", listens)
	// A second container may be a proxy in front of Serve, and a port under another name may be meant for anything.
	case name == "" && target != listens && target > 0 && len(head.Template.Spec.Containers) == 1 && (p.Name == utils.ServingPortName || len(obj.Service.ServeService.Spec.Ports) == 1):
		report.At(field.Child("targetPort"), "the serve Service sends requests to port %d of the pods, and Serve listens on %d", target, listens).Fix("set targetPort: %d", listens)
	}
}
