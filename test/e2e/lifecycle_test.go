//go:build e2e

package e2e

import (
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

func TestLifecycle(t *testing.T) {
	t.Parallel()
	for kind, build := range queueable {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t, "life", nil)
			s.addQueue("batch", fixture.MarkDefault)
			object := build(s.name)
			s.kubectlApply(object)
			s.liveThrough(object)
		})
	}
}

// kubectl sends the submitter's containers again, without the image that raygate filled in.
func TestLifecycleOfAJobWithABareSubmitter(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "bare", nil)
	s.addQueue("batch", fixture.MarkDefault)
	job := fixture.RayJob(s.name, set("spec.submitterPodTemplate", "{spec: {containers: [{name: submit}]}}"))
	s.kubectlApply(job)
	s.liveThrough(job)
}

func TestLifecycleOfObjectsThatWereInvalidBeforeRaygate(t *testing.T) {
	var objects []*fixture.Object
	for kind, build := range queueable {
		s := newSpace(t, "legacy", nil)
		s.addQueue("batch")
		object := build(s.name, queued, mismatched)
		if kind == "RayJob" {
			object = fixture.With(object, set("spec.shutdownAfterJobFinishes", "true"))
		}
		require.Contains(t, gate.Create(t, kube.Account, object.DeepCopy()).Rules(), "version-worker-mismatch")
		objects = append(objects, object)
	}

	func() {
		require.NoError(t, raygate.Uninstall(t.Context()))
		defer func() {
			// The other tests need it back, whatever happens here.
			installed, err := gate.Install(t.Context(), kube, values)
			require.NoError(t, err)
			raygate = installed
		}()
		for _, object := range objects {
			s := space{t, object.GetNamespace()}
			s.eventually(func(t *assert.CollectT) {
				assert.NoError(t, kube.Client.Create(s.t.Context(), object.DeepCopy(), client.DryRunAll))
			})
			s.kubectlApply(object)
			s.awaitRunning(object.GetKind(), 2)
		}
	}()

	for _, object := range objects {
		t.Run(object.GetKind(), func(t *testing.T) {
			t.Parallel()
			space{t, object.GetNamespace()}.liveThrough(object)
		})
	}
}

// liveThrough takes an applied object through everything that users, Kueue and KubeRay do to it.
func (s space) liveThrough(object *fixture.Object) {
	kind := object.GetKind()
	s.awaitRunning(kind, 2)

	s.t.Log("evicting")
	s.setActive(false)
	s.eventually(func(t *assert.CollectT) {
		assert.Equal(t, true, fixture.Get(s.current(t, object), "spec.suspend"))
		assert.Nil(t, s.workload(t).Status.Admission, "quota is still reserved")
		var clusters rayv1.RayClusterList
		s.list(t, &clusters)
		for _, cluster := range clusters.Items {
			var pods corev1.PodList
			s.list(t, &pods, client.MatchingLabels{"ray.io/cluster": cluster.Name})
			assert.Empty(t, pods.Items)
		}
	})

	s.t.Log("scaling up, and admitting again")
	object = fixture.With(object, set(fixture.Workers+".replicas", "3"))
	s.kubectlApply(object)
	s.eventually(func(t *assert.CollectT) { assert.EqualValues(t, 3, s.workload(t).Spec.PodSets[1].Count) })
	s.setActive(true)
	s.awaitRunning(kind, 3)

	s.t.Log("applying the same manifest")
	admitted := s.workload(s.t).UID
	s.kubectlApply(object)
	s.awaitRunning(kind, 3)
	assert.Equal(s.t, admitted, s.workload(s.t).UID, "the object was queued anew")

	s.t.Log("scaling down while it runs")
	s.kubectlApply(fixture.With(object, set(fixture.Workers+".replicas", "1")))
	s.awaitRunning(kind, 1)

	s.t.Log("deleting")
	require.NoError(s.t, kube.Client.Delete(s.t.Context(), object.DeepCopy()))
	s.eventually(func(t *assert.CollectT) {
		err := kube.Client.Get(s.t.Context(), client.ObjectKeyFromObject(object), object.DeepCopy())
		assert.True(t, apierrors.IsNotFound(err), "got %v", err)
		assert.Empty(t, s.workload(t).Finalizers, "Kueue has not let go of the Workload")
	})
}

// setActive switches the Workload, which is how an administrator evicts one.
func (s space) setActive(active bool) {
	s.t.Helper()
	require.NoError(s.t, kube.Client.Patch(s.t.Context(), s.workload(s.t), merge(`{"spec": {"active": %t}}`, active)))
}

func (s space) kubectlApply(object *fixture.Object) {
	s.t.Helper()
	output, err := kube.Kubectl(s.t.Context(), fixture.Manifest(object), "apply", "--filename=-")
	require.NoError(s.t, err, output)
}
