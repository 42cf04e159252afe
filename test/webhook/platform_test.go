package webhook_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
)

// install makes the objects by which a controller is known, until the test ends.
func install(t *testing.T, manifests string, args ...any) {
	t.Helper()
	objects, err := cluster.Decode(fmt.Sprintf(manifests, args...))
	require.NoError(t, err)
	require.NoError(t, kube.ApplyObjects(t.Context(), "", objects...))
	t.Cleanup(func() {
		for _, object := range objects {
			require.NoError(t, client.IgnoreNotFound(kube.Client.Delete(context.Background(), object)))
		}
	})
}

const (
	operatorDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: operator, namespace: %s}, spec: {selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {serviceAccountName: kuberay-operator, containers: [{name: a, image: "kuberay/operator:%s"}]}}}}`
	controllerBinding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[2]s}, subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]}`
	kueueConfigMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: kueue-manager-config, namespace: %s},
  data: {controller_manager_config.yaml: "{apiVersion: config.kueue.x-k8s.io/v1beta2, integrations: {frameworks: [ray.io/raycluster]}}"}}`
)

func awaitRelease(t *testing.T, release, source string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		metrics, err := raygate.Metrics()
		require.NoError(c, err)
		assert.Contains(c, metrics, fmt.Sprintf(`raygate_platform_info{product="kuberay",release=%q,source=%q} 1`, release, source))
	})
}

func TestKubeRaysReleaseIsDiscoveredAndFollowed(t *testing.T) {
	system, tenant := namespace(t, "system"), namespace(t, "test")
	job := fixture.RayJob(tenant, set("spec.submissionMode", "SidecarMode"))
	// A tenant's copy of the Deployment is newer, and would win if it counted.
	install(t, operatorDeployment, tenant, "v1.9.0")
	awaitRelease(t, "1.8", "CRD rayjobs.ray.io")

	t.Run("installed", func(t *testing.T) {
		install(t, controllerBinding, system, "kuberay-operator")
		install(t, operatorDeployment, system, "v1.4.2")
		awaitRelease(t, "1.4.2", "Deployment "+system+"/operator")
		answer, _ := dryRun(t, job)
		assert.Equal(t, []string{"job-mode-unknown"}, answer.Rules())
		assert.Contains(t, raygate.Logs(), `"release":"1.4.2"`)

		install(t, operatorDeployment, system, "v1.5.1")
		awaitRelease(t, "1.5.1", "Deployment "+system+"/operator")
		answer, _ = dryRun(t, job)
		assert.Empty(t, answer.Rules())
	})
	awaitRelease(t, "1.8", "CRD rayjobs.ray.io")
}

func TestOnlyWhatKueueManagesIsSuspended(t *testing.T) {
	system, strict := namespace(t, "system"), namespace(t, "strict")
	addQueue(t, strict, "batch", fixture.MarkDefault)
	awaitManaged := func(t *testing.T, managed bool) {
		eventually(t, func(c *assert.CollectT) {
			answer, stored := dryRun(t, fixture.RayJob(strict))
			assert.Equal(c, managed, fixture.Get(stored, "spec.suspend") == true)
			assert.Equal(c, !managed, answer.Denied, "an unmanaged kind is no way round the queue")
		})
	}
	install(t, kueueConfigMap, strict)
	t.Run("configured", func(t *testing.T) {
		install(t, controllerBinding, system, "kueue-manager-role")
		install(t, kueueConfigMap, system)
		awaitManaged(t, false)
	})
	// The tenant's own ConfigMap is still there.
	awaitManaged(t, true)
}
