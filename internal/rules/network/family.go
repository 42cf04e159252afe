// Package network holds the rules on what can cut the head off: a service mesh, NetworkPolicies and the host's network.
package network

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	networkMeshMTLS,
	networkPolicyBlocks,
	networkHostDNS,
	networkHostPorts,
}}
