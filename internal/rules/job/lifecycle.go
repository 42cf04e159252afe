package job

import (
	"slices"
	"strconv"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/mutate"
)

var jobSuspendWithoutShutdown = check.Rule{
	ID:            "job-suspend-without-shutdown",
	Severity:      finding.Error,
	Defaulted:     true,
	Summary:       "Only a job that shuts its cluster down can be suspended.",
	KubeRayErrors: []string{"not allowed to be suspended"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.Job.Suspend || obj.Job.ShutdownAfterJobFinishes || obj.SelectsCluster() {
			return
		}
		report.At(obj.Job.Path.Child("shutdownAfterJobFinishes"), "the job is suspended but keeps its cluster, so KubeRay refuses it").
			Fix("set shutdownAfterJobFinishes: true, or remove suspend").SupersededBy = "kueue-job-keeps-cluster"
	},
}

var jobSuspendWithSelector = check.Rule{
	ID:            "job-suspend-with-selector",
	Severity:      finding.Error,
	Summary:       "A job on a selected cluster cannot be suspended.",
	KubeRayErrors: []string{"doesn't support the suspend operation", "not allowed to be suspended"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.Job.Suspend || !obj.SelectsCluster() {
			return
		}
		n := report.At(obj.Job.Path.Child("suspend"), "KubeRay cannot suspend a job on a selected cluster, and refuses it").Fix("remove suspend")
		// Kueue's webhook may have written both the label and suspend.
		if queue := obj.QueueLabel(); queue == "default" {
			n.Fix("remove suspend and the queue label; if Kueue added them, %s", check.RenameDefaultQueue)
		} else if queue != "" {
			n.Fix("remove suspend and the queue label, for which Kueue sets it")
		}
	},
}

// The job's own suspend decides when the cluster is created. Nothing ever clears the cluster's.
var jobClusterSuspended = check.Rule{
	ID:       "job-cluster-suspended",
	Severity: finding.Error,
	Summary:  "A job's cluster spec must not be suspended.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.OwnsCluster() && ptr.Deref(obj.Cluster.Suspend, false) {
			report.At(obj.Cluster.Path.Child("suspend"), "the job's cluster is created suspended and never resumed, so the job stays initializing").
				Fix("remove it; to hold the job back, set the job's own suspend")
		}
	},
}

var jobTTLWithoutShutdown = check.Rule{
	ID:            "job-ttl-without-shutdown",
	Severity:      finding.Error,
	Defaulted:     true,
	With:          platform.TTLChecked,
	Summary:       "ttlSecondsAfterFinished needs shutdownAfterJobFinishes.",
	KubeRayErrors: []string{"cannot have TTLSecondsAfterFinished"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Job.TTLSecondsAfterFinished > 0 && !obj.Job.ShutdownAfterJobFinishes {
			report.At(obj.Job.Path.Child("ttlSecondsAfterFinished"), "the job has a TTL but keeps its cluster, so KubeRay refuses it").
				Fix("set shutdownAfterJobFinishes: true, or remove the TTL")
		}
	},
}

var jobNumberOutOfRange = check.Rule{
	ID:            "job-number-out-of-range",
	Severity:      finding.Error,
	Summary:       "Deadlines must be positive, and the TTL and backoffLimit not negative.",
	KubeRayErrors: []string{"must be a non-negative integer", "must be a positive integer"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		atLeast := func(least int32, field string, number *int32) {
			if number != nil && *number < least {
				report.At(obj.Job.Path.Child(field), "%s is %d, so KubeRay refuses the job", field, *number).Fix("use %d or more", least)
			}
		}
		report.With(platform.TTLChecked, func() { atLeast(0, "ttlSecondsAfterFinished", &obj.Job.TTLSecondsAfterFinished) })
		atLeast(0, "backoffLimit", obj.Job.BackoffLimit)
		atLeast(1, "activeDeadlineSeconds", obj.Job.ActiveDeadlineSeconds)
		atLeast(1, "preRunningDeadlineSeconds", obj.Job.PreRunningDeadlineSeconds)
	},
}

var jobDeletionStrategy = check.Rule{
	ID:            "job-deletion-strategy",
	Severity:      finding.Error,
	Summary:       "deletionStrategy contradicts itself or the job.",
	KubeRayErrors: []string{"eletionStrategy", "deletionRules", "DeleteNone", " TTL ("},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Job.DeletionPolicy == string(rayv1.DeleteNone) && obj.Job.ShutdownAfterJobFinishes {
			report.At(obj.Job.Path.Child("deletionPolicy"), "KubeRay refuses DeleteNone beside shutdownAfterJobFinishes").Fix("remove one of them")
		}
		if obj.Job.DeletionStrategy == nil {
			return
		}
		// Only what the strategy depends on is passed, in a job that is otherwise sound.
		spec := rayv1.RayJobSpec{DeletionStrategy: obj.Job.DeletionStrategy, ShutdownAfterJobFinishes: obj.Job.ShutdownAfterJobFinishes}
		spec.RayClusterSpec = obj.StandInCluster()
		if obj.SelectsCluster() {
			spec.ClusterSelector = map[string]string{utils.RayJobClusterSelectorKey: "valid"}
		}
		err := utils.ValidateRayJobSpec(&rayv1.RayJob{Spec: spec})
		// The gate is that of this process, not the operator's.
		if err == nil || strings.Contains(err.Error(), "feature gate") {
			return
		}
		for _, message := range slices.Sorted(strings.SplitSeq(err.Error(), "\n")) {
			field := obj.Job.Path.Child("deletionStrategy")
			if index, rest, ok := strings.Cut(strings.TrimPrefix(message, "deletionRules["), "]: "); ok {
				if i, err := strconv.Atoi(index); err == nil {
					field, message = field.Child("deletionRules").Index(i), rest
				}
			}
			report.FromKubeRay(field, message)
		}
	},
}

var lifecycleClusterLeftRunning = check.Rule{
	ID:       "lifecycle-cluster-left-running",
	Severity: finding.Warning,
	Summary:  "The job's cluster keeps running after the job ends, and nothing says that this is meant.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		keeps := obj.Job.ShutdownWritten || strings.EqualFold(obj.Passed.Annotations[mutate.KeepClusterAnnotation], "true")
		// With a queue, suspend or a TTL, keeping the cluster is an error, and has been reported.
		ttl := obj.Job.TTLSecondsAfterFinished > 0 && obj.Platform().Has(platform.TTLChecked)
		if !obj.OwnsCluster() || obj.Job.ShutsDown || obj.Job.DeletionStrategy != nil || obj.Job.DeletionPolicy != "" || keeps || facts.Queued(obj) || obj.Job.Suspend || ttl {
			return
		}
		report.At(obj.Job.Path.Child("shutdownAfterJobFinishes"), "the cluster keeps running, and holding its nodes, after the job ends").
			Fix("set shutdownAfterJobFinishes: true, or annotate the job with %s: \"true\"", mutate.KeepClusterAnnotation)
	},
}

var cronSchedule = check.Rule{
	ID:            "cron-schedule",
	Severity:      finding.Error,
	Summary:       "The schedule or the time zone does not parse.",
	KubeRayErrors: []string{"schedule", "timeZone", "time zone"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		ask := func(field finding.Path, fix string, spec rayv1.RayCronJobSpec) {
			spec.JobTemplate.Spec.ClusterSelector = map[string]string{utils.RayJobClusterSelectorKey: "valid"}
			if err := utils.ValidateRayCronJobSpec(&rayv1.RayCronJob{Spec: spec}); err != nil {
				report.FromKubeRay(field, err.Error()).Fix("%s", fix)
			}
		}
		if obj.Cron != nil {
			ask("spec.schedule", `write five cron fields, such as "0 3 * * *"`, rayv1.RayCronJobSpec{Schedule: obj.Cron.Schedule})
			ask("spec.timeZone", "use a name from the tz database, such as Europe/Paris", rayv1.RayCronJobSpec{Schedule: "@daily", TimeZone: obj.Cron.TimeZone})
		}
	},
}
