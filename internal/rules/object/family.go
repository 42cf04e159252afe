// Package object holds the rules on an object as a whole: its API version, its name, and whether it has a spec.
package object

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	apiDeprecatedVersion,
	nameTooLong,
	nameInvalid,
	specMissing,
}}
