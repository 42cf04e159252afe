package facts

import (
	"math"
	"slices"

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

// LargestPods returns, for each group, the most that one of its pods can use: each container's limit, else its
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
	spec.InitContainers = slices.Clone(spec.InitContainers)
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			r := &containers[i].Resources
			r.Requests, r.Limits = workload.Overlay(r.Requests, r.Limits), nil
		}
	}
	if maxima := o.Resizing().Maxima[g.Name]; maxima != nil && g.Ray() != nil {
		ray := spec.Containers[0].Resources.Requests
		for name, most := range maxima {
			if most.Cmp(ray[name]) > 0 {
				ray[name] = most
			}
		}
	}
	if spec.Resources != nil {
		spec.Resources = &corev1.ResourceRequirements{Requests: workload.Overlay(spec.Resources.Requests, spec.Resources.Limits)}
	}
	return workload.Requests(&spec)
}
