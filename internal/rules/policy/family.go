// Package policy enforces the policy's limits, its rules on images and Ray versions, and its custom rules.
package policy

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	versionNotAllowed,
	versionUnknown,
	imageRegistryNotAllowed,
	imageFloatingTag,
	limitWorkers,
	limitWorkerGroups,
	limitResources,
	limitDeadline,
	limitTTL,
	limitRequiredLabel,
	policyUndecided,
}}
