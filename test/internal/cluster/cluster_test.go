package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestCluster(t *testing.T) {
	c, err := Start()
	require.NoError(t, err)
	defer c.Stop()
	namespace := c.Namespace(t)

	t.Run("warnings reach the request's context", func(t *testing.T) {
		var warnings []string
		require.NoError(t, c.Apply(CollectWarnings(t.Context(), &warnings), namespace,
			"# only a comment\n---\n{apiVersion: ray.io/v1alpha1, kind: RayJob, metadata: {name: old}, spec: {entrypoint: ls}}"))
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], "deprecated")
	})
	t.Run("RBAC is on", func(t *testing.T) {
		account, err := c.ServiceAccount(namespace, "nobody")
		require.NoError(t, err)
		err = account.Client.List(t.Context(), &corev1.PodList{})
		assert.True(t, apierrors.IsForbidden(err), "got %v", err)
	})
	t.Run("Kueue's CRDs come and go in either version", func(t *testing.T) {
		for _, version := range []string{"v1beta1", "v1beta2"} {
			require.NoError(t, c.InstallKueueCRDs(version))
			queue := "{apiVersion: kueue.x-k8s.io/" + version + ", kind: LocalQueue, metadata: {name: q}, spec: {clusterQueue: c}}"
			require.NoError(t, c.Apply(t.Context(), namespace, queue))
			require.NoError(t, c.RemoveKueueCRDs(t.Context()))
			require.Error(t, c.Apply(t.Context(), namespace, queue))
		}
	})
	t.Run("data and accounts survive a restart", func(t *testing.T) {
		c.StopAPIServer()
		require.Error(t, c.Client.Get(t.Context(), client.ObjectKey{Name: namespace}, &corev1.Namespace{}))
		require.NoError(t, c.StartAPIServer())
		output, err := c.Kubectl(t.Context(), "", "get", "namespace", namespace)
		require.NoError(t, err, output)
	})
}
