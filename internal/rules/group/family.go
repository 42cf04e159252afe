// Package group holds the rules on worker groups and their replicas.
package group

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	groupNoContainers,
	groupNameDuplicate,
	groupNameReserved,
	groupResourcesConflict,
	groupResourcesInvalid,
	groupLabelsInvalid,
	replicasBounds,
	replicasClamped,
	replicasZero,
	replicasNoHosts,
	clusterNoCPUs,
}}
