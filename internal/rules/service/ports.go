package service

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// derivedPort is a port that KubeRay puts in the head's Service. It is always TCP.
type derivedPort struct {
	name   string
	number int32
	// index is that of the Ray container's port, or negative for one of KubeRay's defaults.
	index int
}

func (p derivedPort) serves() bool {
	return p.name == utils.ServingPortName || strings.HasPrefix(p.name, utils.ServingPortName+"-")
}

var defaultHeadPorts = []derivedPort{
	{utils.MetricsPortName, utils.DefaultMetricsPort, -1},
	{utils.ClientPortName, utils.DefaultClientPort, -1},
	{utils.GcsServerPortName, utils.DefaultGcsServerPort, -1},
	{utils.DashboardPortName, utils.DefaultDashboardPort, -1},
	{utils.ServingPortName, utils.DefaultServingPort, -1},
}

// derivedPorts returns the head container's ports, once for each name, or the defaults if it has none.
// A port for metrics is always among them.
func derivedPorts(obj *facts.Object) []derivedPort {
	ray := obj.Cluster.Head().Ray()
	if ray == nil || len(ray.Ports) == 0 {
		return defaultHeadPorts
	}
	written := ray.Ports
	ports := make([]derivedPort, 0, len(written)+1)
	if facts.AddsMetricsPort(written) {
		ports = append(ports, defaultHeadPorts[0])
	}
	names := fieldcheck.Seen[string]{}
	for i, p := range written {
		name := p.Name
		if name == "" {
			name = strconv.Itoa(int(p.ContainerPort)) + "-port"
		}
		if !names.Again(name) {
			ports = append(ports, derivedPort{name, p.ContainerPort, i})
		}
	}
	return ports
}

// usedPorts returns the derived ports that the Service has, and says which of the user's own it has beside them.
// The head's Service has all of both. Serve's has the ports named serve or serve-*, each replaced by the user's
// last port of that name; only if there are none does it have all the user's.
func (c serviceCheck) usedPorts() (derived []derivedPort, uses func(i int) bool) {
	all := func(int) bool { return true }
	if !c.serve {
		return derivedPorts(c.obj), all
	}
	last, used := map[string]int{}, map[int]bool{}
	for i, p := range c.own.Spec.Ports {
		last[p.Name] = i
	}
	for _, p := range derivedPorts(c.obj) {
		if !p.serves() {
			continue
		}
		if i, replaced := last[p.name]; replaced {
			used[i] = true
		} else {
			derived = append(derived, p)
		}
	}
	if len(derived)+len(used) == 0 {
		return nil, all
	}
	return derived, func(i int) bool { return used[i] }
}

var portsDuplicate = check.Rule{
	ID:       "ports-duplicate",
	Severity: finding.Error,
	Summary:  "A Service would list a port or a port name twice, counting the ports that KubeRay adds.",
	Applies:  facts.OwnsCluster,
	Check:    forEachService(ofUsedPorts(serviceCheck.duplicatePorts)),
}

func (c serviceCheck) duplicatePorts() {
	if c.own == nil && len(c.obj.Cluster.Head().Ray().Ports) == 0 {
		return
	}
	numbers := fieldcheck.Seen[fieldcheck.Port]{}
	names := fieldcheck.Seen[string]{}
	derived, uses := c.usedPorts()
	for _, p := range derived {
		names.Again(p.name)
		if port := fieldcheck.NewPort(p.number, "", ""); numbers.Again(port) && !c.serve {
			c.duplicateContainerPort(port, p.index, derived[0].index < 0)
		}
	}
	if c.own == nil {
		return
	}
	for i, p := range c.own.Spec.Ports {
		at, port := c.at.Item("spec.ports", i), fieldcheck.NewPort(p.Port, p.Protocol, "")
		const fix = "remove or change it; KubeRay adds the head container's ports, or its defaults, to those listed here"
		switch {
		case !uses(i):
		case numbers.Again(port):
			c.Invalid(at.Child("port").Field(), port.String()+" would be listed twice").Fix(fix)
		case p.Name != "" && names.Again(p.Name):
			c.Invalid(at.Child("name").Field(), "two ports would be named "+check.Quote(p.Name)).Fix(fix)
		}
	}
}

func (c serviceCheck) duplicateContainerPort(port fieldcheck.Port, index int, metricsAdded bool) {
	at := fieldpath.Item(c.obj.Cluster.Head().Path, "template.spec.containers[0].ports", index)
	if metricsAdded && port.Number == utils.DefaultMetricsPort {
		c.Invalid(at.Child("name").Field(), `port 8080 is not named "metrics", and KubeRay adds another 8080 that is`).
			Fix(`name it "metrics", or move it to another number`)
		return
	}
	c.Invalid(at.Child("containerPort").Field(), port.String()+" is listed twice, and KubeRay exposes both over TCP").Fix("remove one of the two")
}

var servicePortInvalid = check.Rule{
	ID:       "service-port-invalid",
	Severity: finding.Error,
	Summary:  "A port of headService or serveService is invalid.",
	Applies:  facts.OwnsCluster,
	Check:    forEachService(ofUsedPorts(serviceCheck.ownPorts)),
}

func (c serviceCheck) ownPorts() {
	if c.own == nil {
		return
	}
	nodePorts := fieldcheck.Seen[fieldcheck.Port]{}
	derived, uses := c.usedPorts()
	for i, p := range c.own.Spec.Ports {
		if !uses(i) {
			continue
		}
		at := c.at.Item("spec.ports", i)
		if p.Name == "" && len(derived)+len(c.own.Spec.Ports) > 1 {
			c.Invalid(at.Child("name").Field(), "a port has no name, and is not the only one").Fix("name it")
		}
		c.OptionalName(at.Child("name"), p.Name, "port name", fieldcheck.DNSLabel)
		c.PortNumber(at.Child("port"), p.Port)
		c.Protocol(at.Child("protocol"), p.Protocol)
		if target := cmp.Or(p.TargetPort, intstr.FromString("")); target != intstr.FromString("") {
			c.PortReference(at.Child("targetPort"), target)
		}
		if p.NodePort != 0 {
			c.nodePort(at.Child("nodePort"), fieldcheck.NewPort(p.NodePort, p.Protocol, ""), nodePorts)
		}
	}
}

func (c serviceCheck) nodePort(at *fieldpath.Path, port fieldcheck.Port, taken fieldcheck.Seen[fieldcheck.Port]) {
	const lowest, highest = 30000, 32767
	switch {
	case c.kind() == corev1.ServiceTypeClusterIP:
		c.Invalid(at.Field(), "a ClusterIP Service cannot have a nodePort").Fix("remove it, or set the type to NodePort")
	case port.Number < 0:
		// The API server picks a port, as it does for 0.
	case !c.PortNumber(at, port.Number):
	case taken.Again(port):
		c.Invalid(at.Field(), "node "+port.String()+" is listed twice").Fix("change one of the two")
	case port.Number < lowest || port.Number > highest:
		c.Invalid(at.Field(), "the nodePort is outside the usual range").
			Fix("use %d to %d, unless the cluster has another --service-node-port-range", lowest, highest).WarnIf(true)
	}
}

// ofUsedPorts wraps a check of a Service's ports. An older KubeRay replaces those of serveService.
func ofUsedPorts(checkPorts func(serviceCheck)) func(serviceCheck) {
	return func(c serviceCheck) {
		if c.serve {
			c.Report.With(platform.ServePortsMerged, func() { checkPorts(c) })
		} else {
			checkPorts(c)
		}
	}
}
