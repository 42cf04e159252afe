// Package reference holds the rules on the other objects that pods name.
package reference

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	missingServiceAccount,
	missingClass,
	missingConfig,
	missingClaim,
	claimSingleNode,
}}
