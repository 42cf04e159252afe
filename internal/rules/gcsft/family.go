// Package gcsft holds the rules on GCS fault tolerance.
package gcsft

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	gcsftRedisWithoutOptions,
	gcsftConflict,
	gcsftOptions,
	gcsftNoRedis,
	gcsftRedisAddress,
	gcsftRedisPassword,
	gcsftWorkerTimeout,
	gcsftSharedStorage,
}}
