package workload

import (
	"iter"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"

	"raygate.io/raygate/pkg/finding"
)

// Pod is one pod template that the user wrote.
type Pod struct {
	*corev1.PodTemplateSpec
	Path finding.Path
	// Group is nil for the submitter.
	Group *Group
}

// Pods returns the templates that KubeRay makes pods from: the groups', then the submitter's.
func (w *Workload) Pods() []Pod {
	pods := make([]Pod, 0, len(w.Groups())+1)
	for i, g := range w.Groups() {
		pods = append(pods, Pod{g.Template, g.Path.Child("template"), &w.Cluster.Groups[i]})
	}
	if template, path := w.Job.Submitter(); template != nil {
		pods = append(pods, Pod{template, path, nil})
	}
	return pods
}

// Container is a container or an init container.
type Container struct {
	*corev1.Container
	Init  bool
	Index int
	pod   finding.Path
}

// Path returns the container's path.
func (c Container) Path() finding.Path {
	if c.Init {
		return c.pod.Child("spec.initContainers").Index(c.Index)
	}
	return c.pod.Child("spec.containers").Index(c.Index)
}

// Containers yields the containers, then the init containers.
func (p Pod) Containers() iter.Seq[Container] {
	return func(yield func(Container) bool) {
		for list, containers := range [][]corev1.Container{p.Spec.Containers, p.Spec.InitContainers} {
			for i := range containers {
				if !yield(Container{&containers[i], list == 1, i, p.Path}) {
					return
				}
			}
		}
	}
}

// DefaultSubmitter returns the container that KubeRay submits a job from when the user gives no template.
func DefaultSubmitter(image string) corev1.Container {
	return corev1.Container{
		Name:      "ray-job-submitter",
		Image:     image,
		Resources: corev1.ResourceRequirements{Requests: resources("500m", "200Mi"), Limits: resources("1", "1Gi")},
	}
}

// Autoscaler returns the sidecar that KubeRay adds to the head, as far as rules need it.
func (c *Cluster) Autoscaler() corev1.Container {
	container := corev1.Container{Name: "autoscaler", Image: c.Head().Image()}
	container.Resources.Requests = resources("500m", "512Mi")
	if o := c.AutoscalerOptions; o != nil && o.Resources != nil {
		container.Resources = *o.Resources
	}
	if o := c.AutoscalerOptions; o != nil && o.Image != nil {
		container.Image = *o.Image
	}
	return container
}

// Sidecars returns the containers that KubeRay adds to a group's pods: the autoscaler and a SidecarMode submitter.
func (w *Workload) Sidecars(g Group) []corev1.Container {
	var sidecars []corev1.Container
	if g.Worker == nil && w.Job != nil && w.Job.SubmissionMode == rayv1.SidecarMode {
		sidecars = append(sidecars, DefaultSubmitter(g.Image()))
	}
	if g.Worker == nil && w.Cluster.Autoscaling() {
		sidecars = append(sidecars, w.Cluster.Autoscaler())
	}
	return sidecars
}

// Requests returns what the scheduler reserves for a pod with these extra containers.
// A limit stands in for a missing request, as Kueue has it.
func Requests(spec *corev1.PodSpec, extra ...corev1.Container) corev1.ResourceList {
	pod := corev1.Pod{Spec: *spec}
	pod.Spec.Containers = slices.Concat(spec.Containers, extra)
	pod.Spec.InitContainers = slices.Clone(spec.InitContainers)
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			containers[i].Resources.Requests = Overlay(containers[i].Resources.Limits, containers[i].Resources.Requests)
		}
	}
	if spec.Resources != nil {
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: Overlay(spec.Resources.Limits, spec.Resources.Requests)}
	}
	return podresource.PodRequests(&pod, podresource.PodResourcesOptions{})
}

// Overlay returns a new list of the resources in both lists, with top's amount where both have one.
func Overlay(base, top corev1.ResourceList) corev1.ResourceList {
	list := make(corev1.ResourceList, len(base))
	for _, layer := range []corev1.ResourceList{base, top} {
		for name, amount := range layer {
			list[name] = amount.DeepCopy()
		}
	}
	return list
}

func resources(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}
