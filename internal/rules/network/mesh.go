package network

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
)

const injectKey = "sidecar.istio.io/inject"

var networkMeshMTLS = check.Rule{
	ID:       "network-mesh-mtls",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "The head's Istio sidecar demands mutual TLS, which a worker does not speak.",
	Applies:  func(obj *facts.Object) bool { return obj.State().Known(state.PeerAuthentications.Descriptor) },
	Check: func(obj *facts.Object, report *check.Reporter) {
		head, port, ok := headAndGCS(obj)
		if !ok || !injected(obj, head) || !strict(obj, head, port) {
			return
		}
		for _, pod := range obj.CreatedPods()[1:] {
			field := pod.Path.Child("metadata.labels").Key(injectKey)
			switch {
			case pod.Group == nil:
			case !injected(obj, pod):
				report.At(field, "the head demands mutual TLS and %s has no Istio sidecar, so its workers never join", pod.Role).Fix("put all groups into the mesh, or none")
			case pod.Annotations["sidecar.istio.io/nativeSidecar"] != "true":
				// Neither the mesh's default for native sidecars nor the operator's setting can be seen.
				report.At(field, "the head demands mutual TLS, and the init container of %s runs before an Istio sidecar that is not native, so it never reaches the head", pod.Role).
					Fix(`annotate the pods with sidecar.istio.io/nativeSidecar: "true", or label all groups with %s: "false"`, injectKey).WarnIf(true)
			}
		}
	},
}

func injected(obj *facts.Object, pod *podspec.Pod) bool {
	namespace, own := obj.Namespace().Labels, cmp.Or(pod.Labels[injectKey], pod.Annotations[injectKey])
	if own == "false" || namespace["istio-injection"] == "disabled" || pod.Spec.HostNetwork {
		return false
	}
	return namespace["istio-injection"] == "enabled" || namespace["istio.io/rev"] != "" || pod.Labels[injectKey] == "true" || pod.Labels["istio.io/rev"] != ""
}

// strict reports whether the head's sidecar refuses plain text on a port. The narrowest setting wins.
func strict(obj *facts.Object, head *podspec.Pod, port int64) bool {
	number := strconv.FormatInt(port, 10)
	excluded := strings.Split(strings.ReplaceAll(head.Annotations["traffic.sidecar.istio.io/excludeInboundPorts"], " ", ""), ",")
	if _, narrowed := head.Annotations["traffic.sidecar.istio.io/includeInboundPorts"]; narrowed || slices.Contains(excluded, number) {
		return false
	}
	var ofPort, ofPod, ofNamespace, ofMesh string
	mode := func(m state.MTLS) string { return strings.TrimPrefix(m.Mode, "UNSET") }
	for _, p := range state.PeerAuthentications.List(obj.State(), obj.Meta.Namespace) {
		if len(p.Selector.MatchLabels) == 0 {
			ofNamespace = mode(p.MTLS)
		} else if selects(&metav1.LabelSelector{MatchLabels: p.Selector.MatchLabels}, labelsOf(obj, head), mode(p.MTLS) != "STRICT") {
			ofPort, ofPod = mode(p.Ports[number]), mode(p.MTLS)
		}
	}
	for _, p := range state.PeerAuthentications.List(obj.State(), state.MeshRoot) {
		if len(p.Selector.MatchLabels) == 0 {
			ofMesh = mode(p.MTLS)
		}
	}
	return cmp.Or(ofPort, ofPod, ofNamespace, ofMesh) == "STRICT"
}
