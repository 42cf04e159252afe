package network

import (
	"regexp"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/pkg/workload"
)

// headAndGCS returns the head's pod and the port that workers join on, if the object has both.
func headAndGCS(obj *facts.Object) (*podspec.Pod, int64, bool) {
	pods := obj.CreatedPods()
	if len(pods) == 0 || !pods[0].IsHead() {
		return nil, 0, false
	}
	port, known := obj.Starts()[0].Port("port", utils.DefaultGcsServerPort)
	return pods[0], port, known
}

// labelsOf returns a pod's labels, with those that KubeRay is known to add.
func labelsOf(obj *facts.Object, pod *podspec.Pod) labels.Set {
	if pod.Group == nil {
		return pod.Labels
	}
	set := labels.Merge(labels.Set{utils.KubernetesApplicationNameLabelKey: utils.ApplicationName, utils.KubernetesCreatedByLabelKey: utils.ComponentName}, labels.Merge(pod.Labels, pod.Group.Labels))
	set[utils.RayNodeLabelKey], set[utils.RayNodeGroupLabelKey], set[utils.RayNodeTypeLabelKey] = "yes", pod.Group.Name, string(rayv1.WorkerNode)
	if pod.IsHead() {
		set[utils.RayNodeTypeLabelKey] = string(rayv1.HeadNode)
	}
	if obj.Kind == workload.RayCluster && obj.Meta.Name != "" {
		set[utils.RayClusterLabelKey] = obj.Meta.Name
	}
	return set
}

// addedLater matches the other labels that KubeRay, Kueue, a mesh or the Job controller may add.
var addedLater = regexp.MustCompile(`^(job-name|controller-uid|(ray\.io|kueue\.x-k8s\.io|batch\.kubernetes\.io|app\.kubernetes\.io|[a-z.]*istio\.io)/.*)$`)

// selects reports whether a selector matches a pod's labels. What it asks of a label that may yet be added counts as
// met if inDoubt is set.
func selects(selector *metav1.LabelSelector, set labels.Set, inDoubt bool) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return inDoubt
	}
	requirements, _ := parsed.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		if !set.Has(r.Key()) && addedLater.MatchString(r.Key()) {
			return !inDoubt
		}
		return !r.Matches(set)
	})
}
