package facts

import (
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/ippr"
)

// These say which objects a rule applies to.

// OwnsCluster picks the objects for which KubeRay starts a cluster.
func OwnsCluster(o *Object) bool { return o.OwnsCluster() }

// HasClusterSpec also picks a job whose selector leaves its cluster spec unused, since KubeRay still validates that.
func HasClusterSpec(o *Object) bool { return o.Cluster != nil }

// Autoscaled picks the clusters that run the in-tree autoscaler.
func Autoscaled(o *Object) bool { return o.OwnsCluster() && o.Cluster.Autoscaling() }

// IsJob picks RayJobs and RayCronJobs.
func IsJob(o *Object) bool { return o.Job != nil }

// Submitted picks the jobs whose entrypoint and runtime env KubeRay hands to Ray.
func Submitted(o *Object) bool { return o.Job != nil && o.Job.Submits() }

// SubmittedByShell picks the jobs that KubeRay pastes into a command line for bash.
func SubmittedByShell(o *Object) bool { return o.Job != nil && o.Job.ThroughShell() }

// IsService picks RayServices.
func IsService(o *Object) bool { return o.Service != nil }

// Queued picks the objects that Kueue manages.
func Queued(o *Object) bool { return o.OwnsCluster() && o.queueLabel != "" }

// QueuesInView picks the queued objects, provided that the cluster's LocalQueues are known.
func QueuesInView(o *Object) bool { return Queued(o) && o.State().Known(state.LocalQueues.Descriptor) }

// Resized picks the clusters that have the annotation for in-place pod resizing.
func Resized(o *Object) bool { return o.OwnsCluster() && o.Passed.Annotations[ippr.Annotation] != "" }
