package validate

import (
	"slices"
	"strconv"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/mutate"
	"raygate.io/raygate/pkg/rayversion"
)

func (c *check) selects() bool { return len(c.Job.ClusterSelector) > 0 }

func jobCluster(c *check) {
	if c.Cluster == nil && !c.selects() {
		c.refuse(c.Job.Path.Child("rayClusterSpec"), "the job has neither rayClusterSpec nor clusterSelector, so KubeRay refuses it").fix("add one of them")
	}
}

func selectorName(c *check) {
	if c.selects() && c.Job.SelectedCluster() == "" {
		c.refuse(c.Job.Path.Child("clusterSelector"), "the selector has no %s key with a name, so KubeRay refuses the job", utils.RayJobClusterSelectorKey).
			fix("write %s: NAME; other labels select nothing", utils.RayJobClusterSelectorKey)
	}
}

func selectedCluster(c *check) {
	name := c.Job.SelectedCluster()
	if name == "" {
		return
	}
	field := c.Job.Path.Child("clusterSelector").Key(utils.RayJobClusterSelectorKey)
	c.lookupFault(field, inventory.RayCluster)
	if head, known := c.Store.Head(c.Meta.Namespace, name); known && head == nil {
		c.report(field, "there is no RayCluster %s in namespace %s, so the job waits for one", q(name), q(c.Meta.Namespace)).fix("correct the name, or create the cluster")
	}
}

func unusedClusterSpec(c *check) {
	if c.selects() && c.Cluster != nil && c.queueLabel == "" {
		c.report(c.Cluster.Path, "clusterSelector wins over rayClusterSpec, so this cluster is never created").fix("remove one of them")
	}
}

func suspendWithoutShutdown(c *check) {
	if !c.Job.Suspend || c.Job.ShutdownAfterJobFinishes || c.selects() {
		return
	}
	if queued(c) && !c.Job.ShutsDown {
		c.refused = true // kueue-job-keeps-cluster says it better.
		return
	}
	c.refuse(c.Job.Path.Child("shutdownAfterJobFinishes"), "the job is suspended but keeps its cluster, so KubeRay refuses it").
		fix("set shutdownAfterJobFinishes: true, or remove suspend")
}

func suspendWithSelector(c *check) {
	if !c.Job.Suspend || !c.selects() {
		return
	}
	n := c.refuse(c.Job.Path.Child("suspend"), "KubeRay cannot suspend a job on a selected cluster, and refuses it").fix("remove suspend")
	// Kueue's webhook may have written both the label and suspend.
	if queue := c.queueLabel; queue == "default" {
		n.fix("remove suspend and the queue label; if Kueue added them, %s", renameDefaultQueue)
	} else if queue != "" {
		n.fix("remove suspend and the queue label, for which Kueue sets it")
	}
}

// The job's own suspend decides when the cluster is created. Nothing ever clears the cluster's.
func suspendedJobCluster(c *check) {
	if c.OwnsCluster() && ptr.Deref(c.Cluster.Suspend, false) {
		c.report(c.Cluster.Path.Child("suspend"), "the job's cluster is created suspended and never resumed, so the job stays initializing").
			fix("remove it; to hold the job back, set the job's own suspend")
	}
}

func ttlWithoutShutdown(c *check) {
	if c.Job.TTLSecondsAfterFinished > 0 && !c.Job.ShutdownAfterJobFinishes {
		c.refuse(c.Job.Path.Child("ttlSecondsAfterFinished"), "the job has a TTL but keeps its cluster, so KubeRay refuses it").
			fix("set shutdownAfterJobFinishes: true, or remove the TTL")
	}
}

func jobNumbers(c *check) {
	atLeast := func(least int32, field string, number *int32) {
		if number != nil && *number < least {
			c.refuse(c.Job.Path.Child(field), "%s is %d, so KubeRay refuses the job", field, *number).fix("use %d or more", least)
		}
	}
	atLeast(0, "ttlSecondsAfterFinished", &c.Job.TTLSecondsAfterFinished)
	atLeast(0, "backoffLimit", c.Job.BackoffLimit)
	atLeast(1, "activeDeadlineSeconds", c.Job.ActiveDeadlineSeconds)
	atLeast(1, "preRunningDeadlineSeconds", c.Job.PreRunningDeadlineSeconds)
}

// The CRD has no enum for the mode, and the operator treats an unknown one as none of its own.
func submissionMode(c *check) {
	modes := []string{string(rayv1.K8sJobMode), string(rayv1.HTTPMode), string(rayv1.InteractiveMode), string(rayv1.SidecarMode)}
	if mode := string(c.Job.SubmissionMode); !slices.Contains(modes, mode) {
		c.report(c.Job.Path.Child("submissionMode"), "%s is not a submission mode, so the job is never submitted", q(mode)).
			fix("%s", c.meant(mode, slices.Values(modes), "use "+strings.Join(modes, ", ")))
	}
}

func modeConflict(c *check) {
	conflict := func(used bool, field, with string) {
		if used {
			c.refuse(c.Job.Path.Child(field), "KubeRay refuses %s with %s", field[strings.LastIndex(field, ".")+1:], with).fix("remove one of them")
		}
	}
	retries, sidecar := ptr.Deref(c.Job.BackoffLimit, 0) > 0, c.Job.SubmissionMode == rayv1.SidecarMode
	conflict(retries && c.selects(), "backoffLimit", "clusterSelector")
	conflict(retries && !c.selects() && c.Job.SubmissionMode == rayv1.InteractiveMode, "backoffLimit", "InteractiveMode")
	conflict(sidecar && c.selects(), "clusterSelector", "SidecarMode")
	conflict(sidecar && c.Job.SubmitterPodTemplate != nil, "submitterPodTemplate", "SidecarMode")
	conflict(sidecar && c.Job.SubmitterConfig != nil, "submitterConfig", "SidecarMode")
	if sidecar && c.Cluster != nil {
		policy := c.Cluster.Head().Template.Spec.RestartPolicy
		conflict(policy != "" && policy != corev1.RestartPolicyNever, "rayClusterSpec.headGroupSpec.template.spec.restartPolicy", "SidecarMode, unless it is Never")
	}
}

func deletionStrategy(c *check) {
	if c.Job.DeletionStrategy == nil {
		return
	}
	openGates()
	// Only what the strategy depends on is passed, in a job that is otherwise sound.
	spec := rayv1.RayJobSpec{DeletionStrategy: c.Job.DeletionStrategy, ShutdownAfterJobFinishes: c.Job.ShutdownAfterJobFinishes}
	spec.RayClusterSpec = &rayv1.RayClusterSpec{EnableInTreeAutoscaling: new(c.Cluster != nil && c.Cluster.Autoscaling())}
	spec.RayClusterSpec.HeadGroupSpec.Template.Spec.Containers = make([]corev1.Container, 1)
	if c.selects() {
		spec.ClusterSelector = map[string]string{utils.RayJobClusterSelectorKey: "valid"}
	}
	err := utils.ValidateRayJobSpec(&rayv1.RayJob{Spec: spec})
	if err == nil {
		return
	}
	for _, message := range slices.Sorted(strings.SplitSeq(err.Error(), "\n")) {
		field := c.Job.Path.Child("deletionStrategy")
		if index, rest, ok := strings.Cut(strings.TrimPrefix(message, "deletionRules["), "]: "); ok {
			if i, err := strconv.Atoi(index); err == nil {
				field, message = field.Child("deletionRules").Index(i), rest
			}
		}
		c.refuseAs(field, message)
	}
}

func clusterLeftRunning(c *check) {
	keeps := strings.EqualFold(c.Passed.Annotations[mutate.KeepClusterAnnotation], "true")
	// With a queue, suspend or a TTL, keeping the cluster is an error, and has been reported.
	if !c.OwnsCluster() || c.Job.ShutsDown || c.Job.DeletionStrategy != nil || keeps || queued(c) || c.Job.Suspend || c.Job.TTLSecondsAfterFinished > 0 {
		return
	}
	c.report(c.Job.Path.Child("shutdownAfterJobFinishes"), "the cluster keeps running, and holding its nodes, after the job ends").
		fix("set shutdownAfterJobFinishes: true, or annotate the job with %s: \"true\"", mutate.KeepClusterAnnotation)
}

// KubeRay builds the submit command in both shell modes, even where a submitter's own command replaces it.
func jobMetadata(c *check) {
	mode := c.Job.SubmissionMode
	if len(c.Job.Metadata) == 0 || c.Cluster == nil || c.Cluster.RayVersion == "" || mode != rayv1.K8sJobMode && mode != rayv1.SidecarMode {
		return
	}
	if !rayversion.ParseSemantic(c.Cluster.RayVersion).AtLeast(rayversion.Since(6)) {
		c.report(c.Job.Path.Child("metadata"), "metadata needs a rayVersion of 2.6.0 or later, not %s, so KubeRay never builds the submitter", q(c.Cluster.RayVersion)).
			fix("write rayVersion as a plain version, or remove metadata")
	}
}

// KubeRay looks the id up before it submits, and takes an old job of that id for this one.
func reusedJobID(c *check) {
	if c.Job.JobId != "" && c.selects() {
		c.report(c.Job.Path.Child("jobId"), "once the shared cluster has a job %s, its result is reported again and nothing runs", q(c.Job.JobId)).
			fix("remove jobId, so that each run gets its own")
	}
}

func jobIDSyntax(c *check) {
	if c.Job.JobId == "" {
		return
	}
	args := shell.Split(c.Job.JobId)
	if _, single := args.Single(); !single && !args.Unjudged {
		c.report(c.Job.Path.Child("jobId"), "%s goes unquoted into the submitter's shell, which breaks the command", q(c.Job.JobId)).
			fix("use only letters, digits, '-', '_' and '.'")
	}
}

// One cause of the loss was fixed in Ray 2.46.0 (ray#44709).
func lostLogTail(c *check) {
	if c.Job.SubmissionMode == rayv1.K8sJobMode && c.ray.Before(rayversion.Since(46)) {
		c.report(c.Job.Path.Child("submissionMode"), "on Ray %s the submitter can lose the last lines of the job's log", c.ray).fix("use Ray 2.46 or later")
	}
}
