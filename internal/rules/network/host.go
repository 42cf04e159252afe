package network

import (
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

func onHostNetwork(obj *facts.Object) bool {
	return slices.ContainsFunc(obj.UsedPods(), func(pod workload.Pod) bool { return pod.Spec.HostNetwork })
}

// Under hostNetwork, the policy ClusterFirst falls back to the node's resolver.
var networkHostDNS = check.Rule{
	ID:       "network-host-dns",
	Severity: finding.Warning,
	Summary:  "A pod on the host's network needs dnsPolicy: ClusterFirstWithHostNet to find the head's Service.",
	Applies:  onHostNetwork,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, pod := range obj.UsedPods() {
			policy := pod.Spec.DNSPolicy
			if !pod.Spec.HostNetwork || policy == corev1.DNSClusterFirstWithHostNet || policy == corev1.DNSNone || pod.Spec.DNSConfig != nil {
				continue
			}
			var consequence string
			switch g := pod.Group; {
			case g == nil:
				consequence = "the submitter cannot find the head's Service"
			case g.Worker != nil:
				consequence = check.GroupName(*g) + " cannot find the head's Service, and its workers never join"
			case inCluster(obj.RedisHost()):
				consequence = "the head cannot find the Service of its Redis"
			default:
				continue
			}
			report.At(pod.Path.Child("spec.dnsPolicy"), "under hostNetwork the pod uses the node's DNS, so %s", consequence).
				Fix("set dnsPolicy: %s", corev1.DNSClusterFirstWithHostNet).Repair(string(corev1.DNSClusterFirstWithHostNet))
		}
	},
}

func inCluster(host string) bool {
	return host != "" && host != "localhost" && !strings.ContainsAny(host, ".:") || strings.Contains(host+".", ".svc.")
}

// hostPorts returns the ports that the scheduler reserves on a node for a pod on the host's network: all that its
// containers list, and the one that KubeRay adds for metrics.
func hostPorts(g workload.Group) []int32 {
	var ports []int32
	if facts.AddsMetricsPort(g.Ray().Ports) {
		ports = append(ports, utils.DefaultMetricsPort)
	}
	for i := range g.Template.Spec.Containers {
		for _, port := range g.Template.Spec.Containers[i].Ports {
			ports = append(ports, port.ContainerPort)
		}
	}
	return ports
}

// maxCompared bounds the groups, and the ports of each, that are compared in pairs.
const maxCompared = 32

// The scheduler keeps two pods apart if they list the same port. It knows nothing of the ports that Ray opens unlisted.
var networkHostPorts = check.Rule{
	ID:       "network-host-ports",
	Severity: finding.Warning,
	Summary:  "Pods on the host's network need a node each, or else collide on the port of Ray's agent. Groups that are evidently meant for whole nodes draw nothing.",
	Applies:  onHostNetwork,
	Check: func(obj *facts.Object, report *check.Reporter) {
		type tenant struct {
			group  workload.Group
			listed []int32
			agent  int64
		}
		var earlier []tenant
		for _, s := range obj.Starts() {
			if s.Ray() == nil || !s.Template.Spec.HostNetwork || obj.Cluster.MostPods(s.Group) == 0 || facts.OnePerNode(s.Group) {
				continue
			}
			field, listed := s.Path.Child("template.spec.hostNetwork"), hostPorts(s.Group)
			if obj.Cluster.MostPods(s.Group) > 1 {
				report.At(field, "under hostNetwork every pod of %s takes port %d of its node, so no two share a node, and those beyond the number of nodes stay Pending", check.GroupName(s.Group), listed[0]).
					Fix("remove hostNetwork, or use one large pod for each node and say so with a required podAntiAffinity")
			}
			agent, _ := s.Port("dashboard-agent-listen-port", utils.DefaultDashboardAgentListenPort)
			if agent <= 0 || s.Mode == facts.ParamsUnused || len(earlier) >= maxCompared || len(listed) > maxCompared {
				continue
			}
			if i := slices.IndexFunc(earlier, func(t tenant) bool {
				return t.agent == agent && !slices.ContainsFunc(listed, func(port int32) bool { return slices.Contains(t.listed, port) }) &&
					!labels.Conflicts(t.group.Template.Spec.NodeSelector, s.Template.Spec.NodeSelector)
			}); i >= 0 {
				report.At(s.ParamPath("dashboard-agent-listen-port"), "%s can share a node with %s, and under hostNetwork both agents want port %d, so one of them fails", check.GroupName(s.Group), check.GroupName(earlier[i].group), agent).
					Fix("give each group its own dashboard-agent-listen-port and range of worker ports, or keep them apart")
			}
			earlier = append(earlier, tenant{s.Group, listed, agent})
		}
	},
}
