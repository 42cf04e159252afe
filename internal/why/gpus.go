package why

import (
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/workload"
)

// idleGPUs counts the GPUs that the object's pods have on nodes, or its Workload as quota, whichever is more.
// Of an object that runs, only pods that are not ready count, and those of an upgrade that has not finished.
func (q *inquiry) idleGPUs() (onNodes int64) {
	o, state := q.object, q.diagnosis.State
	if q.delegate != nil {
		return q.delegate.idleGPUs()
	} else if state.fine() {
		return 0
	}
	clusters := q.children[o.key()]
	if o.Kind == workload.RayCluster {
		clusters = []*rayObject{o}
	}
	for _, cluster := range clusters {
		works := state == Degraded && cluster.Name != o.service.PendingServiceStatus.RayClusterName
		for _, p := range q.pods[cluster.key()] {
			if p.Spec.NodeName != "" && !p.ended() && (!works || !p.ready()) {
				for _, c := range p.Spec.Containers {
					onNodes += gpus(c.Resources.Requests)
				}
			}
		}
	}
	if state == Degraded {
		return onNodes
	}
	var asQuota int64
	for _, w := range q.liveWorkloads() {
		for _, set := range w.Status.Admission.PodSetAssignments {
			asQuota += gpus(set.ResourceUsage)
		}
	}
	return max(onNodes, asQuota)
}

func gpus(list corev1.ResourceList) (count int64) {
	for name, amount := range list {
		if utils.IsGPUResourceKey(string(name)) {
			count += amount.Value()
		}
	}
	return count
}
