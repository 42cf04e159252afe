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

// KubeRay builds the head Service from the ports of the head's Ray container. Listing any switches off the defaults.

// headPort returns the head Service's first port that matches, as its name and the pod's port behind it.
func headPort(obj *facts.Object, matches func(corev1.ContainerPort) bool) (corev1.ContainerPort, bool) {
	if custom := obj.Cluster.HeadGroupSpec.HeadService; custom != nil {
		for _, own := range custom.Spec.Ports {
			if port := (corev1.ContainerPort{Name: own.Name, ContainerPort: cmp.Or(own.TargetPort.IntVal, own.Port)}); matches(port) {
				return port, true
			}
		}
	}
	for _, derived := range derivedPorts(obj) {
		if port := (corev1.ContainerPort{Name: derived.name, ContainerPort: derived.number}); matches(port) {
			return port, true
		}
	}
	return corev1.ContainerPort{}, false
}

func named(name string) func(corev1.ContainerPort) bool {
	return func(port corev1.ContainerPort) bool { return port.Name == name }
}

func numbered(number int64) func(corev1.ContainerPort) bool {
	return func(port corev1.ContainerPort) bool { return int64(port.ContainerPort) == number }
}

// headServiceType returns the head Service's type, and the field that sets it.
func headServiceType(obj *facts.Object) (corev1.ServiceType, finding.Path) {
	if custom := obj.Cluster.HeadGroupSpec.HeadService; custom != nil && custom.Spec.Type != "" {
		return custom.Spec.Type, "headService.spec.type"
	}
	return obj.Cluster.HeadGroupSpec.ServiceType, "serviceType"
}

func published(t corev1.ServiceType) bool {
	return t == corev1.ServiceTypeLoadBalancer || t == corev1.ServiceTypeNodePort
}

// Nothing but a job or a service needs the port, so a plain RayCluster is judged when a job selects it.
var portsNoDashboard = check.Rule{
	ID:       "ports-no-dashboard",
	Severity: finding.Error,
	Summary:  "The head of a job or a service that lists ports must name one dashboard. For a cluster that a job selects this is a warning.",
	Applies:  func(obj *facts.Object) bool { return obj.Kind != workload.RayCluster },
	Check: func(obj *facts.Object, report *check.Reporter) {
		const fix = "add {name: dashboard, containerPort: 8265}"
		if !obj.OwnsCluster() {
			if obj.Head().NoDashboardPort {
				report.At(obj.Job.Path.Child("clusterSelector").Key(utils.RayJobClusterSelectorKey), "the head of RayCluster %s lists ports and none is named dashboard, so KubeRay never finds the dashboard and the job stays initializing",
					check.Quote(obj.Job.SelectedCluster())).Fix("%s to that head's ports", fix).WarnIf(true)
			}
		} else if _, ok := headPort(obj, named(utils.DashboardPortName)); !ok {
			report.At(obj.Cluster.Head().RayPath("ports"), "listing ports switches off the defaults, and none is named dashboard, so KubeRay never finds the dashboard and the %s stays initializing", obj.Kind).Fix(fix)
		}
	},
}

// A headless Service, the default, resolves to the pod and so passes every port. Others pass only their own.
var portsNoGCS = check.Rule{
	ID:       "ports-no-gcs",
	Severity: finding.Error,
	Summary:  "A head Service that is not headless must pass the GCS port.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		serviceType, _ := headServiceType(obj)
		custom := obj.Cluster.HeadGroupSpec.HeadService
		byDefault := !published(serviceType) && custom == nil
		if !published(serviceType) && custom != nil && custom.Spec.ClusterIP == corev1.ClusterIPNone || byDefault && obj.Platform().Has(platform.HeadlessHeadService) {
			return
		}
		port, known := obj.Starts()[0].Port("port", utils.DefaultGcsServerPort)
		joins := slices.ContainsFunc(obj.Starts()[1:], func(s facts.Start) bool { return obj.Cluster.MostPods(s.Group) > 0 })
		if _, ok := headPort(obj, numbered(port)); known && joins && !ok {
			f := report.At(obj.Cluster.Head().RayPath("ports"), "the head Service does not pass port %d, so workers cannot reach the head", port).
				Fix("add {name: gcs-server, containerPort: %d}", port).
				WarnIf(slices.ContainsFunc(obj.Starts(), func(s facts.Start) bool { return s.Mode == facts.ParamsUnused || facts.Has(s.Params, "address") }))
			if byDefault {
				f.Without(platform.HeadlessHeadService)
			}
		}
	},
}

var portsDashboardMismatch = check.Rule{
	ID:       "ports-dashboard-mismatch",
	Severity: finding.Warning,
	Summary:  "The port named dashboard is not the one that Ray listens on.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Starts()[0]
		listens, known := head.Port("dashboard-port", utils.DefaultDashboardPort)
		port, ok := headPort(obj, named(utils.DashboardPortName))
		// A second container may be a proxy in front of the dashboard.
		if !known || !ok || head.Mode == facts.ParamsUnused || int64(port.ContainerPort) == listens || len(head.Template.Spec.Containers) != 1 {
			return
		}
		report.At(head.RayPath("ports"), "the port named dashboard is %d but Ray listens on %d, so KubeRay cannot reach it", port.ContainerPort, listens).
			Fix("make that port and rayStartParams' dashboard-port the same")
	},
}

// The dashboard's job API runs any code that is sent to it.
var exposureDashboard = check.Rule{
	ID:       "exposure-dashboard",
	Severity: finding.Warning,
	Summary:  "A LoadBalancer, NodePort or Ingress publishes the dashboard without token auth.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		serviceType, field := headServiceType(obj)
		by := "a " + string(serviceType) + " Service"
		if ingress := obj.Cluster.HeadGroupSpec.EnableIngress; !published(serviceType) {
			if ingress == nil || !*ingress {
				return
			}
			field, by = "enableIngress", "an Ingress"
		}
		head := obj.Starts()[0]
		mode, _ := head.Env(utils.RAY_AUTH_MODE_ENV_VAR)
		host, _ := head.Option("dashboard-host")
		if utils.IsAuthEnabled(obj.Cluster.RayClusterSpec) && mode == nil || mode != nil && mode.Value == "token" || facts.Loopback(host.Value) || obj.DashboardOff() {
			return
		}
		listens, _ := head.Port("dashboard-port", utils.DefaultDashboardPort)
		if _, ok := headPort(obj, func(p corev1.ContainerPort) bool { return named(utils.DashboardPortName)(p) || numbered(listens)(p) }); ok {
			report.At(head.Path.Child(string(field)), "%s publishes the dashboard without token auth, so anyone who reaches it can run code on the cluster", by).
				Fix("set authOptions.mode: token (Ray 2.52 or later), or keep the head Service internal")
		}
	},
}
