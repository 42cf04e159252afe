// Package probe holds the rules on the probes that users give a Ray container, which replace KubeRay's own.
package probe

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	probeTimeout,
	probeTooEarly,
	probeCannotPass,
	probeWithoutProxy,
}}
