// Package startparams predicts what `ray start` makes of rayStartParams.
package startparams

import (
	"embed"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Applies: facts.OwnsCluster, Examples: examples, Rules: []check.Rule{
	startparamsUnknownOption,
	startparamsValue,
	startparamsHeadOnly,
	startparamsShellSplit,
	startparamsJSONQuoting,
	startparamsResources,
	startparamsIsolationOff,
	startparamsMissingEval,
	startparamsBlockIgnored,
	startparamsPortClash,
	startparamsPortRange,
	startparamsObjectStore,
	startparamsMissingGPUs,
	startparamsDashboardUnreachable,
	autoscalerResourcesQuoting,
}}
