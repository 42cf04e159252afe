// Package kuberay holds the rules on KubeRay's optional features, and asks KubeRay's own validation about what no rule knows.
package kuberay

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	authOptions,
	kuberayFeatureGate,
	kuberayClusterOnlyOption,
	kuberayClusterOption,
	kuberayServiceOption,
	kuberayValidation,
}}
