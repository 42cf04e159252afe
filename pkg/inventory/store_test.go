package inventory

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func put(t *testing.T, s *Store, kind Kind, manifest string) {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(manifest))
	require.NoError(t, err)
	entry, err := Parse(kind, data)
	require.NoError(t, err)
	s.Put(entry)
}

func TestDefaultQueueFollowsChanges(t *testing.T) {
	var s Store
	put(t, &s, LocalQueue, "metadata: {name: other, namespace: ml}")
	assert.Empty(t, s.DefaultQueue("ml"))
	put(t, &s, LocalQueue, "metadata: {name: default, namespace: ml}")
	assert.Equal(t, "default", s.DefaultQueue("ml"))
	put(t, &s, LocalQueue, "metadata: {name: y2, namespace: ml, annotations: {kueue.x-k8s.io/default-queue: 'true'}}")
	put(t, &s, LocalQueue, "metadata: {name: x1, namespace: ml, annotations: {kueue.x-k8s.io/default-queue: 'TRUE'}}")
	assert.Equal(t, "x1", s.DefaultQueue("ml"))
	assert.Empty(t, s.DefaultQueue("elsewhere"))
	put(t, &s, LocalQueue, "metadata: {name: x1, namespace: ml}")
	assert.Equal(t, "y2", s.DefaultQueue("ml"))
	s.Delete(LocalQueue, "ml", "y2")
	assert.Equal(t, "default", s.DefaultQueue("ml"))
	s.Forget(LocalQueue, nil)
	assert.Empty(t, s.DefaultQueue("ml"))
}

func TestOnlyAKnownKindHasMissingObjects(t *testing.T) {
	var s Store
	assert.False(t, s.FlavorMissing("spot"))
	s.Replace(ResourceFlavor, nil)
	assert.True(t, s.FlavorMissing("spot"))
	put(t, &s, ResourceFlavor, "metadata: {name: spot}")
	assert.False(t, s.FlavorMissing("spot"))
}

func TestCeilingCountsTheCohortTree(t *testing.T) {
	quota := func(fields string) string {
		return "resourceGroups: [{flavors: [{name: f, resources: [{name: cpu, " + fields + "}]}]}]"
	}
	var s Store
	put(t, &s, Cohort, "{metadata: {name: left}, spec: {parentName: root, "+quota("nominalQuota: 10, lendingLimit: 0")+"}}")
	put(t, &s, Cohort, "{metadata: {name: right}, spec: {parentName: root}}")
	put(t, &s, Cohort, "{metadata: {name: loop}, spec: {parentName: loop}}")
	put(t, &s, ClusterQueue, "{metadata: {name: free}, spec: {cohortName: left, "+quota("nominalQuota: 1")+"}}")
	put(t, &s, ClusterQueue, "{metadata: {name: v1beta1}, spec: {cohort: right, "+quota("nominalQuota: 500, lendingLimit: 100, borrowingLimit: 2")+"}}")
	put(t, &s, ClusterQueue, "{metadata: {name: alone}, spec: {"+quota("nominalQuota: 1000")+"}}")
	put(t, &s, ClusterQueue, "{metadata: {name: looped}, spec: {cohortName: loop, "+quota("nominalQuota: 7")+"}}")
	for name, want := range map[string]int64{"free": 111, "v1beta1": 502, "alone": 1000, "looped": 7} {
		queue, _ := s.ClusterQueue(name)
		ceiling := queue.Ceiling("f", "cpu", s.Lenders(queue))
		assert.Equal(t, want, ceiling.Value(), name)
	}
}
