// Package container holds the rules on the Ray container: its image, its memory and its command.
package container

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	imageInvalid,
	imageUnpublished,
	containerSidecarFirst,
	containerMemorySmall,
	containerUnitSlip,
	containerNoMemoryLimit,
	containerCommandSyntax,
	containerCommand,
	containerCommandOrder,
	containerRunsTooSoon,
	containerReadOnlyRoot,
	containerProbeNeedsWget,
}}
