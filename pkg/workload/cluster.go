package workload

import (
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/finding"
)

// HeadGroup is the name that KubeRay and Ray give to the head's group.
const HeadGroup = "headgroup"

// Cluster is a cluster spec, wherever its kind keeps it.
type Cluster struct {
	*rayv1.RayClusterSpec
	Path finding.Path
	// Groups holds the head, then the worker groups.
	Groups []Group
}

// Head returns the head's group.
func (c *Cluster) Head() Group { return c.Groups[0] }

// Workers returns the worker groups.
func (c *Cluster) Workers() []Group { return c.Groups[1:] }

// Autoscaling reports whether the in-tree autoscaler is on.
func (c *Cluster) Autoscaling() bool { return ptr.Deref(c.EnableInTreeAutoscaling, false) }

// MostPods returns how many pods a group has at its largest.
func (c *Cluster) MostPods(g Group) int64 {
	if g.Worker != nil && c.Autoscaling() {
		return max(int64(*g.Worker.MaxReplicas)*g.Hosts(), g.Pods())
	}
	return g.Pods()
}

// Group is the head or one worker group.
type Group struct {
	Name string
	Path finding.Path
	// Worker is nil for the head. Its replica counts are never nil.
	Worker   *rayv1.WorkerGroupSpec
	Template *corev1.PodTemplateSpec
	// Params is rayStartParams. Resources and Labels are the group's own fields of those names.
	Params, Resources, Labels map[string]string
}

// Ray returns the container that KubeRay runs Ray in, which is the first, or nil if there is none.
func (g Group) Ray() *corev1.Container {
	if len(g.Template.Spec.Containers) == 0 {
		return nil
	}
	return &g.Template.Spec.Containers[0]
}

// RayPath returns the path of a field of the Ray container.
func (g Group) RayPath(field string) finding.Path {
	return g.Path + ".template.spec.containers[0]." + finding.Path(field)
}

// ParamPath returns the path of an entry of rayStartParams.
func (g Group) ParamPath(key string) finding.Path {
	return g.Path.Child("rayStartParams").Key(key)
}

// Image returns the Ray container's image.
func (g Group) Image() string {
	if ray := g.Ray(); ray != nil {
		return ray.Image
	}
	return ""
}

// Env returns the Ray container's first variable of this name and its index, or nil.
func (g Group) Env(name string) (*corev1.EnvVar, int) {
	if ray := g.Ray(); ray != nil {
		if i := slices.IndexFunc(ray.Env, func(e corev1.EnvVar) bool { return e.Name == name }); i >= 0 {
			return &ray.Env[i], i
		}
	}
	return nil, -1
}

// Hosts returns the number of pods in one replica.
func (g Group) Hosts() int64 {
	if g.Worker == nil {
		return 1
	}
	return max(1, int64(g.Worker.NumOfHosts))
}

// Pods returns how many pods KubeRay starts: replicas, held between its bounds, for each host.
func (g Group) Pods() int64 {
	switch w := g.Worker; {
	case w == nil:
		return 1
	case ptr.Deref(w.Suspend, false):
		return 0
	default:
		return int64(max(0, *w.MinReplicas, min(*w.Replicas, *w.MaxReplicas))) * g.Hosts()
	}
}
