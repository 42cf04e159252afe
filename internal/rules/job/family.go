// Package job holds the rules on a job's cluster, life cycle, submission and submitter.
package job

import (
	"embed"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Applies: facts.IsJob, Examples: examples, Rules: []check.Rule{
	jobNoCluster,
	jobSelectorInvalid,
	jobClusterNotFound,
	jobClusterSpecUnused,
	jobSuspendWithoutShutdown,
	jobSuspendWithSelector,
	jobClusterSuspended,
	jobTTLWithoutShutdown,
	jobNumberOutOfRange,
	jobModeUnknown,
	jobModeConflict,
	jobDeletionStrategy,
	jobMetadataVersion,
	jobMetadataSelector,
	jobMetadataExpansion,
	jobIDReused,
	jobIDInvalid,
	jobLogTailLost,
	jobBeforeWorkers,
	lifecycleClusterLeftRunning,
	cronSchedule,
	submitterNoImage,
	submitterNoRestartPolicy,
	submitterNoPullSecret,
	submitterCommand,
}}
