// Package accelerator holds the rules on GPUs, TPUs and other devices: what Kubernetes gives a pod, and what KubeRay,
// Ray and the autoscaler each make of it.
package accelerator

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Applies: hasAccelerators, Examples: examples, Rules: []check.Rule{
	acceleratorUnseenByAutoscaler,
	acceleratorMiscounted,
	acceleratorVisibleDevices,
	acceleratorNotOwned,
	acceleratorTypeUnavailable,
	acceleratorDriverOnHead,
	tpuSelector,
	tpuTopology,
	tpuHosts,
	tpuAutoscaler,
}}
