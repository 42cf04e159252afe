// Package kueue predicts what Kueue refuses, and what it never admits, and finds the pods that would run outside
// its quota.
package kueue

import (
	"embed"

	"raygate.io/raygate/internal/check"
)

//go:embed *.yaml
var examples embed.FS

// Family lists the rules in the order in which their findings are shown.
var Family = check.Family{Examples: examples, Rules: []check.Rule{
	kueueTooManyPodsets,
	kueueAutoscalingNotElastic,
	kueueGroupName,
	kueueJobKeepsCluster,
	kueueSelectorWithCluster,
	kueueSelectorUnmanaged,
	kueueLabelInvalid,
	kueueLabelMisplaced,
	kueueQueueRequired,
	kueueUnmanaged,
	kueueFallbackQueue,
	kueueAbsent,
	kueueServiceSuspend,
	kueueServiceNeverResumed,
	kueueQueueMissing,
	kueueQueueStopped,
	kueueFlavorMissing,
	kueueNamespaceNotSelected,
	kueueResourceNotCovered,
	kueueOverQuota,
	kueueWorkersOutsideQuota,
	kueueBorrowedOwner,
	kueueClusterOutgrowsParent,
	kueueLongTTL,
	kueueNoRequests,
	kueueTopologyInvalid,
	kueueTopologyUnsupported,
	kueueKeyIgnored,
}}
