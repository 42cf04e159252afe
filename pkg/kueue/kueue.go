// Package kueue holds what raygate knows of Kueue: its labels, the pod sets it makes of a Ray object,
// and its quota arithmetic.
package kueue

import (
	"math"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// Kueue's API group, and the label and annotations that raygate reads.
const (
	APIGroup               = "kueue.x-k8s.io"
	QueueLabel             = APIGroup + "/queue-name"
	DefaultQueueAnnotation = APIGroup + "/default-queue"
	ElasticAnnotation      = APIGroup + "/elastic-job"
)

// DefaultMaxPodSets is a Workload's limit up to Kueue 0.17.
const DefaultMaxPodSets = 8

// The names that Kueue gives to pod sets that are not worker groups.
const (
	HeadPodSet      = "head"
	SubmitterPodSet = "submitter"
)

// ValidQueueName reports whether a name can be both a LocalQueue's and the value of QueueLabel.
func ValidQueueName(name string) bool { return kubename.Subdomain(name) && kubename.LabelValue(name) }

// PodSet is one entry of the Workload that Kueue creates.
type PodSet struct {
	Name  string
	Count int64
	// Requests is what one pod takes from the quota.
	Requests corev1.ResourceList
	// Field is where the requests are written, or would be.
	Field finding.Path
}

// PodSets returns the pod sets of an object that has a cluster spec. The autoscaler's sidecar is counted,
// as Kueue does from 0.19.
func PodSets(w *workload.Workload) []PodSet {
	var sets []PodSet
	for _, g := range w.Groups() {
		spec, name, count := &g.Template.Spec, HeadPodSet, int64(1)
		if g.Worker != nil {
			// Kueue takes replicas as written, not held between minReplicas and maxReplicas.
			name, count = g.Name, min(max(0, int64(*g.Worker.Replicas))*g.Hosts(), math.MaxInt32)
		} else if g.Ray() != nil && utils.IsGCSFaultToleranceEnabled(w.Cluster.RayClusterSpec, w.Passed.Annotations) {
			spec = withRedisCleanup(spec)
		}
		sets = append(sets, PodSet{PodSetName(name), count, workload.Requests(spec, w.Sidecars(g)...), g.RayPath("resources")})
	}
	if HasSubmitter(w) {
		set := PodSet{SubmitterPodSet, 1, workload.DefaultSubmitter("").Resources.Requests, w.Job.Path.Child("submitterPodTemplate")}
		if template, path := w.Job.Submitter(); template != nil {
			set.Requests, set.Field = workload.Requests(&template.Spec), path.Child("spec.containers[0].resources")
		}
		sets = append(sets, set)
	}
	return sets
}

// PodSetName returns the name of a worker group's pod set.
func PodSetName(group string) string {
	return string(kueueapi.NewPodSetReference(group))
}

// HasSubmitter reports whether the submitter is a pod set of its own.
func HasSubmitter(w *workload.Workload) bool {
	return w.Job != nil && w.Job.SubmissionMode == rayv1.K8sJobMode
}

// withRedisCleanup raises the head's requests to those of KubeRay's Redis clean-up Job, which Kueue
// pays for out of the head's quota.
func withRedisCleanup(spec *corev1.PodSpec) *corev1.PodSpec {
	spec = spec.DeepCopy()
	ray := &spec.Containers[0].Resources
	ray.Requests = workload.Overlay(nil, ray.Requests)
	for name, text := range map[corev1.ResourceName]string{corev1.ResourceCPU: "200m", corev1.ResourceMemory: "256Mi"} {
		if least := resource.MustParse(text); least.Cmp(ray.Requests[name]) > 0 {
			ray.Requests[name] = least
		}
	}
	return spec
}
