// Package tls holds the rules on TLS that is set up by hand: between Ray's processes, and towards Redis.
package tls

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	tlsMismatch,
	tlsIncomplete,
	tlsFileMissing,
	tlsRedis,
}}
