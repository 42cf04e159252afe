package policy

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var limitWorkers = check.Rule{
	ID:       "limit-workers",
	Severity: finding.Error,
	Summary:  "The cluster can have more worker pods than limits.maxWorkers.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if most := obj.Policy().Limits.MaxWorkers; most != nil {
			if workers := obj.Workers(obj.Cluster.MostPods); workers > *most {
				report.At(obj.Cluster.Path.Child("workerGroupSpecs"), "the cluster can have %d workers, and the policy allows %d", workers, *most).
					Fix("lower replicas, or maxReplicas under autoscaling").WithAmount("workers", float64(workers))
			}
		}
	},
}

var limitWorkerGroups = check.Rule{
	ID:       "limit-worker-groups",
	Severity: finding.Error,
	Summary:  "The cluster has more groups than limits.maxWorkerGroups.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if most, groups := obj.Policy().Limits.MaxWorkerGroups, int64(len(obj.Cluster.Workers())); most != nil && groups > *most {
			report.At(obj.Cluster.Path.Child("workerGroupSpecs"), "the cluster has %d worker groups, and the policy allows %d", groups, *most).
				Fix("merge or remove groups").WithAmount("groups", float64(groups))
		}
	},
}

var limitResources = check.Rule{
	ID:       "limit-resources",
	Severity: finding.Error,
	Summary:  "The cluster at its largest is above limits.maxResources.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		limits := obj.Policy().Limits.MaxResources
		if len(limits) == 0 {
			return
		}
		total, field := corev1.ResourceList{}, obj.PassedPath
		if obj.OwnsCluster() {
			total, field = obj.TotalResources(obj.Cluster.MostPods), obj.Cluster.Path
		}
		// The submitter is no part of the cluster, and Kueue writes one with CPU and memory. But it is no place for GPUs.
		if template, path := obj.Job.Submitter(); template != nil {
			devices := workload.Requests(&template.Spec)
			delete(devices, corev1.ResourceCPU)
			delete(devices, corev1.ResourceMemory)
			if quantity.Add(total, devices, 1); !obj.OwnsCluster() {
				field = path
			}
		}
		for _, name := range quantity.Exceeding(total, limits) {
			amount, most := total[name], limits[name].DeepCopy()
			report.At(field, "the cluster can use %s %s at its largest, and the policy allows %s", plainly(amount), name, &most).
				Fix("lower the replicas, maxReplicas or the pods' resources").WithAmount(string(name), amount.AsApproximateFloat64())
		}
	},
}

// plainly writes a sum. Quantity.String drops the suffix of amounts beyond exa.
func plainly(amount resource.Quantity) string {
	if amount.CmpInt64(math.MaxInt64) >= 0 {
		return amount.AsDec().String()
	}
	return amount.String()
}

var limitDeadline = check.Rule{
	ID:       "limit-deadline",
	Severity: finding.Error,
	Summary:  "The job has no deadline, or one above limits.maxActiveDeadlineSeconds.",
	Applies:  facts.IsJob,
	Check: func(obj *facts.Object, report *check.Reporter) {
		most := obj.Policy().Limits.MaxActiveDeadlineSeconds
		if most == nil {
			return
		}
		field := obj.Job.Path.Child("activeDeadlineSeconds")
		if deadline := obj.Job.ActiveDeadlineSeconds; deadline == nil {
			report.At(field, "the job has no deadline, and the policy allows at most %d seconds", *most).Fix("set activeDeadlineSeconds").WithAmount("deadline", math.Inf(1))
		} else if int64(*deadline) > *most {
			report.At(field, "the deadline is %d seconds, and the policy allows at most %d", *deadline, *most).Fix("lower it").WithAmount("deadline", float64(*deadline))
		}
	},
}

var limitRequiredLabel = check.Rule{
	ID:       "limit-required-label",
	Severity: finding.Error,
	Summary:  "A label from limits.requiredLabels is missing.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, key := range obj.Policy().Limits.RequiredLabels {
			if obj.Meta.Labels[key] == "" && obj.Passed.Labels[key] == "" {
				report.At(finding.Path("metadata.labels").Key(key), "the policy requires the label %s", check.Quote(key)).Fix("add it, with a value")
			}
		}
	},
}
