// Package autoscaler holds the rules on Ray's in-tree autoscaler.
package autoscaler

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	autoscalerNoCPU,
	autoscalerStartParams,
	autoscalerNoStartParams,
	autoscalerNoWorkers,
	autoscalerHeadPort,
	autoscalerNoToken,
	autoscalerNoMaxReplicas,
	autoscalerNotEnabled,
	autoscalerV2Required,
	autoscalerV1Restart,
	autoscalerConflict,
	autoscalerTimeoutNegative,
}}
