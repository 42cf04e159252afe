// Package scheduler tells the objects that are meant for a batch scheduler with queues of its own.
package scheduler

import (
	"slices"

	"raygate.io/raygate/pkg/workload"
)

var (
	// queueLabels are those by which KubeRay's plug-ins for Volcano, YuniKorn and KAI pick a queue.
	queueLabels = []string{"volcano.sh/queue-name", "yunikorn.apache.org/queue", "yunikorn.apache.org/app-id", "kai.scheduler/queue"}
	names       = []string{"volcano", "yunikorn", "kai-scheduler"}
)

// Other reports whether an object names Volcano, YuniKorn or KAI, or one of their queues.
func Other(w *workload.Workload) bool {
	labels := w.Passed.Labels
	return slices.Contains(names, labels["ray.io/scheduler-name"]) ||
		slices.ContainsFunc(queueLabels, func(key string) bool { return labels[key] != "" }) ||
		slices.ContainsFunc(w.Groups(), func(g workload.Group) bool { return slices.Contains(names, g.Template.Spec.SchedulerName) })
}
