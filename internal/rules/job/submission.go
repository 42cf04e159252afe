package job

import (
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
)

var jobMetadataExpansion = check.Rule{
	ID:       "job-metadata-expansion",
	Severity: finding.Warning,
	With:     platform.SubmitterShell,
	Summary:  "The submitter's shell expands $ and backticks in metadata.",
	Applies:  facts.SubmittedByShell,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var budget shell.Budget
		for key, text := range ordered.Entries(obj.Job.Metadata) {
			if what := obj.QuotedExpansion(text, &budget); what != "" {
				report.At(obj.Job.Path.Child("metadata").Key(key), "the submitter's shell expands %s before Ray sees it", what).Fix("remove it, or use HTTPMode")
			}
		}
	},
}

// The CRD has no enum for the mode, and the operator treats an unknown one as none of its own.
var jobModeUnknown = check.Rule{
	ID:       "job-mode-unknown",
	Severity: finding.Error,
	Summary:  "The CRD accepts any submissionMode.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		modes := []string{string(rayv1.K8sJobMode), string(rayv1.HTTPMode), string(rayv1.InteractiveMode), string(rayv1.SidecarMode)}
		mode := string(obj.Job.SubmissionMode)
		unknown := func() *check.Finding {
			return report.At(obj.Job.Path.Child("submissionMode"), "%s is not a submission mode, so the job is never submitted", check.Quote(mode))
		}
		switch {
		case obj.Job.SubmissionMode == rayv1.InteractiveMode:
			unknown().Fix("use K8sJobMode or HTTPMode, or upgrade KubeRay").Without(platform.InteractiveMode)
		case obj.Job.SubmissionMode == rayv1.SidecarMode:
			unknown().Fix("use K8sJobMode, or upgrade KubeRay").Without(platform.SidecarMode)
		case mode == "UserMode":
			unknown().Fix("use InteractiveMode").With(platform.InteractiveMode)
			unknown().Fix("use K8sJobMode or HTTPMode").Without(platform.UserMode)
		case !slices.Contains(modes, mode):
			unknown().Fix("%s", report.DidYouMean(mode, slices.Values(modes), "use "+strings.Join(modes, ", ")))
		}
	},
}

var jobModeConflict = check.Rule{
	ID:            "job-mode-conflict",
	Severity:      finding.Error,
	Summary:       "A field does not go with the submission mode or with clusterSelector.",
	KubeRayErrors: []string{"BackoffLimit is incompatible", "SidecarMode"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		conflict := func(used bool, field, with string) {
			if used {
				report.At(obj.Job.Path.Child(field), "KubeRay refuses %s with %s", field[strings.LastIndex(field, ".")+1:], with).Fix("remove one of them")
			}
		}
		retries, sidecar := ptr.Deref(obj.Job.BackoffLimit, 0) > 0, obj.Job.SubmissionMode == rayv1.SidecarMode
		report.With(platform.SelectorRetriesChecked, func() { conflict(retries && obj.SelectsCluster(), "backoffLimit", "clusterSelector") })
		report.With(platform.InteractiveRetriesChecked, func() {
			// Where both conflict, one finding is enough.
			alone := !obj.SelectsCluster() || !obj.Platform().Has(platform.SelectorRetriesChecked)
			conflict(retries && alone && obj.Job.SubmissionMode == rayv1.InteractiveMode, "backoffLimit", "InteractiveMode")
		})
		conflict(sidecar && obj.SelectsCluster(), "clusterSelector", "SidecarMode")
		conflict(sidecar && obj.Job.SubmitterPodTemplate != nil, "submitterPodTemplate", "SidecarMode")
		conflict(sidecar && obj.Job.SubmitterConfig != nil, "submitterConfig", "SidecarMode")
		if sidecar && obj.Cluster != nil {
			policy := obj.Cluster.Head().Template.Spec.RestartPolicy
			conflict(policy != "" && policy != corev1.RestartPolicyNever, "rayClusterSpec.headGroupSpec.template.spec.restartPolicy", "SidecarMode, unless it is Never")
		}
	},
}

// KubeRay builds the submit command in both shell modes, even where a submitter's own command replaces it.
var jobMetadataVersion = check.Rule{
	ID:       "job-metadata-version",
	Severity: finding.Error,
	Summary:  "In the shell modes, metadata needs a plain rayVersion of 2.6 or later.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		mode := obj.Job.SubmissionMode
		if len(obj.Job.Metadata) == 0 || obj.Cluster == nil || mode != rayv1.K8sJobMode && mode != rayv1.SidecarMode ||
			!obj.Job.ThroughShell() && !obj.Platform().Has(platform.CommandAlwaysBuilt) {
			return
		}
		field := obj.Job.Path.Child("metadata")
		if obj.Cluster.RayVersion == "" {
			report.At(field, "metadata needs a rayVersion, so KubeRay never builds the submitter").Fix("set rayVersion, or remove metadata").Without(platform.MetadataAlwaysPassed)
		} else if !rayversion.ParseSemantic(obj.Cluster.RayVersion).AtLeast(platform.RayJobMetadata) {
			f := report.At(field, "metadata needs a rayVersion of 2.6.0 or later, not %s, so KubeRay never builds the submitter", check.Quote(obj.Cluster.RayVersion)).
				Fix("write rayVersion as a plain version, or remove metadata")
			if !obj.Job.ThroughShell() {
				f.With(platform.CommandAlwaysBuilt)
			}
		}
	},
}

// To pass metadata on, older operators read rayVersion from the cluster spec, which such a job does not have.
var jobMetadataSelector = check.Rule{
	ID:       "job-metadata-selector",
	Severity: finding.Error,
	Summary:  "An older KubeRay fails on, or drops, the metadata of a job that has clusterSelector and no cluster spec.",
	Applies:  facts.SubmittedByShell,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if len(obj.Job.Metadata) == 0 || obj.Cluster != nil || !obj.SelectsCluster() {
			return
		}
		const fix = "remove metadata, or use HTTPMode"
		if field := obj.Job.Path.Child("metadata"); obj.Platform().Has(platform.MetadataWithSelector) {
			report.At(field, "KubeRay drops the metadata of a job with clusterSelector").Fix(fix).WarnIf(true).Without(platform.MetadataAlwaysPassed)
		} else {
			report.At(field, "metadata beside clusterSelector crashes the operator, so the job is never submitted").Fix(fix).Without(platform.MetadataWithSelector)
		}
	},
}

// KubeRay looks the id up before it submits, and takes an old job of that id for this one.
var jobIDReused = check.Rule{
	ID:       "job-id-reused",
	Severity: finding.Warning,
	Summary:  "A fixed jobId runs only once on a shared cluster.",
	Applies:  facts.Submitted,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Job.JobId != "" && obj.SelectsCluster() {
			report.At(obj.Job.Path.Child("jobId"), "once the shared cluster has a job %s, its result is reported again and nothing runs", check.Quote(obj.Job.JobId)).
				Fix("remove jobId, so that each run gets its own")
		}
	},
}

var jobIDInvalid = check.Rule{
	ID:       "job-id-invalid",
	Severity: finding.Error,
	With:     platform.SubmitterShell,
	Summary:  "jobId goes into the submitter's shell unquoted.",
	Applies:  facts.SubmittedByShell,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Job.JobId == "" {
			return
		}
		args := shell.Split(obj.Job.JobId)
		if _, single := args.Single(); !single && !args.Unjudged {
			report.At(obj.Job.Path.Child("jobId"), "%s goes unquoted into the submitter's shell, which breaks the command", check.Quote(obj.Job.JobId)).
				Fix("use only letters, digits, '-', '_' and '.'")
		}
	},
}

// One cause of the loss was fixed in Ray 2.46.0 (ray#44709).
var jobLogTailLost = check.Rule{
	ID:       "job-log-tail-lost",
	Severity: finding.Ignore,
	Summary:  "Before Ray 2.46, `ray job submit` can lose the end of a job's log.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Job.SubmissionMode == rayv1.K8sJobMode && obj.Ray().Before(platform.RayFullJobLog) {
			report.At(obj.Job.Path.Child("submissionMode"), "on Ray %s the submitter can lose the last lines of the job's log", obj.Ray()).Fix("use Ray 2.46 or later")
		}
	},
}
