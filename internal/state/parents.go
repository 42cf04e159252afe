package state

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// Parent is a RayJob or a RayService, as far as the RayClusters that name it as their controller are held to it.
type Parent struct {
	// Clusters names the RayClusters that KubeRay has made for it. They come from its status, which only KubeRay writes.
	Clusters []string
	// Queued says that it has a queue label.
	Queued bool
	// Elastic says that Kueue follows its cluster's replicas as they change.
	Elastic bool
	// Reserved holds a queued parent's groups, the head first, as Kueue counts them.
	Reserved []ReservedGroup
}

// ReservedGroup is the quota that Kueue reserves for one group. Requests is that of one pod.
type ReservedGroup struct {
	Name     string
	Pods     int64
	Requests corev1.ResourceList
}

type clusterName struct {
	Name string `json:"rayClusterName"`
}

type parentBody struct {
	Status struct {
		Name    string      `json:"rayClusterName"`
		Active  clusterName `json:"activeServiceStatus"`
		Pending clusterName `json:"pendingServiceStatus"`
	} `json:"status"`
}

// The kinds for which KubeRay makes RayClusters.
var (
	RayJobs     = parentKind(workload.RayJob, "rayjobs")
	RayServices = parentKind(workload.RayService, "rayservices")
)

// Kueue admits no more pod sets than a few, and no pod needs this many resources. Tenants write these objects,
// so what is kept of one is bounded.
const maxReserved = 64

func parentKind(kind, resource string) Kind[Parent] {
	return newKindOf(Descriptor{
		Kind: kind, Group: workload.APIGroup, Resource: resource, Versions: []string{"v1", "v1alpha1"}, Namespaced: true, NeededBy: "ownerReferences", Unsaved: true,
	}, func(meta *metadata, body *parentBody, data []byte) (*Parent, error) {
		p := &Parent{Queued: meta.Labels[kueue.QueueLabel] != ""}
		for _, name := range []string{body.Status.Name, body.Status.Active.Name, body.Status.Pending.Name} {
			if name != "" {
				p.Clusters = append(p.Clusters, name)
			}
		}
		if !p.Queued {
			return p, nil
		}
		w, err := workload.Decode(workload.APIGroup+"/v1", kind, data)
		if err != nil || !w.OwnsCluster() || len(w.Groups()) > maxReserved {
			return p, nil // Nothing is reserved for it.
		}
		p.Elastic = w.Cluster.Autoscaling() && w.Passed.Annotations[kueue.ElasticAnnotation] == "true"
		for i, set := range kueue.PodSets(w)[:len(w.Groups())] {
			// Where KubeRay starts more than Kueue counts, the parent has a finding of its own.
			if g := w.Groups()[i]; len(set.Requests) <= maxReserved && kubename.LabelValue(g.Name) {
				p.Reserved = append(p.Reserved, ReservedGroup{g.Name, max(set.Count, g.Pods()), set.Requests})
			}
		}
		return p, nil
	})
}

// ParentOf returns the parent that a RayCluster names as its controller, or nil, and whether that kind is known.
func (s *Snapshot) ParentOf(cluster *workload.Workload) (*Parent, bool) {
	kind := RayJobs
	if cluster.Controller() == workload.RayService {
		kind = RayServices
	}
	return kind.Get(s, cluster.Meta.Namespace, metav1.GetControllerOfNoCopy(cluster.Meta).Name)
}

// AppWrappers are kept as whether they have a queue label.
var AppWrappers = newKind(Descriptor{
	Kind: "AppWrapper", Group: "workload.codeflare.dev", Resource: "appwrappers", Versions: []string{"v1beta2"}, Namespaced: true,
	NeededBy: "ownerReferences", Optional: true, Unsaved: true,
}, func(meta *metadata, _ *struct{}) (*bool, error) { return new(meta.Labels[kueue.QueueLabel] != ""), nil })

// Wrapped reports whether an object's controller is an AppWrapper that Kueue may manage, and whether it is known to.
func (s *Snapshot) Wrapped(w *workload.Workload) (wrapped, certain bool) {
	owner := metav1.GetControllerOfNoCopy(w.Meta)
	if owner == nil || owner.Kind != AppWrappers.Kind || w.Cron != nil {
		return false, false
	}
	queued, _ := AppWrappers.Get(s, w.Meta.Namespace, owner.Name)
	return queued == nil || *queued, queued != nil && *queued
}
