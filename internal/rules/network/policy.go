package network

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var networkPolicyBlocks = check.Rule{
	ID:       "network-policy-blocks",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "NetworkPolicies cut the workers, the submitter or the operator off from the head.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		n := network{obj: obj}
		for name, policy := range state.NetworkPolicies.List(obj.State(), obj.Meta.Namespace) {
			n.names, n.policies = append(n.names, name), append(n.policies, policy)
		}
		// With spec.networkPolicy, KubeRay adds policies of its own.
		if len(n.policies) == 0 || len(n.policies) > maxPolicies || obj.Cluster.NetworkPolicy != nil {
			return
		}
		head, gcs, ok := headAndGCS(obj)
		if !ok || head.Spec.HostNetwork {
			return
		}
		dashboard, known := obj.Starts()[0].Port("dashboard-port", utils.DefaultDashboardPort)
		blocked := func(field finding.Path, name, who string, port int64, consequence string) {
			if name != "" {
				report.At(field.Child("metadata.labels"), "NetworkPolicy %s applies, and none lets %s reach port %d of the head, so %s", check.Quote(name), who, port, consequence).
					Fix("give the pods the labels that a policy allows, or add a policy for this traffic")
			}
		}
		for _, pod := range obj.CreatedPods()[1:] {
			if pod.Group != nil && !pod.Spec.HostNetwork {
				blocked(pod.Path, n.between(pod, head, gcs), pod.Role, gcs, "its workers never join")
			} else if pod.Group == nil && !pod.Cleanup && !pod.Spec.HostNetwork && known {
				blocked(pod.Path, n.between(pod, head, dashboard), pod.Role, dashboard, "the job is never submitted")
			}
		}
		if obj.Kind != workload.RayCluster && known {
			blocked(head.Path, n.isolating(head, networkingv1.PolicyTypeIngress, dashboard, n.mayBeOperator), "the operator", dashboard, "KubeRay never learns the state of the "+obj.Kind)
		}
	},
}

// maxPolicies bounds the work in a namespace that a tenant has filled with them.
const maxPolicies = 200

// network is one namespace's policies.
type network struct {
	obj      *facts.Object
	names    []string
	policies []*networkingv1.NetworkPolicySpec
}

// between returns the name of a policy that keeps one pod from a port of another, or "".
func (n network) between(from, to *podspec.Pod, port int64) string {
	return cmp.Or(n.isolating(to, networkingv1.PolicyTypeIngress, port, n.mayBe(from)), n.isolating(from, networkingv1.PolicyTypeEgress, port, n.mayBe(to)))
}

// isolating returns the name of the first policy that certainly isolates a pod in one direction, unless some
// policy may allow a peer on a port.
func (n network) isolating(pod *podspec.Pod, direction networkingv1.PolicyType, port int64, peer func(networkingv1.NetworkPolicyPeer) bool) (name string) {
	set := labelsOf(n.obj, pod)
	allows := func(ports []networkingv1.NetworkPolicyPort, peers []networkingv1.NetworkPolicyPeer) bool {
		return (len(peers) == 0 || slices.ContainsFunc(peers, peer)) && (len(ports) == 0 || slices.ContainsFunc(ports, func(p networkingv1.NetworkPolicyPort) bool {
			return ptr.Deref(p.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP &&
				(p.Port == nil || p.Port.Type == intstr.String || int64(p.Port.IntVal) <= port && port <= int64(ptr.Deref(p.EndPort, p.Port.IntVal)))
		}))
	}
	for i, policy := range n.policies {
		ingress := direction == networkingv1.PolicyTypeIngress
		byDefault := len(policy.PolicyTypes) == 0 && (ingress || len(policy.Egress) > 0)
		if !byDefault && !slices.Contains(policy.PolicyTypes, direction) || !selects(&policy.PodSelector, set, true) {
			continue
		}
		if ingress && slices.ContainsFunc(policy.Ingress, func(r networkingv1.NetworkPolicyIngressRule) bool { return allows(r.Ports, r.From) }) ||
			!ingress && slices.ContainsFunc(policy.Egress, func(r networkingv1.NetworkPolicyEgressRule) bool { return allows(r.Ports, r.To) }) {
			return ""
		}
		if name == "" && selects(&policy.PodSelector, set, false) {
			name = n.names[i]
		}
	}
	return name
}

func (n network) mayBe(pod *podspec.Pod) func(networkingv1.NetworkPolicyPeer) bool {
	return func(peer networkingv1.NetworkPolicyPeer) bool {
		return (peer.NamespaceSelector == nil || n.obj.State().MaySelect(n.obj.Meta.Namespace, peer.NamespaceSelector)) &&
			(peer.PodSelector == nil || selects(peer.PodSelector, labelsOf(n.obj, pod), true))
	}
}

// mayBeOperator takes any peer outside the namespace for the operator, whose labels are not known.
func (n network) mayBeOperator(peer networkingv1.NetworkPolicyPeer) bool {
	inside := n.obj.Meta.Namespace == metav1.NamespaceDefault || slices.ContainsFunc(n.obj.State().Accounts(state.KubeRayOperator, n.obj.Policy()), func(account string) bool {
		return strings.HasPrefix(account, state.ServiceAccountPrefix+n.obj.Meta.Namespace+":")
	})
	return inside || peer.PodSelector == nil || peer.NamespaceSelector != nil || strings.Contains(peer.PodSelector.String(), "operator")
}
