// Package entrypoint predicts what the shells and Ray make of a job's entrypoint and its resources.
package entrypoint

import (
	"embed"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Applies: facts.Submitted, Examples: examples, Rules: []check.Rule{
	entrypointMissing,
	entrypointSyntax,
	entrypointShellOperator,
	entrypointExpansion,
	entrypointRequoting,
	entrypointRepeatsWorkingDir,
	entrypointResources,
	entrypointFitsNoNode,
}}
