// Package service holds the rules on the head's Service and Serve's: what the API server refuses, and which ports they pass.
package service

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	portsDuplicate,
	servicePortInvalid,
	serviceInvalid,
	portsNoDashboard,
	portsNoGCS,
	portsNoServe,
	portsServeUnreachable,
	portsDashboardMismatch,
	exposureDashboard,
}}
