package state

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/pkg/workload"
)

// Kueue tells whether Kueue is installed, which it is taken to be unless the cluster is known to lack it.
func (s *Snapshot) Kueue() Kueue {
	k, known := WorkloadCRD.Get(s, "", WorkloadCRD.Name)
	if k == nil {
		return Kueue{Installed: !known}
	}
	return *k
}

// SetKueue records what is known of Kueue where its Workload CRD is not at hand.
func (s *Store) SetKueue(k Kueue) {
	s.Replace(WorkloadCRD.Descriptor, []Entry{{Name: WorkloadCRD.Name, Value: &k}})
}

// DefaultQueue returns a namespace's LocalQueue that is annotated as its default (the first by name), else the
// one named "default", else "".
func (s *Snapshot) DefaultQueue(namespace string) string {
	if s.defaultQueue != "" {
		return s.defaultQueue
	}
	for name := range LocalQueues.Indexed(s, namespace, annotatedDefault) {
		return name
	}
	if queue, _ := LocalQueues.Get(s, namespace, "default"); queue != nil {
		return "default"
	}
	return ""
}

// FlavorMissing reports whether a ResourceFlavor is known not to exist.
func (s *Snapshot) FlavorMissing(name string) bool {
	flavor, known := ResourceFlavors.Get(s, "", name)
	return known && flavor == nil
}

// HeadOf returns the head that a job runs on: its own cluster's, or the selected one's.
// It is the zero Head where neither is known.
func (s *Snapshot) HeadOf(w *workload.Workload) Head {
	if w.OwnsCluster() {
		head := w.Cluster.Head()
		return Head{Image: head.Image(), PullSecrets: head.Template.Spec.ImagePullSecrets}
	}
	if w.Job != nil {
		if head, _ := RayClusters.Get(s, w.Meta.Namespace, w.Job.SelectedCluster()); head != nil {
			return *head
		}
	}
	return Head{}
}

// MaySelect is false only for a namespace that is known to be outside a selector.
func (s *Snapshot) MaySelect(namespace string, selector *metav1.LabelSelector) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err != nil || s.selected(namespace, parsed)
}
