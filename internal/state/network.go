package state

import networkingv1 "k8s.io/api/networking/v1"

// NetworkPolicies are kept as their specs.
var NetworkPolicies = newKind(Descriptor{
	Kind: "NetworkPolicy", Group: networkingv1.GroupName, Resource: "networkpolicies", Versions: []string{"v1"}, Namespaced: true,
	Optional: true, Permission: NetworkPermission,
}, func(_ *metadata, spec *networkingv1.NetworkPolicySpec) (*networkingv1.NetworkPolicySpec, error) {
	return new(*spec), nil
})

// PeerAuthentication says whether Istio's sidecars demand mutual TLS.
type PeerAuthentication struct {
	Selector struct {
		MatchLabels map[string]string `json:"matchLabels"`
	} `json:"selector"`
	MTLS  MTLS            `json:"mtls"`
	Ports map[string]MTLS `json:"portLevelMtls"`
}

// MTLS is one setting of a PeerAuthentication.
type MTLS struct {
	Mode string `json:"mode"`
}

// PeerAuthentications are Istio's.
var PeerAuthentications = newKind(Descriptor{
	Kind: "PeerAuthentication", Group: "security.istio.io", Resource: "peerauthentications", Versions: []string{"v1", "v1beta1"}, Namespaced: true,
	Optional: true, Permission: NetworkPermission,
}, func(_ *metadata, spec *PeerAuthentication) (*PeerAuthentication, error) { return new(*spec), nil })

// MeshRoot is the namespace whose PeerAuthentication holds for the whole mesh.
const MeshRoot = "istio-system"
