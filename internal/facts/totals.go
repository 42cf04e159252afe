package facts

import (
	"math"
	"slices"

	podresource "k8s.io/component-helpers/resource"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/workload"
)

// Workers returns the number of worker pods, by the given count for each group. It stops at the largest int64.
func (o *Object) Workers(count func(workload.Group) int64) int64 {
	var total int64
	for _, g := range o.Cluster.Workers() {
		total += min(count(g), math.MaxInt64-total)
	}
	return total
}

// TotalResources adds up the largest pods, by the given count for each group.
func (o *Object) TotalResources(count func(workload.Group) int64) corev1.ResourceList {
	total := corev1.ResourceList{}
	for i, g := range o.Groups() {
		quantity.Add(total, o.LargestPods()[i], count(g))
	}
	return total
}

// LargestPods returns, for each group, the most that one of its pods can use: each container's limit or
// request, with the Ray container resized to its IPPR maxima, and with the sidecars that KubeRay adds.
func (o *Object) LargestPods() []corev1.ResourceList {
	return o.largestPods.get(func() []corev1.ResourceList {
		pods := make([]corev1.ResourceList, len(o.Groups()))
		for i, g := range o.Groups() {
			pods[i] = o.largestPod(g)
		}
		return pods
	})
}

func (o *Object) largestPod(g workload.Group) corev1.ResourceList {
	spec := g.Template.Spec
	spec.Containers = slices.Concat(spec.Containers, o.Sidecars(g))
	if history := o.Cluster.HistoryServerOptions; history != nil && history.CollectorOptions != nil && history.CollectorOptions.Resources != nil {
		spec.Containers = append(spec.Containers, corev1.Container{Resources: *history.CollectorOptions.Resources})
	}
	if maxima := o.Resizing().Maxima[g.Name]; maxima != nil && g.Ray() != nil {
		ray := &spec.Containers[0].Resources
		ray.Limits = quantity.Max(ray.Limits, maxima)
	}
	return Largest(&spec)
}

// Largest returns the most that a pod can use. No amount counts below zero, and none can lower another: the API
// server refuses such a pod, but a second group's pods would start all the same.
func Largest(spec *corev1.PodSpec) corev1.ResourceList {
	largest := func(containers []corev1.Container) []corev1.Container {
		sized := make([]corev1.Container, len(containers))
		for i := range containers {
			c := &containers[i]
			sized[i].RestartPolicy, sized[i].Resources.Requests = c.RestartPolicy, quantity.Max(c.Resources.Requests, c.Resources.Limits)
		}
		return sized
	}
	pod := corev1.Pod{Spec: corev1.PodSpec{Containers: largest(spec.Containers), InitContainers: largest(spec.InitContainers)}}
	amounts := podresource.PodRequests(&pod, podresource.PodResourcesOptions{})
	if spec.Resources != nil {
		amounts = quantity.Max(amounts, spec.Resources.Requests, spec.Resources.Limits)
	}
	quantity.Add(amounts, quantity.Max(spec.Overhead), 1)
	return amounts
}
