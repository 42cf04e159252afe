// Package image holds the rules on whether an image exists, and on what the lock has found inside it.
package image

import (
	"embed"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	imageTagMisspelt,
	imageNotFound,
	imageWithoutRay,
	imageProgramMissing,
	imagePackageMissing,
	imageRunsAsRoot,
	imageArchitecture,
}}

func hasLock(obj *facts.Object) bool {
	lock := obj.State().Lock()
	return lock != nil && len(lock.Images) > 0
}

func lockedCluster(obj *facts.Object) bool { return hasLock(obj) && obj.OwnsCluster() }
