package facts

import (
	"cmp"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"

	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/scheduling"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/kueue"
)

// CreatedPods returns the pods that KubeRay will create, as the API server would store them.
func (o *Object) CreatedPods() []*podspec.Pod {
	return o.created.get(func() []*podspec.Pod { return podspec.Of(o.Workload, o.State()) })
}

// Namespace returns the object's namespace, which is empty if that is not in view.
func (o *Object) Namespace() *state.Namespace {
	namespace, _ := state.Namespaces.Get(o.State(), "", o.Meta.Namespace)
	return cmp.Or(namespace, &state.Namespace{})
}

// ClusterQueue returns the one that the object's LocalQueue names, or nil if that is not in view.
func (o *Object) ClusterQueue() *kueue.ClusterQueue {
	local, _ := state.LocalQueues.Get(o.State(), o.Meta.Namespace, o.QueueLabel())
	if local == nil {
		return nil
	}
	queue, _ := state.ClusterQueues.Get(o.State(), "", local.ClusterQueue)
	return queue
}

// Placement returns where the object's pods can go, or nil if the nodes do not tell.
func (o *Object) Placement() *scheduling.Placement {
	return o.placement.get(func() *scheduling.Placement { return o.PlacementOf(o.CreatedPods) })
}

// PlacementOf is Placement for other pods in the object's place.
func (o *Object) PlacementOf(pods func() []*podspec.Pod) *scheduling.Placement {
	return scheduling.Place(scheduling.Inputs{
		Pods: pods, State: o.State(), Policy: o.Policy().Cluster,
		Queued: Queued(o), Queue: o.ClusterQueue(), TolerationsAdded: o.Namespace().TolerationsAdded,
	})
}

// UpgradesBesideItself reports whether the object is a RayService that starts a whole second cluster to upgrade.
func (o *Object) UpgradesBesideItself() bool {
	if o.Service == nil || o.Service.UpgradeStrategy == nil || o.Service.UpgradeStrategy.Type == nil {
		return o.Service != nil
	}
	return *o.Service.UpgradeStrategy.Type == rayv1.RayServiceNewCluster
}
