// Package runtimeenv holds the rules on runtime envs, a job's as well as Serve's.
package runtimeenv

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	runtimeenvSyntax,
	runtimeenvEnvVarType,
	runtimeenvType,
	runtimeenvConflict,
	runtimeenvURI,
	runtimeenvLocalPath,
	runtimeenvSubmitterPath,
	runtimeenvRayVersion,
	runtimeenvNoPodman,
	runtimeenvExpansion,
	runtimeenvIgnoredKey,
}}
