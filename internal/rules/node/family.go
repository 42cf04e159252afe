// Package node holds the rules on whether the nodes can take the pods.
package node

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	nodesNoneFits,
	nodesTooFew,
	nodesUpgrade,
	kueueFlavorMismatch,
}}
