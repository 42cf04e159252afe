package audit

import (
	"encoding/base64"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
)

const tenantContext = `
{apiVersion: v1, kind: Secret, metadata: {name: hub}, stringData: {token: top-secret-value}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, annotations: {note: private-note}}, data: {level: private-value}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {cpu: "2"}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: tenant}, rules: [{apiGroups: [""], resources: [namespaces, resourcequotas], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tenant}, roleRef: {kind: Role, name: tenant}, subjects: [{kind: User, name: tenant}]}
`

func rulesOf(t *testing.T, o outcome) (ids []string) {
	t.Helper()
	for _, f := range o.report(t).Findings {
		ids = append(ids, f.Rule)
	}
	return ids
}

func TestValidateReadsTheClusterWithTheCallersRights(t *testing.T) {
	ns := kube.Namespace(t)
	require.NoError(t, kube.Apply(t.Context(), ns, tenantContext))
	manifest := file(t, fixture.Manifest(fixture.RayCluster(ns, fixture.Set(fixture.WorkerContainer+".env",
		"[{name: A, valueFrom: {secretKeyRef: {name: hub, key: other}}}, {name: B, valueFrom: {secretKeyRef: {name: absent, key: a}}}]"))))
	args := []string{"validate", "--cluster", "--format=json", manifest}
	assert.ElementsMatch(t, []string{"namespace-quota", "missing-config"}, rulesOf(t, run(t, kube.Kubeconfig, args...)))
	assert.ElementsMatch(t, []string{"namespace-quota", "missing-config", "missing-config"}, rulesOf(t, run(t, kube.Kubeconfig, append(args, "--secret-keys")...)))

	tenant, err := kube.User("tenant")
	require.NoError(t, err)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		got := run(t, tenant.Kubeconfig, args...)
		assert.Contains(c, rulesOf(t, got), "namespace-quota")
		assert.NotContains(c, rulesOf(t, got), "missing-config")
		assert.Regexp(c, "not allowed to read .*nodes.*secrets", got.stderr)
		assert.NotRegexp(c, "namespaces|resourcequotas", got.stderr)
	}, process.Patience, 100*time.Millisecond)
}

func TestASnapshotIsStableAndHoldsNoValues(t *testing.T) {
	ns := kube.Namespace(t)
	require.NoError(t, kube.Apply(t.Context(), ns, tenantContext))
	var nodes []*corev1.Node
	for _, name := range []string{"twin-a", "twin-b"} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}}}
		node.Spec.ProviderID, node.Status.Allocatable = "aws:///"+name, corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4")}
		require.NoError(t, kube.AddNode(t.Context(), node))
		defer func() { require.NoError(t, kube.Client.Delete(t.Context(), node)) }()
		nodes = append(nodes, node)
	}
	first := run(t, kube.Kubeconfig, "snapshot", "-n", ns, "--secret-keys")
	require.Equal(t, 0, first.status, first.stderr)
	assert.Regexp(t, `- twin-a\s+- twin-b`, first.stdout)
	assert.Contains(t, first.stdout, `token: ""`)
	assert.NotRegexp(t, "top-secret|private-|"+base64.StdEncoding.EncodeToString([]byte("top-secre")), first.stdout)

	nodes[0].Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: metav1.Now()}}
	require.NoError(t, kube.Client.Status().Update(t.Context(), nodes[0]))
	assert.Equal(t, first, run(t, kube.Kubeconfig, "snapshot", "-n", ns, "--secret-keys"))
	assert.NotContains(t, run(t, kube.Kubeconfig, "snapshot", "-n", ns).stdout, "token")
}
