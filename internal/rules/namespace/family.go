// Package namespace holds the rules on what the object's namespace lets in: Pod Security, LimitRanges and ResourceQuotas.
package namespace

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	namespacePodSecurity,
	namespaceLimitRange,
	namespaceQuotaUnspecified,
	namespaceQuota,
	namespaceQuotaUpgrade,
}}
