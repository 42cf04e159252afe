package facts

import (
	"maps"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// PodSets returns the pod sets of the object's Workload that have pods, with the requests that need quota.
func (o *Object) PodSets() []kueue.PodSet {
	return o.podSets.get(func() []kueue.PodSet {
		sets := slices.DeleteFunc(kueue.PodSets(o.asKueueCounts()), func(set kueue.PodSet) bool { return set.Count == 0 })
		for _, set := range sets {
			maps.DeleteFunc(set.Requests, func(name corev1.ResourceName, _ resource.Quantity) bool { return !o.platform.KueueConfig.Counts(name) })
		}
		return sets
	})
}

// asKueueCounts returns the object without the features whose containers the target Kueue does not count.
func (o *Object) asKueueCounts() *workload.Workload {
	w, cluster, spec := *o.Workload, *o.Cluster, *o.Cluster.RayClusterSpec
	w.Cluster, cluster.RayClusterSpec = &cluster, &spec
	if !o.platform.Has(platform.AutoscalerCounted) {
		spec.EnableInTreeAutoscaling = nil
	}
	if !o.platform.Has(platform.RedisCleanupCounted) {
		spec.GcsFaultToleranceOptions, w.Passed = nil, &metav1.ObjectMeta{}
	}
	if w.Job != nil && w.Job.SubmissionMode == rayv1.SidecarMode && !o.platform.Has(platform.SidecarSubmitterCounted) {
		w.Job = nil
	}
	return &w
}
