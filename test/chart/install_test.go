package chart

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/tools"
)

// The subtests take turns, since they install objects of the same names.
func TestOnAnAPIServer(t *testing.T) {
	t.Parallel()
	kube, err := cluster.Start()
	require.NoError(t, err)
	t.Cleanup(kube.Stop)
	installOthersCRDs(t, kube)
	mustKubectl(t, kube, "", "apply", "--filename", "config/webhook/namespace.yaml")

	t.Run("every variant is accepted", func(t *testing.T) {
		for name, values := range variants {
			output := mustKubectl(t, kube, render(t, values), "create", "--dry-run=server", "--validate=strict", "--filename", "-")
			// Pod Security warns about a Deployment whose pods it will refuse.
			assert.Equal(t, name == "host network", strings.Contains(output, "Warning"), "%s: %s", name, output)
		}
	})
	t.Run("helm", func(t *testing.T) { testHelmLifecycle(t, kube) })
	t.Run("kustomize", func(t *testing.T) {
		assert.NotContains(t, mustKubectl(t, kube, "", "apply", "--validate=strict", "--kustomize", "config/webhook"), "Warning")
		assert.Contains(t, installed(t, kube), "mutatingwebhookconfiguration.admissionregistration.k8s.io/00-raygate")
		mustKubectl(t, kube, "", "delete", "--wait=false", "--kustomize", "config/webhook")
		assert.Empty(t, installed(t, kube))
	})
}

func testHelmLifecycle(t *testing.T, kube *cluster.Cluster) {
	helm := func(args ...string) string {
		output, err := run(t, kube.Kubeconfig, "", "helm", append(args, "--namespace", namespace)...)
		require.NoError(t, err)
		return output
	}
	assert.Contains(t, helm("install", "raygate", chart), "installed in enforce mode")
	require.NotEmpty(t, installed(t, kube))

	// These are the writes of a running replica.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "raygate-cert"}}
	hooks := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "raygate"}}
	refresh := func() {
		require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKeyFromObject(secret), secret))
		require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKeyFromObject(hooks), hooks))
	}
	refresh()
	secret.Data, hooks.Webhooks[0].ClientConfig.CABundle = map[string][]byte{"tls.crt": []byte("certificate")}, []byte("authority")
	require.NoError(t, kube.Client.Update(t.Context(), secret, client.FieldOwner("raygate")))
	require.NoError(t, kube.Client.Update(t.Context(), hooks, client.FieldOwner("raygate")))

	// Helm 3 patches on the client, and Helm 4 on the server.
	for i, serverSide := range []string{"true", "false"} {
		helm("upgrade", "raygate", chart, "--server-side="+serverSide, "--set", fmt.Sprintf("webhook.timeoutSeconds=%d", i+1))
		secret.Data, hooks.Webhooks = nil, nil
		refresh()
		assert.EqualValues(t, i+1, *hooks.Webhooks[0].TimeoutSeconds)
		assert.Equal(t, "certificate", string(secret.Data["tls.crt"]))
		assert.Equal(t, "authority", string(hooks.Webhooks[0].ClientConfig.CABundle))
	}

	helm("uninstall", "raygate")
	assert.Empty(t, installed(t, kube))
}

// installed lists all webhook configurations, and whatever else carries the chart's label.
func installed(t *testing.T, kube *cluster.Cluster) string {
	t.Helper()
	return mustKubectl(t, kube, "", "get", "--output=name", "mutatingwebhookconfigurations,validatingwebhookconfigurations") +
		mustKubectl(t, kube, "", "get", "--output=name", "--all-namespaces", "--selector=app.kubernetes.io/name=raygate",
			"clusterroles,clusterrolebindings,roles,rolebindings,secrets,configmaps,services,serviceaccounts,deployments,poddisruptionbudgets")
}

func mustKubectl(t *testing.T, kube *cluster.Cluster, stdin string, args ...string) string {
	t.Helper()
	output, err := kube.Kubectl(t.Context(), stdin, args...)
	require.NoError(t, err, output)
	return output
}

// installOthersCRDs installs cert-manager's own CRDs, and one for ServiceMonitors that takes any fields.
func installOthersCRDs(t *testing.T, kube *cluster.Cluster) {
	t.Helper()
	dir, err := tools.ModuleDir("github.com/cert-manager/cert-manager")
	require.NoError(t, err)
	options := envtest.CRDInstallOptions{ErrorIfPathMissing: true, Paths: []string{
		filepath.Join(dir, "deploy/crds/cert-manager.io_certificates.yaml"), filepath.Join(dir, "deploy/crds/cert-manager.io_issuers.yaml"),
	}}
	require.NoError(t, envtest.ReadCRDFiles(&options))
	require.NoError(t, kube.InstallCRDs(options.CRDs))
	for plural, kind := range map[string]string{"servicemonitors": "ServiceMonitor", "prometheusrules": "PrometheusRule"} {
		require.NoError(t, kube.InstallOpenCRD(&state.Descriptor{Group: "monitoring.coreos.com", Versions: []string{"v1"}, Resource: plural, Kind: kind, Namespaced: true}))
	}
}
