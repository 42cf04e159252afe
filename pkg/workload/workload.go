// Package workload gives one view, with field paths, of RayJobs, RayClusters, RayServices and RayCronJobs.
package workload

import (
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/pkg/finding"
)

// APIGroup is KubeRay's API group.
const APIGroup = "ray.io"

// The kinds that raygate knows.
const (
	RayCluster = "RayCluster"
	RayJob     = "RayJob"
	RayService = "RayService"
	RayCronJob = "RayCronJob"
)

// Known reports whether raygate can judge objects of this kind and version.
func Known(apiVersion, kind string) bool {
	return (apiVersion == APIGroup+"/v1" || apiVersion == APIGroup+"/v1alpha1") &&
		(kind == RayCluster || kind == RayJob || kind == RayService || kind == RayCronJob)
}

// Workload is one object. Rules only read it; package mutate keeps it in step with its patches.
type Workload struct {
	APIVersion, Kind string
	// Meta is never nil; HasMetadata says whether it was written.
	Meta        *metav1.ObjectMeta
	HasMetadata bool
	// JSON is the object as it was decoded.
	JSON []byte

	// Passed is the metadata that KubeRay and Kueue act on and pass down: Meta, or that of a RayCronJob's job template.
	Passed     *metav1.ObjectMeta
	PassedPath finding.Path

	// Cluster is nil for a job without a cluster spec, and for an object without a spec.
	Cluster *Cluster
	// Job is set for a RayJob and a RayCronJob.
	Job     *Job
	Service *rayv1.RayServiceSpec
	Cron    *rayv1.RayCronJobSpec
}

// Controller returns the kind of the KubeRay object that is named as the controller, or "".
// Anyone can write an owner reference, so this alone proves nothing.
func (w *Workload) Controller() string {
	if owner := metav1.GetControllerOfNoCopy(w.Meta); owner != nil && strings.HasPrefix(owner.APIVersion, APIGroup+"/") {
		return owner.Kind
	}
	return ""
}

// ChildCluster reports whether this is a RayCluster that names a RayJob or RayService as its controller.
func (w *Workload) ChildCluster() bool {
	owner := w.Controller()
	return w.Kind == RayCluster && (owner == RayJob || owner == RayService)
}

// OwnsCluster reports whether KubeRay starts a cluster for this object. A selector wins over a cluster spec.
func (w *Workload) OwnsCluster() bool {
	return w.Cluster != nil && (w.Job == nil || len(w.Job.ClusterSelector) == 0)
}

// Groups returns the cluster's groups, the head first.
func (w *Workload) Groups() []Group {
	if w.Cluster == nil {
		return nil
	}
	return w.Cluster.Groups
}

// LabelPath returns the path of a label in Passed.
func (w *Workload) LabelPath(key string) finding.Path {
	return w.PassedPath.Child("labels").Key(key)
}

// AnnotationPath returns the path of an annotation in Passed.
func (w *Workload) AnnotationPath(key string) finding.Path {
	return w.PassedPath.Child("annotations").Key(key)
}

// Job is a RayJob's spec, or a RayCronJob's template for one.
type Job struct {
	*rayv1.RayJobSpec
	Path finding.Path
	// ShutdownWritten tells an explicit shutdownAfterJobFinishes from an absent one.
	ShutdownWritten bool
	// ShutsDown is shutdownAfterJobFinishes as the RayJob will have it. It differs from the spec only for a
	// RayCronJob, whose jobs get their defaults when they are created.
	ShutsDown bool
	// DeletionPolicy is the field that KubeRay 1.3 and 1.4 have in the place of deletionStrategy.
	DeletionPolicy string
}

// SelectedCluster returns the name in clusterSelector.
func (j *Job) SelectedCluster() string {
	return j.ClusterSelector["ray.io/cluster"]
}

// Submitter returns the submitter's pod template, if there is one and the submission mode uses it.
func (j *Job) Submitter() (*corev1.PodTemplateSpec, finding.Path) {
	if j == nil || j.SubmissionMode != rayv1.K8sJobMode || j.SubmitterPodTemplate == nil {
		return nil, ""
	}
	return j.SubmitterPodTemplate, j.Path.Child("submitterPodTemplate")
}

// ThroughShell reports whether KubeRay pastes the job into a `ray job submit` command line for bash.
// A submitter's own command replaces that line.
func (j *Job) ThroughShell() bool {
	if template, _ := j.Submitter(); template != nil && len(template.Spec.Containers) > 0 {
		return len(template.Spec.Containers[0].Command) == 0
	}
	return j.SubmissionMode == rayv1.K8sJobMode || j.SubmissionMode == rayv1.SidecarMode
}

// Submits reports whether KubeRay hands the entrypoint, runtime env and resources to Ray.
func (j *Job) Submits() bool {
	return j.ThroughShell() || j.SubmissionMode == rayv1.HTTPMode
}
