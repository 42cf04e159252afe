package why

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/workload"
)

func (q *inquiry) rayJob() *Diagnosis {
	o, job := q.object, q.spec.Job
	switch o.job.JobDeploymentStatus {
	case rayv1.JobDeploymentStatusValidationFailed:
		d := q.refusedByKubeRay(o.String(), o.job.Message)
		return d.fix("%s; then delete the RayJob and create it again, since KubeRay does not retry it", d.Fix)
	case rayv1.JobDeploymentStatusComplete:
		return q.completed()
	case rayv1.JobDeploymentStatusFailed:
		return q.failed()
	}
	if q.spec.Cluster == nil && len(job.ClusterSelector) == 0 {
		return diagnose(Blocked, invalid, "it has no cluster to run on").because(q.finding("", "job-no-cluster"))
	}
	if q.spec.OwnsCluster() {
		if d := q.queue(job.Suspend); d != nil {
			return d
		}
	}
	if job.Suspend {
		return suspendedBy("spec.suspend").because(q.finding("", "job-suspend-with-selector"))
	}
	if d := elsewhere(job.ManagedBy); d != nil && o.job.JobStatus != rayv1.JobStatusRunning {
		return d
	} else if d != nil {
		return diagnose(Running, "", "Ray runs the job in another cluster")
	}
	switch o.job.JobDeploymentStatus {
	case rayv1.JobDeploymentStatusNew, rayv1.JobDeploymentStatusSuspended:
		return q.untouched(o)
	case rayv1.JobDeploymentStatusSuspending, rayv1.JobDeploymentStatusRetrying:
		return diagnose(Waiting, starting, "KubeRay is removing the cluster of its last attempt").saw(o.String(), o.job.Message)
	}
	cluster := q.clusterOfJob()
	if o.job.JobStatus == rayv1.JobStatusRunning && o.job.JobStatusCheckFailureStartTime == nil {
		if cluster != nil && cluster.Cause != notVisible {
			return cluster.degraded()
		}
		return diagnose(Running, "", "Ray runs the job")
	}
	// Once KubeRay has seen the cluster ready, it goes on whatever becomes of a worker.
	if cluster != nil && (o.job.DashboardURL == "" || cluster.State == Blocked) {
		return cluster
	}
	return q.submission()
}

func (q *inquiry) clusterOfJob() *Diagnosis {
	if q.spec.OwnsCluster() {
		return q.childCluster(q.object.job.RayClusterName)
	}
	ref := Ref{workload.RayCluster, q.object.Namespace, q.spec.Job.SelectedCluster()}
	cluster := q.objects[ref]
	if cluster == nil && q.hidden[plural(ref.Kind)] {
		return cannotSee(plural(ref.Kind))
	} else if cluster == nil {
		return diagnose(Blocked, clusterMissing, "there is no RayCluster %q to run it on", ref.Name).at("spec.clusterSelector").
			fix("create the cluster, or select another").sawEvent(q.lastEvent(&q.object.metadata, string(utils.RayClusterNotFound))).
			because(q.finding("", "job-cluster-not-found", "job-selector-invalid"))
	}
	selected := q.inquire(cluster)
	q.chain = append(q.chain, selected.chain...)
	d := selected.diagnosis
	if d.State == Running || d.State == Degraded {
		return nil
	}
	d.Summary, d.Rule = fmt.Sprintf("the selected %s does not run: %s", cluster, d.Summary), ""
	return d.at("spec.clusterSelector").fix("see `raygate why -n %s %s`", ref.Namespace, ref.argument())
}

// submission follows a job whose cluster has been ready.
func (q *inquiry) submission() *Diagnosis {
	o, s := q.object, &q.object.job
	since := o.Created
	if cluster := q.objects[Ref{workload.RayCluster, o.Namespace, s.RayClusterName}]; cluster != nil {
		if ready := cluster.cluster.StateTransitionTimes[rayv1.Ready]; ready != nil && ready.After(since) {
			since = ready.Time
		}
	}
	if s.JobDeploymentStatus == rayv1.JobDeploymentStatusWaiting {
		return diagnose(Blocked, awaitingSubmission, "its cluster is ready, and in InteractiveMode KubeRay submits nothing").at("spec.jobId").
			fix("submit a job to the cluster and set jobId to its id, or delete the RayJob")
	}
	if d := q.submitter(); d != nil {
		return d
	}
	unreachable := q.finding("", "ports-no-dashboard", "ports-dashboard-mismatch", "startparams-dashboard-unreachable", "image-package-missing", "network-")
	switch {
	case s.JobStatusCheckFailureStartTime != nil:
		failing := s.JobStatusCheckFailureStartTime.Time
		return diagnose(q.patience(failing, controllerPatience, Blocked), dashboardUnreachable, "KubeRay has not reached Ray's dashboard for %s", q.age(failing)).
			saw(o.String(), "dashboardURL is "+s.DashboardURL).fix("check that the operator can reach the head's Service, and read the head's log").because(unreachable)
	case s.JobStatus == rayv1.JobStatusPending:
		return diagnose(q.patience(since, startPatience, Unknown), jobPending, "Ray has the job, and has not started it").saw(o.String(), s.Message).
			fix("if this lasts, check the runtime env and the entrypoint's resources in Ray's dashboard").blockedBy(q.failure("", "entrypoint-fits-no-node"))
	case rayv1.IsJobTerminal(s.JobStatus):
		return diagnose(Finished, "", "Ray's job has ended as %s, and KubeRay waits for the submitter to end", s.JobStatus)
	case s.DashboardURL == "" && q.failure("", "ports-no-dashboard") != nil:
		return diagnose(Blocked, dashboardUnreachable, "its cluster is ready, but KubeRay finds no dashboard port").because(q.failure("", "ports-no-dashboard"))
	}
	d := diagnose(q.patience(since, controllerPatience, Unknown), starting, "its cluster is ready, and Ray has not reported the job").saw(o.String(), s.Message).
		fix("if this lasts, read the logs of the submitter and of the KubeRay operator")
	if d.State == Unknown {
		d.because(unreachable)
	}
	return d
}

// submitter returns what keeps a submitter's Job from running, or nil.
func (q *inquiry) submitter() *Diagnosis {
	o, r := q.object, q.submitterRole()
	if q.spec.Job.SubmissionMode != rayv1.K8sJobMode || o.job.JobStatus != rayv1.JobStatusNew {
		return nil
	}
	jobs := q.jobs[o.key()]
	if len(jobs) == 0 {
		if e := q.lastEvent(&o.metadata, string(utils.FailedToCreateRayJobSubmitter)); e != nil && o.job.JobDeploymentStatus == rayv1.JobDeploymentStatusInitializing {
			return q.refusal("its submitter's Job", e)
		} else if q.hidden[jobsResource] {
			return cannotSee(jobsResource)
		}
		return nil
	}
	job := jobs[0]
	q.follow("Job", job.Meta.Name, "")
	if job.Spec.Suspend {
		return diagnose(Blocked, suspended, "its submitter's Job is suspended").at(r.scope).fix("find what suspends Jobs in this namespace")
	}
	if e := q.lastEvent(&job.Meta, "FailedCreate"); e != nil && job.Status.Active == 0 && job.Status.Succeeded == 0 {
		return q.podRefusal(r, "event "+e.Reason+" of Job "+job.Meta.Name, e.Message)
	}
	if q.hidden[podsResource] {
		return cannotSee(podsResource)
	}
	p := q.submitterPod()
	if p == nil || job.Status.Succeeded > 0 {
		return nil
	}
	q.follow("Pod", p.Meta.Name, string(p.Status.Phase))
	return q.pod(p, r)
}

// submitterPod returns the submitter's latest pod, or nil.
func (q *inquiry) submitterPod() *pod {
	var pods []*pod
	for _, job := range q.jobs[q.object.key()] {
		pods = append(pods, q.pods[job.Meta.key()]...)
	}
	if len(pods) == 0 {
		return nil
	}
	return slices.MaxFunc(pods, func(a, b *pod) int { return a.Meta.Created.Compare(b.Meta.Created) })
}

// leftCluster returns the cluster that a job which has ended still has, or nil.
func (q *inquiry) leftCluster() *rayObject {
	for _, cluster := range q.children[q.object.key()] {
		if cluster.Deleted.IsZero() && !isTrue(cluster, rayv1.RayClusterSuspended) {
			return cluster
		}
	}
	return nil
}

func (q *inquiry) completed() *Diagnosis {
	o, job, cluster := q.object, q.spec.Job, q.leftCluster()
	if cluster == nil {
		return diagnose(Finished, "", "Ray's job has ended as %s", cmp.Or(o.job.JobStatus, rayv1.JobStatusSucceeded))
	}
	q.follow(cluster.Kind, cluster.Name, status(cluster))
	ended := o.Created
	if o.job.EndTime != nil {
		ended = o.job.EndTime.Time
	}
	d := diagnose(Blocked, clusterLeftRunning, "the job ended %s ago, and its cluster still runs", q.age(ended))
	switch ttl := time.Duration(job.TTLSecondsAfterFinished) * time.Second; {
	case job.DeletionStrategy != nil || job.DeletionPolicy != "":
		d.State = Waiting
		return d.at("spec.deletionStrategy").fix("delete the RayJob to free the cluster now")
	case job.ShutdownAfterJobFinishes:
		d.State = q.patience(ended, ttl+controllerPatience, Unknown)
		return d.at("spec.ttlSecondsAfterFinished").saw(o.String(), fmt.Sprintf("KubeRay keeps the cluster for %s", ttl)).fix("delete the RayJob to free the cluster now")
	}
	return d.at("spec.shutdownAfterJobFinishes").because(q.finding("", "lifecycle-cluster-left-running")).
		fix("delete the RayJob, and set shutdownAfterJobFinishes: true in the next one")
}

func (q *inquiry) failed() *Diagnosis {
	o := q.object
	d := diagnose(Failed, jobFailed, "KubeRay has ended it with the reason %s", cmp.Or(o.job.Reason, "unknown")).saw(o.String(), o.job.Message)
	switch o.job.Reason {
	case rayv1.DeadlineExceeded:
		d.at("spec.activeDeadlineSeconds").fix("raise the deadline of %d seconds, or find what took so long", ptr.Deref(q.spec.Job.ActiveDeadlineSeconds, 0))
	case rayv1.PreRunningDeadlineExceeded:
		d.at("spec.preRunningDeadlineSeconds").fix("create it again, and ask why while it waits")
	default:
		d.fix("correct what the message names, and create the RayJob again")
		if p := q.submitterPod(); p != nil {
			q.follow("Pod", p.Meta.Name, string(p.Status.Phase))
			d.fix("read `kubectl logs -n %s %s`", o.Namespace, p.Meta.Name)
		}
		d.because(q.failure("", "entrypoint-", "runtimeenv-", "job-id-", "job-metadata-"))
	}
	if cluster := q.leftCluster(); cluster != nil {
		d.saw(cluster.String(), "it still runs; deleting the RayJob frees it")
	}
	return d
}
