package policy

import (
	"fmt"
	"math"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

var limitWorkers = check.Rule{
	ID:       "limit-workers",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "The cluster can have more worker pods than limits.maxWorkers.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if most := obj.Policy().Limits.MaxWorkers; most != nil {
			if workers := obj.Workers(obj.Cluster.MostPods); workers > *most {
				f := report.At(obj.Cluster.Path.Child("workerGroupSpecs"), "the cluster can have %d workers %s, and the policy allows %d", workers, arithmetic(workerTerms(obj)), *most).
					Fix("lower replicas, or maxReplicas under autoscaling")
				overLimit(obj, f, policy.MaxWorkers, "workers", float64(workers))
			}
		}
	},
}

func workerTerms(obj *facts.Object) (terms []term) {
	for _, g := range obj.Cluster.Workers() {
		pods := obj.Cluster.MostPods(g)
		text := fmt.Sprintf("%d in %s", pods, check.GroupName(g))
		if hosts := g.Hosts(); hosts > 1 {
			text = fmt.Sprintf("%d × %d hosts in %s", pods/hosts, hosts, check.GroupName(g))
		}
		terms = append(terms, term{*resource.NewQuantity(pods, resource.DecimalSI), text})
	}
	return terms
}

var limitWorkerGroups = check.Rule{
	ID:       "limit-worker-groups",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "The cluster has more groups than limits.maxWorkerGroups.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if most, groups := obj.Policy().Limits.MaxWorkerGroups, int64(len(obj.Cluster.Workers())); most != nil && groups > *most {
			f := report.At(obj.Cluster.Path.Child("workerGroupSpecs"), "the cluster has %d worker groups, and the policy allows %d", groups, *most).
				Fix("merge or remove groups")
			overLimit(obj, f, policy.MaxWorkerGroups, "groups", float64(groups))
		}
	},
}

var limitDeadline = check.Rule{
	ID:       "limit-deadline",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "The job has no deadline, or one above limits.maxActiveDeadlineSeconds.",
	Applies:  facts.IsJob,
	Check: func(obj *facts.Object, report *check.Reporter) {
		most := obj.Policy().Limits.MaxActiveDeadlineSeconds
		if most == nil {
			return
		}
		field := obj.Job.Path.Child("activeDeadlineSeconds")
		if deadline := obj.Job.ActiveDeadlineSeconds; deadline == nil {
			f := report.At(field, "the job has no deadline, and the policy allows at most %d seconds", *most).Fix("set activeDeadlineSeconds")
			overLimit(obj, f, policy.MaxActiveDeadlineSeconds, "deadline", math.Inf(1))
		} else if int64(*deadline) > *most {
			f := report.At(field, "the deadline is %d seconds, and the policy allows at most %d", *deadline, *most).Fix("lower it")
			overLimit(obj, f, policy.MaxActiveDeadlineSeconds, "deadline", float64(*deadline))
		}
	},
}

var limitTTL = check.Rule{
	ID:       "limit-ttl",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "A finished job keeps its cluster for longer than limits.maxTTLSecondsAfterFinished, or for ever.",
	Applies:  facts.IsJob,
	Check: func(obj *facts.Object, report *check.Reporter) {
		most := obj.Policy().Limits.MaxTTLSecondsAfterFinished
		if most == nil || !obj.OwnsCluster() {
			return
		}
		job := obj.Job
		seconds, field, fix := math.Inf(1), job.Path.Child("shutdownAfterJobFinishes"), "set shutdownAfterJobFinishes: true"
		if job.DeletionStrategy != nil {
			seconds, field = keptByRules(job.DeletionStrategy.DeletionRules), job.Path.Child("deletionStrategy")
			fix = "write deletionRules that delete the cluster in time for jobStatus SUCCEEDED and for jobDeploymentStatus Failed"
		} else if deletion := rayv1.DeletionPolicyType(job.DeletionPolicy); deletion == rayv1.DeleteNone || deletion == rayv1.DeleteWorkers {
			field, fix = job.Path.Child("deletionPolicy"), "use DeleteCluster"
		} else if job.ShutsDown || deletion != "" {
			seconds, field, fix = float64(job.TTLSecondsAfterFinished), job.Path.Child("ttlSecondsAfterFinished"), "lower it"
		}
		if math.IsInf(seconds, 1) {
			f := report.At(field, "the finished job can keep its cluster for ever, and the policy allows at most %d seconds", *most).Fix("%s", fix)
			overLimit(obj, f, policy.MaxTTLSecondsAfterFinished, "ttl", seconds)
		} else if seconds > float64(*most) {
			f := report.At(field, "the finished job keeps its cluster for %.0f seconds, and the policy allows at most %d", seconds, *most).Fix("%s", fix)
			overLimit(obj, f, policy.MaxTTLSecondsAfterFinished, "ttl", seconds)
		}
	},
}

// keptByRules returns the longest that a job keeps its cluster, however it ends. A job that passes its deadline
// fails without a jobStatus of FAILED, so neither onFailure nor a rule for that status deletes its cluster.
func keptByRules(rules []rayv1.DeletionRule) float64 {
	succeeded, failed := math.Inf(1), math.Inf(1)
	for _, rule := range rules {
		switch when := rule.Condition; {
		case rule.Policy != rayv1.DeleteCluster && rule.Policy != rayv1.DeleteSelf:
		case ptr.Deref(when.JobStatus, "") == rayv1.JobStatusSucceeded:
			succeeded = min(succeeded, float64(when.TTLSeconds))
		case ptr.Deref(when.JobDeploymentStatus, "") == rayv1.JobDeploymentStatusFailed:
			failed = min(failed, float64(when.TTLSeconds))
		}
	}
	return max(succeeded, failed)
}

var limitRequiredLabel = check.Rule{
	ID:       "limit-required-label",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "A label from limits.requiredLabels is missing.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, key := range obj.Policy().Limits.RequiredLabels {
			if obj.Meta.Labels[key] == "" && obj.Passed.Labels[key] == "" {
				report.At(finding.Path("metadata.labels").Key(key), "the policy requires the label %s", check.Quote(key)).Fix("add it, with a value")
			}
		}
	},
}
