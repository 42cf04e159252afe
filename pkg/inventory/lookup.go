package inventory

import (
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// KueueAbsent reports whether the cluster is known to have no Kueue.
func (s *Store) KueueAbsent() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.kueueAbsent
}

// MaxPodSets returns the Workload CRD's limit, or 0 if it is not known.
func (s *Store) MaxPodSets() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.maxPodSets
}

// Fault returns why a kind cannot be read, or nil.
func (s *Store) Fault(kind Kind) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.faults[kind]
}

// DefaultQueue returns a namespace's LocalQueue that is annotated as its default (the first by name), else the
// one named "default", else "".
func (s *Store) DefaultQueue(namespace string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.defaultQueue != "" {
		return s.defaultQueue
	}
	first := ""
	for name := range s.annotated[namespace] {
		if first == "" || name < first {
			first = name
		}
	}
	if first == "" && s.kinds[LocalQueue][key{namespace, "default"}] != nil {
		return "default"
	}
	return first
}

// LocalQueue returns a LocalQueue or nil, and whether the kind is known. The other look-ups answer alike.
func (s *Store) LocalQueue(namespace, name string) (*kueue.LocalQueue, bool) {
	return get[kueue.LocalQueue](s, LocalQueue, key{namespace, name})
}

// ClusterQueue looks up a ClusterQueue.
func (s *Store) ClusterQueue(name string) (*kueue.ClusterQueue, bool) {
	return get[kueue.ClusterQueue](s, ClusterQueue, key{name: name})
}

// NamespaceLabels looks up a Namespace.
func (s *Store) NamespaceLabels(name string) (*labels.Set, bool) {
	return get[labels.Set](s, Namespace, key{name: name})
}

// Head looks up a RayCluster.
func (s *Store) Head(namespace, cluster string) (*Head, bool) {
	return get[Head](s, RayCluster, key{namespace, cluster})
}

// HeadOf returns the head that a job runs on: its own cluster's, or the selected one's.
// It is the zero Head where neither is known.
func (s *Store) HeadOf(w *workload.Workload) Head {
	if w.OwnsCluster() {
		head := w.Cluster.Head()
		return Head{head.Image(), head.Template.Spec.ImagePullSecrets}
	}
	if w.Job != nil {
		if head, _ := s.Head(w.Meta.Namespace, w.Job.SelectedCluster()); head != nil {
			return *head
		}
	}
	return Head{}
}

// FlavorMissing reports whether a ResourceFlavor is known not to exist.
func (s *Store) FlavorMissing(name string) bool {
	flavor, known := get[struct{}](s, ResourceFlavor, key{name: name})
	return known && flavor == nil
}

// Lenders returns the other ClusterQueues and the Cohorts in a queue's cohort tree.
func (s *Store) Lenders(queue *kueue.ClusterQueue) []*kueue.Quotas {
	if queue.Cohort == "" {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var lenders []*kueue.Quotas
	root := s.rootCohort(queue.Cohort)
	for _, value := range s.kinds[ClusterQueue] {
		if other, _ := value.(*kueue.ClusterQueue); other != queue && other.Cohort != "" && s.rootCohort(other.Cohort) == root {
			lenders = append(lenders, &other.Quotas)
		}
	}
	for k, value := range s.kinds[Cohort] {
		if cohort, _ := value.(*kueue.Quotas); s.rootCohort(k.name) == root {
			lenders = append(lenders, cohort)
		}
	}
	return lenders
}

// rootCohort takes at most as many steps as there are Cohorts, since parents may form a cycle.
func (s *Store) rootCohort(name string) string {
	for range len(s.kinds[Cohort]) {
		cohort, _ := s.kinds[Cohort][key{name: name}].(*kueue.Quotas)
		if cohort == nil || cohort.Cohort == "" {
			break
		}
		name = cohort.Cohort
	}
	return name
}

func get[T any](s *Store, kind Kind, k key) (*T, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	objects := s.kinds[kind]
	value, _ := objects[k].(*T)
	return value, objects != nil
}
