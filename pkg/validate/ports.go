package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay builds the head Service from the ports of the head's Ray container. Listing any switches off the defaults.

// headPort returns the head Service's first port that matches, as its name and the pod's port behind it.
func (c *check) headPort(matches func(corev1.ContainerPort) bool) (corev1.ContainerPort, bool) {
	if custom := c.Cluster.HeadGroupSpec.HeadService; custom != nil {
		for _, own := range custom.Spec.Ports {
			if port := (corev1.ContainerPort{Name: own.Name, ContainerPort: cmp.Or(own.TargetPort.IntVal, own.Port)}); matches(port) {
				return port, true
			}
		}
	}
	for _, derived := range c.derivedPorts() {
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
func (c *check) headServiceType() (corev1.ServiceType, finding.Path) {
	if custom := c.Cluster.HeadGroupSpec.HeadService; custom != nil && custom.Spec.Type != "" {
		return custom.Spec.Type, "headService.spec.type"
	}
	return c.Cluster.HeadGroupSpec.ServiceType, "serviceType"
}

func published(t corev1.ServiceType) bool {
	return t == corev1.ServiceTypeLoadBalancer || t == corev1.ServiceTypeNodePort
}

func noDashboardPort(c *check) {
	if _, ok := c.headPort(named(utils.DashboardPortName)); ok {
		return
	}
	consequence := "KubeRay never finds the dashboard and the " + c.Kind + " stays initializing"
	if c.Kind == workload.RayCluster {
		consequence = "no RayJob can be submitted to this cluster"
	}
	c.report(c.Cluster.Head().RayPath("ports"), "listing ports switches off the defaults, and none is named dashboard, so %s", consequence).
		fix("add {name: dashboard, containerPort: 8265}").doubtIf(c.Kind == workload.RayCluster)
}

// A headless Service, the default, resolves to the pod and so passes every port. Others pass only their own.
func noGCSPort(c *check) {
	serviceType, _ := c.headServiceType()
	custom := c.Cluster.HeadGroupSpec.HeadService
	if !published(serviceType) && (custom == nil || custom.Spec.ClusterIP == corev1.ClusterIPNone) {
		return
	}
	port, known := c.rayStarts()[0].port("port", utils.DefaultGcsServerPort)
	joins := slices.ContainsFunc(c.rayStarts()[1:], func(s start) bool { return c.Cluster.MostPods(s.Group) > 0 })
	if _, ok := c.headPort(numbered(port)); known && joins && !ok {
		c.report(c.Cluster.Head().RayPath("ports"), "the head Service does not pass port %d, so workers cannot reach the head", port).
			fix("add {name: gcs-server, containerPort: %d}", port).
			doubtIf(slices.ContainsFunc(c.rayStarts(), func(s start) bool { return s.mode == unused || has(s.Params, "address") }))
	}
}

func noServePort(c *check) {
	serves := func(port corev1.ContainerPort) bool {
		return port.Name == utils.ServingPortName || strings.HasPrefix(port.Name, utils.ServingPortName+"-")
	}
	if ray := c.Cluster.Head().Ray(); ray != nil && len(ray.Ports) > 0 && !slices.ContainsFunc(ray.Ports, serves) && c.Service.ServeService == nil {
		c.report(c.Cluster.Head().RayPath("ports"), "listing ports switches off the defaults, and none is named serve, so the serve Service is never created").
			fix("add {name: serve, containerPort: 8000}")
	}
}

func dashboardPortMismatch(c *check) {
	head := c.rayStarts()[0]
	listens, known := head.port("dashboard-port", utils.DefaultDashboardPort)
	port, ok := c.headPort(named(utils.DashboardPortName))
	// A second container may be a proxy in front of the dashboard.
	if !known || !ok || head.mode == unused || int64(port.ContainerPort) == listens || len(head.Template.Spec.Containers) != 1 {
		return
	}
	c.report(head.RayPath("ports"), "the port named dashboard is %d but Ray listens on %d, so KubeRay cannot reach it", port.ContainerPort, listens).
		fix("make that port and rayStartParams' dashboard-port the same")
}

// The dashboard's job API runs any code that is sent to it.
func exposedDashboard(c *check) {
	serviceType, field := c.headServiceType()
	by := "a " + string(serviceType) + " Service"
	if ingress := c.Cluster.HeadGroupSpec.EnableIngress; !published(serviceType) {
		if ingress == nil || !*ingress {
			return
		}
		field, by = "enableIngress", "an Ingress"
	}
	head := c.rayStarts()[0]
	mode, _ := head.Env(utils.RAY_AUTH_MODE_ENV_VAR)
	host, _ := head.param("dashboard-host")
	if utils.IsAuthEnabled(c.Cluster.RayClusterSpec) && mode == nil || mode != nil && mode.Value == "token" || loopback(host.value) || c.dashboardOff() {
		return
	}
	listens, _ := head.port("dashboard-port", utils.DefaultDashboardPort)
	if _, ok := c.headPort(func(p corev1.ContainerPort) bool { return named(utils.DashboardPortName)(p) || numbered(listens)(p) }); ok {
		c.report(head.Path.Child(string(field)), "%s publishes the dashboard without token auth, so anyone who reaches it can run code on the cluster", by).
			fix("set authOptions.mode: token (Ray 2.52 or later), or keep the head Service internal")
	}
}
