package faults

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/cluster"
)

// pod launches a replica with the Deployment's arguments, and the policy from a folder.
func pod(t *testing.T, address, policyDir string) *replica {
	t.Helper()
	var deployment appsv1.Deployment
	require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKey{Namespace: releaseNamespace, Name: "raygate"}, &deployment))
	return launch(t, address, append(deployment.Spec.Template.Spec.Containers[0].Args,
		"--cert-dir="+t.TempDir(), "--policy="+filepath.Join(policyDir, "policy.yaml"), "--lock=", "--shutdown-delay=0")...)
}

func policyIn(mode string) map[string]string {
	return map[string]string{"policy.yaml": "{apiVersion: raygate.io/v1, kind: Policy, mode: " + mode + "}"}
}

// dryRun creates an object through the API server, and so through the webhook.
func dryRun(ctx context.Context, object string) error {
	objects, err := cluster.Decode(object)
	if err != nil {
		return err
	}
	objects[0].SetNamespace(gated)
	return kube.Client.Create(ctx, objects[0], client.DryRunAll)
}

func certSecret(t *testing.T) *corev1.Secret {
	t.Helper()
	var secret corev1.Secret
	require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKey{Namespace: releaseNamespace, Name: "raygate-cert"}, &secret))
	return &secret
}

func patchSecret(t *testing.T, patch string) {
	t.Helper()
	require.NoError(t, kube.Client.Patch(t.Context(), certSecret(t), client.RawPatch(types.MergePatchType, []byte(patch))))
}

// converged reports whether every webhook has the Secret's CA, and every replica serves the Secret's certificate.
func converged(t *testing.T, replicas []*replica) bool {
	t.Helper()
	data := certSecret(t).Data
	chain, err := certutil.ParseCertsPEM(data["tls.crt"])
	if err != nil {
		return false
	}
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKey{Name: "00-raygate"}, &mutating))
	require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKey{Name: "raygate"}, &validating))
	for _, c := range []admissionv1.WebhookClientConfig{mutating.Webhooks[0].ClientConfig, validating.Webhooks[0].ClientConfig, validating.Webhooks[1].ClientConfig} {
		if !bytes.Equal(c.CABundle, data["ca.crt"]) {
			return false
		}
	}
	return !slices.ContainsFunc(replicas, func(r *replica) bool {
		a, err := r.ping(trusting(t, string(data["ca.crt"])))
		return err != nil || !a.connection.PeerCertificates[0].Equal(chain[0])
	})
}

func TestSelfManagedCertificates(t *testing.T) {
	policyDir := t.TempDir()
	project(t, policyDir, policyIn("enforce"))
	patchSecret(t, `{"data": null}`)
	replicas := []*replica{pod(t, serviceAddress, policyDir), pod(t, freeAddress(t), policyDir)}
	first := replicas[0].ready(t)
	replicas[1].ready(t)
	throughAPIServer := func() error { return dryRun(t.Context(), rayCluster()) }

	t.Run("two replicas that start together agree", func(t *testing.T) {
		first.until(t, "they agree", func() bool { return converged(t, replicas) })
		require.NoError(t, first.WaitFor(throughAPIServer))
		require.ErrorContains(t, dryRun(t.Context(), rayCluster(olderImage)), "[version-worker-mismatch]")
		for _, r := range replicas {
			assert.NotContains(t, r.Logs(), "forbidden")
		}
	})
	t.Run("the account reads no other Secret", func(t *testing.T) {
		err := account.Client.List(t.Context(), &corev1.SecretList{}, client.InNamespace(releaseNamespace))
		assert.True(t, apierrors.IsForbidden(err), "got %v", err)
	})
	// The rotator treats a missing certificate as it does one near its end.
	for _, renewal := range []struct {
		name, patch string
		newCA       bool
	}{
		{"a renewed certificate drops no request", `{"data": {"tls.crt": null}}`, false},
		{"a new CA drops no request", `{"data": null}`, true},
	} {
		t.Run(renewal.name, func(t *testing.T) {
			before := certSecret(t)
			// This client stands for an API server that never learns of a new CA.
			stale := trusting(t, string(before.Data["ca.crt"]))
			underLoad(t, func() {
				patchSecret(t, renewal.patch)
				first.until(t, "all have the new certificate", func() bool { return converged(t, replicas) })
			}, throughAPIServer, first.pings(stale), replicas[1].pings(stale))
			after := certSecret(t)
			assert.NotEqual(t, before.Data["tls.crt"], after.Data["tls.crt"])
			assert.Equal(t, renewal.newCA, !bytes.Equal(before.Data["ca.crt"], after.Data["ca.crt"]))
		})
	}
	t.Run("a wiped caBundle comes back", func(t *testing.T) {
		output, err := kube.Kubectl(t.Context(), "", "patch", "validatingwebhookconfiguration", "raygate", "--type=json",
			"--patch", `[{"op": "remove", "path": "/webhooks/1/clientConfig/caBundle"}]`)
		require.NoError(t, err, output)
		first.until(t, "it is back", func() bool { return converged(t, replicas) })
	})
	t.Run("a replica leaves cleanly, and its successor keeps the certificate", func(t *testing.T) {
		before := certSecret(t).Data
		require.NoError(t, replicas[1].Signal(syscall.SIGTERM))
		require.NoError(t, replicas[1].Wait())
		assert.True(t, converged(t, []*replica{pod(t, freeAddress(t), policyDir).ready(t)}))
		assert.Equal(t, before, certSecret(t).Data)
	})
}

func TestAThousandFindingsStayReadable(t *testing.T) {
	policyDir := t.TempDir()
	project(t, policyDir, policyIn("enforce"))
	r := pod(t, serviceAddress, policyDir).ready(t)
	require.NoError(t, r.WaitFor(func() error { return dryRun(t.Context(), rayCluster()) }))
	object := rayCluster(slices.Repeat([]string{olderImage}, 1000)...)

	err := dryRun(t.Context(), object)
	require.ErrorContains(t, err, `RayCluster "c" has 1000 errors`)
	require.ErrorContains(t, err, "and 975 more errors")
	assert.Less(t, strings.Count(err.Error(), "\n"), 60)

	project(t, policyDir, policyIn("warn"))
	r.await(t, "/metrics", `raygate_policy_reloads_total{result="success"} 1`)
	var warnings []string
	require.NoError(t, dryRun(cluster.CollectWarnings(t.Context(), &warnings), object))
	require.NotEmpty(t, warnings)
	assert.Less(t, utf8.RuneCountInString(strings.Join(warnings, "")), 4096)
	// The summary comes last, so the API server has dropped nothing.
	shown := 0
	for _, warning := range warnings {
		if strings.HasPrefix(warning, "[version-worker-mismatch]") {
			shown++
		}
	}
	assert.Positive(t, shown)
	assert.Contains(t, warnings[len(warnings)-1], fmt.Sprintf("version-worker-mismatch (%d)", 1000-shown))
}
