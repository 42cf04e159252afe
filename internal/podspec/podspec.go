// Package podspec works out the pods that KubeRay will create for an object, as the API server would store them.
package podspec

import (
	"iter"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// maxPods bounds the work on an object with absurdly many groups.
const maxPods = 100

// InitContainer names the one that KubeRay adds to workers.
const InitContainer = "wait-gcs-ready"

// Pod stands for the pods of one group, or for a submitter or Redis clean-up pod. It shares much with the object,
// and must not be changed.
type Pod struct {
	corev1.Pod
	// Role names it in a message, and Path is that of the template that it is made from.
	Role string
	Path finding.Path
	// Template is the spec as the user wrote it.
	Template *corev1.PodSpec
	// Group is nil for the submitter and the clean-up pod.
	Group *workload.Group
	// Count is how many start at once, and Most how many there can be.
	Count, Most int64
	// Cleanup marks the pod that runs only once the cluster is gone.
	Cleanup bool
	// Unsure says that LimitRanges disagree on its defaults, so that its resources depend on their order.
	Unsure bool
	// Requests is what the scheduler reserves for one.
	Requests corev1.ResourceList

	// origins has an entry for each container, and then for each init container.
	origins []Origin
}

// Origin says where a container's settings are written.
type Origin struct {
	// Path has the fields of a container below it. It is empty where KubeRay gives no way to set them.
	Path finding.Path
	// Added marks a container of KubeRay's.
	Added bool
}

// Containers yields the containers, then the init containers.
func (p *Pod) Containers() iter.Seq2[*corev1.Container, Origin] {
	return func(yield func(*corev1.Container, Origin) bool) {
		for i, origin := range p.origins {
			if n := len(p.Spec.Containers); i < n && !yield(&p.Spec.Containers[i], origin) || i >= n && !yield(&p.Spec.InitContainers[i-n], origin) {
				return
			}
		}
	}
}

// Field returns the path of a container's field, or else that of the pod's template.
func (p *Pod) Field(origin Origin, name string) finding.Path {
	if origin.Path == "" {
		return p.Path
	}
	return origin.Path.Child(name)
}

// ResourcesField returns the path of the main container's resources.
func (p *Pod) ResourcesField() finding.Path { return p.Field(p.origins[0], "resources") }

// IsHead reports whether it is the head's pod.
func (p *Pod) IsHead() bool { return p.Group != nil && p.Group.Worker == nil }

// Of returns an object's pods: the head, the worker groups that can have pods, the submitter and the clean-up pod.
func Of(w *workload.Workload, cluster *state.Snapshot) []*Pod {
	var pods []*Pod
	for i := range w.Groups() {
		if g := &w.Groups()[i]; w.OwnsCluster() && g.Ray() != nil && w.Cluster.MostPods(*g) > 0 && len(pods) < maxPods {
			pods = append(pods, ofGroup(w, g))
		}
	}
	if template, path := w.Job.Submitter(); template != nil && len(template.Spec.Containers) > 0 {
		pods = append(pods, fromTemplate("the submitter", template, path))
	} else if template == nil && w.Job != nil && w.Job.SubmissionMode == rayv1.K8sJobMode {
		pod := fromTemplate("the submitter", &corev1.PodTemplateSpec{}, w.Job.Path.Child("submitterPodTemplate"))
		pod.add(workload.DefaultSubmitter(""), "")
		pods = append(pods, pod)
	}
	if len(pods) > 0 && pods[0].IsHead() && usesRedis(w) {
		pods = append(pods, redisCleanup(pods[0]))
	}
	for _, pod := range pods {
		pod.admit(w.Meta.Namespace, cluster)
	}
	return pods
}

func fromTemplate(role string, template *corev1.PodTemplateSpec, path finding.Path) *Pod {
	p := &Pod{Pod: corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}, Role: role, Path: path, Template: &template.Spec, Count: 1, Most: 1}
	p.Spec.Containers, p.Spec.InitContainers = slices.Clone(p.Spec.Containers), slices.Clone(p.Spec.InitContainers)
	for c := range (workload.Pod{PodTemplateSpec: template, Path: path}).Containers() {
		p.origins = append(p.origins, Origin{Path: c.Path()})
	}
	return p
}

func (p *Pod) add(c corev1.Container, path finding.Path) {
	p.origins = slices.Insert(p.origins, len(p.Spec.Containers), Origin{path, true})
	p.Spec.Containers = append(p.Spec.Containers, c)
}

// helperResources is what KubeRay gives its init container and the clean-up pod.
var helperResources = func() corev1.ResourceRequirements {
	list := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("200m"), corev1.ResourceMemory: resource.MustParse("256Mi")}
	return corev1.ResourceRequirements{Requests: list, Limits: list}
}()

func ofGroup(w *workload.Workload, g *workload.Group) *Pod {
	p := fromTemplate("the head", g.Template, g.Path.Child("template"))
	p.Group, p.Count, p.Most = g, g.Pods(), w.Cluster.MostPods(*g)
	if g.Worker != nil {
		p.Role = "group " + finding.Quote(g.Name)
		p.Spec.InitContainers = append(p.Spec.InitContainers, corev1.Container{Name: InitContainer, SecurityContext: g.Ray().SecurityContext, Resources: helperResources})
		p.origins = append(p.origins, Origin{Added: true})
	} else if w.Job != nil && w.Job.SubmissionMode == rayv1.SidecarMode {
		p.add(workload.DefaultSubmitter(""), "")
	}
	if g.Worker == nil && w.Cluster.Autoscaling() {
		autoscaler, o := w.Cluster.Autoscaler(), ptr.Deref(w.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
		if o.Resources == nil {
			autoscaler.Resources.Limits = autoscaler.Resources.Requests
		}
		autoscaler.Env, autoscaler.EnvFrom, autoscaler.VolumeMounts, autoscaler.SecurityContext = o.Env, o.EnvFrom, o.VolumeMounts, o.SecurityContext
		p.add(autoscaler, w.Cluster.Path.Child("autoscalerOptions"))
	}
	if history := w.Cluster.HistoryServerOptions; history != nil && history.CollectorOptions != nil {
		o := history.CollectorOptions
		p.add(corev1.Container{Name: "collector", Env: o.Env, SecurityContext: o.SecurityContext, Resources: ptr.Deref(o.Resources, corev1.ResourceRequirements{})},
			w.Cluster.Path.Child("historyServerOptions.collectorOptions"))
	}
	return p
}

func usesRedis(w *workload.Workload) bool {
	options := w.Cluster.GcsFaultToleranceOptions
	return utils.IsGCSFaultToleranceEnabled(w.Cluster.RayClusterSpec, w.Passed.Annotations) && (options == nil || options.RedisAddress != "")
}

func redisCleanup(head *Pod) *Pod {
	p := fromTemplate("the Redis clean-up Job", head.Group.Template, head.Path)
	p.origins = slices.Replace(p.origins, 0, len(p.Spec.Containers), Origin{Added: true})
	p.Cleanup, p.Count, p.Spec.Containers = true, 0, p.Spec.Containers[:1]
	p.Spec.Containers[0].Resources = helperResources
	return p
}

// AffinityTerms returns the terms of the pod's affinity and anti-affinity to other pods, required or not.
func (p *Pod) AffinityTerms() []corev1.PodAffinityTerm {
	affinity := ptr.Deref(p.Spec.Affinity, corev1.Affinity{})
	near, apart := ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}), ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(near.RequiredDuringSchedulingIgnoredDuringExecution, apart.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, weighted := range slices.Concat(near.PreferredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return terms
}
