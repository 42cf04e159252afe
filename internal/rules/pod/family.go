// Package pod predicts what the API server says of the Pods and Jobs that KubeRay creates.
//
// The CRDs check only the shape of a template, so these faults show as an event on a cluster that never becomes
// ready. Kubernetes' own validation cannot be imported; test/differential holds these rules to it.
package pod

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	groupNameInvalid,
	podContainerName,
	podImageMissing,
	podMountWithoutVolume,
	podMountInvalid,
	podVolumeInvalid,
	podRequestAboveLimit,
	podRequestUnequalLimit,
	podResourceInvalid,
	podPortInvalid,
	podEnvInvalid,
	podLabelInvalid,
	podProbeInvalid,
	podTolerationInvalid,
	podAffinityInvalid,
	podRestartPolicy,
	podSecurityContext,
	podSettingInvalid,
}}
