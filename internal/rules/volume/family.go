// Package volume holds the rules on what mounts do to the folders that Ray needs: /dev/shm, its temporary folder and its own installation.
package volume

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	volumeSharedMemory,
	volumeTempShared,
	volumeTempUnwritable,
	volumeTempPathTooLong,
	volumeHidesRay,
}}
