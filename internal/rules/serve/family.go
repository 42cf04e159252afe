// Package serve holds the rules on serveConfigV2, and on the arguments of Serve LLM within it.
package serve

import (
	"embed"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Applies: facts.IsService, Examples: examples, Rules: []check.Rule{
	serveSyntax,
	serveValue,
	serveDuplicate,
	serveImportPath,
	serveRoutePrefix,
	serveReplicas,
	servePlacement,
	serveIgnoredKey,
	serveProxyUnready,
	serveNoApplications,
	servePortMismatch,
	serveReplicaFitsNoNode,
	serveExceedsCluster,
	serveMaxReplicasUnreachable,
	llmBuilder,
	llmValue,
	llmConflict,
	llmAcceleratorType,
	llmEngineArgument,
	llmBundles,
	llmFitsNoCluster,
	llmImage,
}}
