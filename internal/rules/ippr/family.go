// Package ippr holds the rules on the annotation for in-place pod resizing.
package ippr

import (
	"embed"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Applies: facts.Resized, Examples: examples, Rules: []check.Rule{
	ipprJSON,
	ipprSchema,
	ipprQuantity,
	ipprStartParams,
	ipprNoRequest,
	ipprResizePolicy,
	ipprBelowBaseline,
	ipprTimeout,
	ipprUnknownGroup,
	ipprUnknownKey,
	ipprAutoscalerOff,
	ipprRayVersion,
	ipprUnderQueue,
}}
