package validate

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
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
func (c *check) derivedPorts() []derivedPort {
	ray := c.Cluster.Head().Ray()
	if ray == nil || len(ray.Ports) == 0 {
		return defaultHeadPorts
	}
	written := ray.Ports
	ports := make([]derivedPort, 0, len(written)+1)
	if addsMetricsPort(written) {
		ports = append(ports, defaultHeadPorts[0])
	}
	var names repeats[string]
	for i, p := range written {
		name := p.Name
		if name == "" {
			name = strconv.Itoa(int(p.ContainerPort)) + "-port"
		}
		if !names.again(name) {
			ports = append(ports, derivedPort{name, p.ContainerPort, i})
		}
	}
	return ports
}

// usedPorts returns the derived ports that the Service has, and says which of the user's own it has beside them.
// The head's Service has all of both. Serve's has the ports named serve or serve-*, each replaced by the user's
// last port of that name; only if there are none does it have all the user's.
func (f serviceForecast) usedPorts() (derived []derivedPort, uses func(i int) bool) {
	all := func(int) bool { return true }
	if !f.serve {
		return f.check.derivedPorts(), all
	}
	last, used := map[string]int{}, map[int]bool{}
	for i, p := range f.own.Spec.Ports {
		last[p.Name] = i
	}
	for _, p := range f.check.derivedPorts() {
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

func (f serviceForecast) duplicatePorts() {
	var numbers repeats[boundPort]
	var names repeats[string]
	derived, uses := f.usedPorts()
	for _, p := range derived {
		names.again(p.name)
		if port := bind(p.number, "", ""); numbers.again(port) && !f.serve {
			f.duplicateContainerPort(port, p.index, derived[0].index < 0)
		}
	}
	if f.own == nil {
		return
	}
	for i, p := range f.own.Spec.Ports {
		at, port := f.at.item("spec.ports", i), bind(p.Port, p.Protocol, "")
		const fix = "remove or change it; KubeRay adds the head container's ports, or its defaults, to those listed here"
		switch {
		case !uses(i):
		case numbers.again(port):
			f.refuse(at.field("port").path(), port.String()+" would be listed twice").fix(fix)
		case p.Name != "" && names.again(p.Name):
			f.refuse(at.field("name").path(), "two ports would be named "+q(p.Name)).fix(fix)
		}
	}
}

func (f serviceForecast) duplicateContainerPort(port boundPort, index int, metricsAdded bool) {
	at := spotAt(f.check.Cluster.Head().RayPath("ports").Index(index))
	if metricsAdded && port.number == utils.DefaultMetricsPort {
		f.refuse(at.field("name").path(), `port 8080 is not named "metrics", and KubeRay adds another 8080 that is`).
			fix(`name it "metrics", or move it to another number`)
		return
	}
	f.refuse(at.field("containerPort").path(), port.String()+" is listed twice, and KubeRay exposes both over TCP").fix("remove one of the two")
}

func (f serviceForecast) ownPorts() {
	if f.own == nil {
		return
	}
	var nodePorts repeats[boundPort]
	derived, uses := f.usedPorts()
	for i, p := range f.own.Spec.Ports {
		if !uses(i) {
			continue
		}
		at := f.at.item("spec.ports", i)
		if p.Name == "" && len(derived)+len(f.own.Spec.Ports) > 1 {
			f.refuse(at.field("name").path(), "a port has no name, and is not the only one").fix("name it")
		}
		f.optionallyNamed(at.field("name"), p.Name, "port name", dnsLabelForm)
		f.portNumber(at.field("port"), p.Port)
		f.protocol(at.field("protocol"), p.Protocol)
		if target := cmp.Or(p.TargetPort, intstr.FromString("")); target != intstr.FromString("") {
			f.portReference(at.field("targetPort"), target)
		}
		if p.NodePort != 0 {
			f.nodePort(at.field("nodePort"), bind(p.NodePort, p.Protocol, ""), &nodePorts)
		}
	}
}

func (f serviceForecast) nodePort(at *spot, port boundPort, taken *repeats[boundPort]) {
	const lowest, highest = 30000, 32767
	switch {
	case f.kind() == corev1.ServiceTypeClusterIP:
		f.refuse(at.path(), "a ClusterIP Service cannot have a nodePort").fix("remove it, or set the type to NodePort")
	case port.number < 0:
		// The API server picks a port, as it does for 0.
	case !f.portNumber(at, port.number):
	case taken.again(port):
		f.refuse(at.path(), "node "+port.String()+" is listed twice").fix("change one of the two")
	case port.number < lowest || port.number > highest:
		f.refuse(at.path(), "the nodePort is outside the usual range").
			fix("use %d to %d, unless the cluster has another --service-node-port-range", lowest, highest).doubtIf(true)
	}
}
