package state

import (
	"fmt"
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func put(t testing.TB, s *Store, d *Descriptor, manifest string) {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(manifest))
	require.NoError(t, err)
	entry, err := d.Parse(data)
	require.NoError(t, err)
	s.Put(d, entry)
}

func names[T any](objects iter.Seq2[string, T]) []string {
	var all []string
	for name := range objects {
		all = append(all, name)
	}
	return all
}

func TestASnapshotListsByNamespaceAndNeverChanges(t *testing.T) {
	var s Store
	for _, meta := range []string{"{namespace: ml, name: b}", "{namespace: m, name: c}", "{namespace: ml2, name: d}", "{namespace: ml, name: a}"} {
		put(t, &s, LocalQueues.Descriptor, "metadata: "+meta)
	}
	before := s.Snapshot()
	s.Delete(LocalQueues.Descriptor, "ml", "a")
	put(t, &s, LocalQueues.Descriptor, "metadata: {namespace: ml, name: e, annotations: {kueue.x-k8s.io/default-queue: 'true'}}")
	assert.Equal(t, []string{"a", "b"}, names(LocalQueues.List(before, "ml")))
	assert.Empty(t, before.DefaultQueue("ml"))
	assert.Equal(t, []string{"b", "e"}, names(LocalQueues.List(s.Snapshot(), "ml")))
	assert.Equal(t, "e", s.Snapshot().DefaultQueue("ml"))
}

func clusterQueue(name, cohort, quota string) string {
	return fmt.Sprintf("{metadata: {name: %s}, spec: {cohortName: %s, resourceGroups: [{flavors: [{name: f, resources: [{name: cpu, %s}]}]}]}}", name, cohort, quota)
}

func TestAnUpdatedQueueDoesNotLendToItself(t *testing.T) {
	var s Store
	put(t, &s, ClusterQueues.Descriptor, clusterQueue("q", "all", "nominalQuota: 1"))
	queue, _ := ClusterQueues.Get(s.Snapshot(), "", "q")
	put(t, &s, ClusterQueues.Descriptor, clusterQueue("q", "all", "nominalQuota: 2"))
	assert.Empty(t, s.Snapshot().Lenders(queue))
}

func TestCeilingFollowsChangesInTheCohortTree(t *testing.T) {
	var s Store
	ceiling := func() int64 {
		queue, _ := ClusterQueues.Get(s.Snapshot(), "", "q")
		summed, listed := s.Snapshot().Ceiling(queue, "f", "cpu"), queue.Ceiling("f", "cpu", s.Snapshot().Lenders(queue))
		require.Equal(t, listed.Value(), summed.Value())
		return summed.Value()
	}
	put(t, &s, ClusterQueues.Descriptor, clusterQueue("q", "left", "nominalQuota: 4, lendingLimit: 1"))
	assert.EqualValues(t, 4, ceiling())
	put(t, &s, ClusterQueues.Descriptor, clusterQueue("near", "left", "nominalQuota: 50, lendingLimit: 10"))
	put(t, &s, ClusterQueues.Descriptor, clusterQueue("far", "right", "nominalQuota: 100"))
	assert.EqualValues(t, 14, ceiling())
	put(t, &s, Cohorts.Descriptor, "{metadata: {name: right}, spec: {parentName: left}}")
	assert.EqualValues(t, 114, ceiling())
	put(t, &s, Cohorts.Descriptor, "{metadata: {name: left}, spec: {parentName: right}}")
	assert.EqualValues(t, 114, ceiling(), "a cycle counts each member once")
}

// BenchmarkCohort asks for each queue's ceiling once. The time for one should not grow with the cohort.
func BenchmarkCohort(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprint(size, " queues"), func(b *testing.B) {
			var s Store
			for i := range size {
				put(b, &s, ClusterQueues.Descriptor, clusterQueue(fmt.Sprint("q", i), "all", "nominalQuota: 1"))
			}
			for b.Loop() {
				for _, queue := range ClusterQueues.List(s.Snapshot(), "") {
					s.Snapshot().Ceiling(queue, "f", "cpu")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/queue")
		})
	}
}
