package facts

import (
	"slices"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
)

// AddsMetricsPort reports whether KubeRay appends port 8080 to these ports of a Ray container.
func AddsMetricsPort(ports []corev1.ContainerPort) bool {
	return !slices.ContainsFunc(ports, func(p corev1.ContainerPort) bool { return p.Name == utils.MetricsPortName })
}
