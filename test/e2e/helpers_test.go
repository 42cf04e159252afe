//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
)

var set = fixture.Set

// Edits that several tests share.
var (
	queued     = set(fixture.QueueLabel, "batch")
	mismatched = set(fixture.WorkerContainer+".image", "rayproject/ray:2.51.0")
)

// space is one test's namespace. Each holds one Ray object, so whatever else is there belongs to it.
type space struct {
	t    *testing.T
	name string
}

// newSpace creates a namespace. If the test fails, it shows what the three servers logged about it.
func newSpace(t *testing.T, prefix string, labels map[string]string) space {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix + "-", Labels: labels}}
	require.NoError(t, kube.Client.Create(t.Context(), namespace))
	t.Cleanup(func() {
		if t.Failed() {
			for _, p := range []*process.Process{raygate.Process, operator.Process, manager} {
				lines := linesWith(p.Logs(), namespace.Name)
				t.Log(strings.Join(lines[max(0, len(lines)-10):], ""))
			}
		}
	})
	return space{t, namespace.Name}
}

func linesWith(text, part string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if strings.Contains(line, part) {
			lines = append(lines, line)
		}
	}
	return lines
}

// eventually retries until every assertion in check holds.
func (s space) eventually(check func(t *assert.CollectT)) {
	s.t.Helper()
	require.EventuallyWithT(s.t, check, process.Patience, 250*time.Millisecond)
}

// addQueue creates a queue, and waits until both Kueue and raygate know it.
func (s space) addQueue(name string, edits ...fixture.Edit) {
	s.t.Helper()
	require.NoError(s.t, kube.ApplyObjects(s.t.Context(), s.name, fixture.Queue("v1beta2", s.name, name, edits...)...))
	s.eventually(func(t *assert.CollectT) {
		var queue kueueapi.LocalQueue
		require.NoError(t, kube.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.name, Name: name}, &queue))
		assert.True(t, meta.IsStatusConditionTrue(queue.Status.Conditions, kueueapi.LocalQueueActive))
	})
	raygate.AwaitQueue(s.t, s.name, name)
}

func (s space) list(t require.TestingT, list client.ObjectList, options ...client.ListOption) {
	require.NoError(t, kube.Client.List(s.t.Context(), list, append(options, client.InNamespace(s.name))...))
}

// current returns the stored version of an object.
func (s space) current(t require.TestingT, object *fixture.Object) *fixture.Object {
	object = object.DeepCopy()
	require.NoError(t, kube.Client.Get(s.t.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

// workload returns the only Workload, and so also checks that nothing was queued twice.
func (s space) workload(t require.TestingT) *kueueapi.Workload {
	var workloads kueueapi.WorkloadList
	s.list(t, &workloads)
	require.Len(t, workloads.Items, 1, "Workloads")
	return &workloads.Items[0]
}

func (s space) rayCluster(t require.TestingT) *rayv1.RayCluster {
	var clusters rayv1.RayClusterList
	s.list(t, &clusters)
	require.Len(t, clusters.Items, 1, "RayClusters")
	return &clusters.Items[0]
}

// pods returns the pods of the only RayCluster. Those of a deleted one stay, as nothing collects garbage.
func (s space) pods(t require.TestingT) []corev1.Pod {
	var pods corev1.PodList
	s.list(t, &pods, client.MatchingLabels{"ray.io/cluster": s.rayCluster(t).Name})
	return pods.Items
}

// awaitRunning waits until Kueue has admitted the one Workload of a kind, and KubeRay has made its pods.
func (s space) awaitRunning(kind string, workers int) {
	s.t.Helper()
	s.eventually(func(t *assert.CollectT) {
		workload := s.workload(t)
		assert.Equal(t, kind, workload.OwnerReferences[0].Kind)
		assert.True(t, meta.IsStatusConditionTrue(workload.Status.Conditions, kueueapi.WorkloadAdmitted), "conditions: %v", workload.Status.Conditions)
		assert.EqualValues(t, workers, workload.Spec.PodSets[1].Count)
		assert.NotEqual(t, new(true), s.rayCluster(t).Spec.Suspend, "the RayCluster is suspended")
		pods := s.pods(t)
		assert.Equal(t, 1+workers, len(pods), "pods") //nolint:testifylint // Len would print every pod.
		for _, pod := range pods {
			assert.Empty(t, pod.Spec.SchedulingGates, "pod %s waits for Kueue again", pod.Name)
		}
	})
}

// startPods reports every pod as ready, as a kubelet would.
func (s space) startPods(t require.TestingT) {
	for _, pod := range s.pods(t) {
		ready := merge(`{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`)
		require.NoError(t, kube.Client.Status().Patch(s.t.Context(), &pod, ready))
	}
}

func merge(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}
