package webhook_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// removeKueue removes Kueue's CRDs until the test ends, and waits until raygate has noticed either change.
func removeKueue(t *testing.T) {
	t.Helper()
	ns := namespace(t, "test")
	t.Cleanup(func() {
		require.NoError(t, kube.InstallKueueCRDs("v1beta2"))
		awaitKueue(t, ns, true)
	})
	require.NoError(t, kube.RemoveKueueCRDs(t.Context()))
	awaitKueue(t, ns, false)
}

// awaitKueue relies on a labelled object being suspended only where Kueue is there to resume it.
func awaitKueue(t *testing.T, ns string, installed bool) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		probe := fixture.RayCluster(ns, set("metadata.name", "probe"), queued)
		// The test's own context has ended by the time of its clean-up.
		require.NoError(c, kube.Client.Create(context.Background(), probe, client.DryRunAll))
		assert.Equal(c, installed, fixture.Get(probe, "spec.suspend") == true)
	})
}

func TestWithoutKueueNothingIsQueuedOrSuspended(t *testing.T) {
	removeKueue(t)
	for _, prefix := range []string{"test", "fallback"} {
		ns := namespace(t, prefix)
		assert.Empty(t, expectMutations(t, fixture.RayJob(ns), shutsDown).Findings)
		expectMutations(t, fixture.RayCluster(ns, queued))
	}

	answer, _ := dryRun(t, fixture.RayCluster(namespace(t, "test"), queued, suspended))
	require.NoError(t, answer.Err)
	assert.Equal(t, []string{"kueue-absent"}, answer.Rules())

	answer, _ = dryRun(t, fixture.RayJob(namespace(t, "test"), mismatched))
	assert.Equal(t, []string{mismatchRule}, answer.Rules())
}

func TestKueueInstalledAfterRaygateInEitherVersion(t *testing.T) {
	removeKueue(t)
	// This replica has never seen Kueue.
	require.NoError(t, raygate.Uninstall(t.Context()))
	installed, err := gate.Install(t.Context(), kube, values)
	require.NoError(t, err)
	raygate = installed

	for _, version := range []string{"v1beta1", "v1beta2"} {
		t.Run(version, func(t *testing.T) {
			ns := namespace(t, "test")
			awaitKueue(t, ns, false)
			require.NoError(t, kube.InstallKueueCRDs(version))
			defer func() { require.NoError(t, kube.RemoveKueueCRDs(t.Context())) }()

			require.NoError(t, kube.ApplyObjects(t.Context(), ns, fixture.Queue(version, ns, "gpu", fixture.MarkDefault)...))
			raygate.AwaitQueue(t, ns, "gpu")
			expectMutations(t, fixture.RayJob(ns), label("gpu"), suspended, shutsDown)

			// The ClusterQueue is read too: it has 20 CPUs.
			answer, _ := dryRun(t, fixture.RayCluster(ns, set(fixture.Workers+".replicas", "20"), set(fixture.Workers+".maxReplicas", "20")))
			require.NoError(t, answer.Err)
			assert.Equal(t, []string{"kueue-over-quota"}, answer.Rules())
		})
	}
}
