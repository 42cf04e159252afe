package facts

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/workload"
)

// wholeNodeDevices is the number of GPUs or other devices from which a pod usually has a node to itself.
const wholeNodeDevices = 4

// OnePerNode reports whether a group is evidently meant to run one pod on each node: it keeps its pods apart, or
// each asks for about a node's devices.
func OnePerNode(g workload.Group) bool {
	pod := &g.Template.Spec
	if pod.Affinity != nil && pod.Affinity.PodAntiAffinity != nil && len(pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 {
		return true
	}
	for name, amount := range g.Ray().Resources.Limits {
		if strings.Contains(string(name), "/") && amount.CmpInt64(wholeNodeDevices) >= 0 {
			return true
		}
	}
	return g.Hosts() > 1 || slices.ContainsFunc(pod.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == corev1.LabelHostname })
}
