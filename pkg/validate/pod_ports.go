package validate

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// boundPort is what must be unique among a pod's host ports or a Service's ports.
type boundPort struct {
	number   int32
	protocol corev1.Protocol
	address  string
}

func bind(number int32, protocol corev1.Protocol, address string) boundPort {
	return boundPort{number, cmp.Or(protocol, corev1.ProtocolTCP), address}
}

func (p boundPort) String() string { return "port " + strconv.Itoa(int(p.number)) }

// addsMetricsPort reports whether KubeRay appends port 8080 to these ports of a Ray container.
func addsMetricsPort(ports []corev1.ContainerPort) bool {
	return !slices.ContainsFunc(ports, func(p corev1.ContainerPort) bool { return p.Name == utils.MetricsPortName })
}

func (f forecast) ports(spec spot) {
	var shared repeats[boundPort]
	metrics := f.pod.Spec.HostNetwork && !f.submitter() && f.pod.Group.Ray() != nil && addsMetricsPort(f.pod.Group.Ray().Ports)
	f.containers(spec, func(k podContainer) {
		if len(k.Ports) == 0 {
			return
		}
		f.containerPorts(k)
		if k.init {
			// Init containers run one at a time.
			f.hostPorts(k, &repeats[boundPort]{}, false)
		} else {
			f.hostPorts(k, &shared, metrics)
		}
	})
}

func (f forecast) containerPorts(k podContainer) {
	var names repeats[string]
	for i, p := range k.Ports {
		at := k.at.item("ports", i)
		if p.Name != "" && f.named(at.field("name"), p.Name, "port name", portNameForm) && names.again(p.Name) {
			f.refuse(at.field("name").path(), "two ports are named "+q(p.Name)).fix("rename one")
		}
		f.portNumber(at.field("containerPort"), p.ContainerPort)
		f.protocol(at.field("protocol"), p.Protocol)
		if p.HostPort != 0 && f.portNumber(at.field("hostPort"), p.HostPort) && f.pod.Spec.HostNetwork && p.HostPort != p.ContainerPort && !k.init {
			f.refuse(at.field("hostPort").path(), "under hostNetwork, hostPort differs from containerPort").fix("remove hostPort")
		}
	}
}

func (f forecast) hostPorts(k podContainer, taken *repeats[boundPort], metrics bool) {
	for i, p := range k.Ports {
		port := bind(p.HostPort, p.Protocol, p.HostIP)
		if port.number == 0 && f.pod.Spec.HostNetwork {
			port.number = p.ContainerPort
		}
		switch {
		case port.number == 0:
		case taken.again(port):
			f.refuse(k.at.item("ports", i).path(), "the pod takes the host's "+port.String()+" twice").fix("remove or change one of the two")
		case metrics && port == bind(utils.DefaultMetricsPort, "", ""):
			f.refuse(k.at.item("ports", i).path(), "KubeRay adds port 8080 for metrics, which under hostNetwork takes the host's port twice").
				fix(`give the Ray container a port named "metrics"`)
		}
	}
}

func (f forecast) portNumber(at *spot, number int32) bool {
	return f.between(at, int64(number), "the port number", 1, math.MaxUint16)
}

func (f forecast) protocol(at *spot, protocol corev1.Protocol) {
	f.among(at, string(protocol), "protocol", "", "TCP", "UDP", "SCTP")
}

// portReference checks a port that is given by number or by name.
func (f forecast) portReference(at *spot, port intstr.IntOrString) {
	if port.Type == intstr.Int {
		f.portNumber(at, port.IntVal)
	} else if _, err := strconv.ParseUint(port.StrVal, 10, 16); err == nil {
		f.refuse(at.path(), "the port "+q(port.StrVal)+" is in quotes, which makes it an invalid name").fix("remove the quotes")
	} else {
		f.named(at, port.StrVal, "port name", portNameForm)
	}
}
