// Package version holds the rules on the Ray and Python versions of the images, and on rayVersion.
package version

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	versionWorkerMismatch,
	versionTagsDiffer,
	versionFloatingBesideFixed,
	versionPythonMismatch,
	versionRayversionMismatch,
	versionRayversionStale,
	versionSubmitterMismatch,
	versionAutoscalerMismatch,
	versionFeatureTooNew,
}}
