package pod

import (
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/pkg/finding"
)

var podPortInvalid = check.Rule{
	ID:       "pod-port-invalid",
	Severity: finding.Error,
	Summary:  "A container port has an invalid number, name or protocol, or repeats a name or a host port.",
	Check:    forEachPod(podCheck.ports),
}

func (c podCheck) ports(_ fieldpath.Path) {
	shared := fieldcheck.Seen[fieldcheck.Port]{}
	metrics := c.pod.Spec.HostNetwork && !c.submitter() && c.pod.Group.Ray() != nil && facts.AddsMetricsPort(c.pod.Group.Ray().Ports)
	c.containers(func(k podContainer) {
		if len(k.Ports) == 0 {
			return
		}
		c.containerPorts(k)
		if k.init {
			// Init containers run one at a time.
			c.hostPorts(k, fieldcheck.Seen[fieldcheck.Port]{}, false)
		} else {
			c.hostPorts(k, shared, metrics)
		}
	})
}

func (c podCheck) containerPorts(k podContainer) {
	names := fieldcheck.Seen[string]{}
	for i, p := range k.Ports {
		at := k.at.Item("ports", i)
		if p.Name != "" && c.Name(at.Child("name"), p.Name, "port name", fieldcheck.PortName) && names.Again(p.Name) {
			c.Invalid(at.Child("name").Field(), "two ports are named "+check.Quote(p.Name)).Fix("rename one")
		}
		c.PortNumber(at.Child("containerPort"), p.ContainerPort)
		c.Protocol(at.Child("protocol"), p.Protocol)
		if p.HostPort != 0 && c.PortNumber(at.Child("hostPort"), p.HostPort) && c.pod.Spec.HostNetwork && p.HostPort != p.ContainerPort && !k.init {
			c.Invalid(at.Child("hostPort").Field(), "under hostNetwork, hostPort differs from containerPort").Fix("remove hostPort")
		}
	}
}

func (c podCheck) hostPorts(k podContainer, taken fieldcheck.Seen[fieldcheck.Port], metrics bool) {
	for i, p := range k.Ports {
		port := fieldcheck.NewPort(p.HostPort, p.Protocol, p.HostIP)
		if port.Number == 0 && c.pod.Spec.HostNetwork {
			port.Number = p.ContainerPort
		}
		switch {
		case port.Number == 0:
		case taken.Again(port):
			c.Invalid(k.at.Item("ports", i).Field(), "the pod takes the host's "+port.String()+" twice").Fix("remove or change one of the two")
		case metrics && port == fieldcheck.NewPort(utils.DefaultMetricsPort, "", ""):
			c.Invalid(k.at.Item("ports", i).Field(), "KubeRay adds port 8080 for metrics, which under hostNetwork takes the host's port twice").
				Fix(`give the Ray container a port named "metrics"`)
		}
	}
}
