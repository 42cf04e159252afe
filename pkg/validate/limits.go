package validate

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// workers returns the number of worker pods, by the given count for each group. It stops at the largest int64.
func (c *check) workers(count func(workload.Group) int64) int64 {
	var total int64
	for _, g := range c.Cluster.Workers() {
		total += min(count(g), math.MaxInt64-total)
	}
	return total
}

// largestPods returns largestPod for each group.
func (c *check) largestPods() []corev1.ResourceList {
	return c.largest.get(func() []corev1.ResourceList {
		pods := make([]corev1.ResourceList, len(c.Groups()))
		for i, g := range c.Groups() {
			pods[i] = c.largestPod(g)
		}
		return pods
	})
}

// largestPod returns the most that one pod of a group can use: each container's limit, else its request, with
// the Ray container resized to its IPPR maxima, and with the sidecars that KubeRay adds.
func (c *check) largestPod(g workload.Group) corev1.ResourceList {
	spec := g.Template.Spec
	spec.Containers = slices.Concat(spec.Containers, c.Sidecars(g))
	spec.InitContainers = slices.Clone(spec.InitContainers)
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			r := &containers[i].Resources
			r.Requests, r.Limits = workload.Overlay(r.Requests, r.Limits), nil
		}
	}
	if maxima := c.resizing().maxima[g.Name]; maxima != nil && g.Ray() != nil {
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

// clusterResources adds up the pods, by the given count for each group.
func (c *check) clusterResources(count func(workload.Group) int64) corev1.ResourceList {
	total := corev1.ResourceList{}
	for i, g := range c.Groups() {
		quantity.Add(total, c.largestPods()[i], count(g))
	}
	return total
}

func maxWorkers(c *check) {
	if most := c.Policy.Limits.MaxWorkers; most != nil {
		if workers := c.workers(c.Cluster.MostPods); workers > *most {
			c.report(c.Cluster.Path.Child("workerGroupSpecs"), "the cluster can have %d workers, and the policy allows %d", workers, *most).
				fix("lower replicas, or maxReplicas under autoscaling").measured("workers", float64(workers))
		}
	}
}

func maxWorkerGroups(c *check) {
	if most, groups := c.Policy.Limits.MaxWorkerGroups, int64(len(c.Cluster.Workers())); most != nil && groups > *most {
		c.report(c.Cluster.Path.Child("workerGroupSpecs"), "the cluster has %d worker groups, and the policy allows %d", groups, *most).
			fix("merge or remove groups").measured("groups", float64(groups))
	}
}

func maxResources(c *check) {
	limits := c.Policy.Limits.MaxResources
	if len(limits) == 0 {
		return
	}
	total, field := corev1.ResourceList{}, c.PassedPath
	if c.OwnsCluster() {
		total, field = c.clusterResources(c.Cluster.MostPods), c.Cluster.Path
	}
	// The submitter is no part of the cluster, and Kueue writes one with CPU and memory. But it is no place for GPUs.
	if template, path := c.Job.Submitter(); template != nil {
		devices := workload.Requests(&template.Spec)
		delete(devices, corev1.ResourceCPU)
		delete(devices, corev1.ResourceMemory)
		if quantity.Add(total, devices, 1); !c.OwnsCluster() {
			field = path
		}
	}
	for _, name := range exceeding(total, limits) {
		amount, most := total[name], limits[name].DeepCopy()
		c.report(field, "the cluster can use %s %s at its largest, and the policy allows %s", plainly(amount), name, &most).
			fix("lower the replicas, maxReplicas or the pods' resources").measured(string(name), amount.AsApproximateFloat64())
	}
}

// plainly writes a sum. Quantity.String drops the suffix of amounts beyond exa.
func plainly(amount resource.Quantity) string {
	if amount.CmpInt64(math.MaxInt64) >= 0 {
		return amount.AsDec().String()
	}
	return amount.String()
}

func maxDeadline(c *check) {
	most := c.Policy.Limits.MaxActiveDeadlineSeconds
	if most == nil {
		return
	}
	field := c.Job.Path.Child("activeDeadlineSeconds")
	if deadline := c.Job.ActiveDeadlineSeconds; deadline == nil {
		c.report(field, "the job has no deadline, and the policy allows at most %d seconds", *most).fix("set activeDeadlineSeconds").measured("deadline", math.Inf(1))
	} else if int64(*deadline) > *most {
		c.report(field, "the deadline is %d seconds, and the policy allows at most %d", *deadline, *most).fix("lower it").measured("deadline", float64(*deadline))
	}
}

func requiredLabels(c *check) {
	for _, key := range c.Policy.Limits.RequiredLabels {
		if c.Meta.Labels[key] == "" && c.Passed.Labels[key] == "" {
			c.report(finding.Path("metadata.labels").Key(key), "the policy requires the label %s", q(key)).fix("add it, with a value")
		}
	}
}
