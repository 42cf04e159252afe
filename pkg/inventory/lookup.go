package inventory

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// Head is what a job that selects a RayCluster needs to know of it.
type Head struct {
	Image       string
	PullSecrets []corev1.LocalObjectReference
}

func (s *Store) now() *state.Snapshot { return s.inner().Snapshot() }

// KueueAbsent reports whether the cluster is known to have no Kueue.
func (s *Store) KueueAbsent() bool { return !s.now().Kueue().Installed }

// MaxPodSets returns the Workload CRD's limit, or 0 if it is not known.
func (s *Store) MaxPodSets() int { return s.now().Kueue().MaxPodSets }

// Fault returns why a kind cannot be read, or nil.
func (s *Store) Fault(kind Kind) error { return s.now().Fault(kind.descriptor()) }

// DefaultQueue returns a namespace's LocalQueue that is annotated as its default (the first by name), else the
// one named "default", else "".
func (s *Store) DefaultQueue(namespace string) string { return s.now().DefaultQueue(namespace) }

// LocalQueue returns a LocalQueue or nil, and whether the kind is known. The other look-ups answer alike.
func (s *Store) LocalQueue(namespace, name string) (*kueue.LocalQueue, bool) {
	return state.LocalQueues.Get(s.now(), namespace, name)
}

// ClusterQueue looks up a ClusterQueue.
func (s *Store) ClusterQueue(name string) (*kueue.ClusterQueue, bool) {
	return state.ClusterQueues.Get(s.now(), "", name)
}

// NamespaceLabels looks up a Namespace.
func (s *Store) NamespaceLabels(name string) (*labels.Set, bool) {
	namespace, known := state.Namespaces.Get(s.now(), "", name)
	if namespace == nil {
		return nil, known
	}
	return &namespace.Labels, known
}

// Head looks up a RayCluster.
func (s *Store) Head(namespace, cluster string) (*Head, bool) {
	head, known := state.RayClusters.Get(s.now(), namespace, cluster)
	if head == nil {
		return nil, known
	}
	return new(publicHead(*head)), known
}

func publicHead(head state.Head) Head { return Head{head.Image, head.PullSecrets} }

// HeadOf returns the head that a job runs on: its own cluster's, or the selected one's.
// It is the zero Head where neither is known.
func (s *Store) HeadOf(w *workload.Workload) Head { return publicHead(s.now().HeadOf(w)) }

// FlavorMissing reports whether a ResourceFlavor is known not to exist.
func (s *Store) FlavorMissing(name string) bool { return s.now().FlavorMissing(name) }

// Lenders returns the other ClusterQueues and the Cohorts in a queue's cohort tree.
func (s *Store) Lenders(queue *kueue.ClusterQueue) []*kueue.Quotas { return s.now().Lenders(queue) }
