package audit

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

const rule = "pod-request-above-limit"

// eventually waits for the API server to act on a change of CRDs or permissions.
func eventually(t *testing.T, kubeconfig, stderr string, status int, args ...string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		got := audit(t, kubeconfig, args...)
		assert.Contains(c, got.stderr, stderr)
		assert.Equal(c, status, got.status, got.stderr)
	}, process.Patience, 100*time.Millisecond)
}

// This comes first, while removing a CRD has no objects to remove.
func TestMissingCRDs(t *testing.T) {
	var crds apiextensionsv1.CustomResourceDefinitionList
	require.NoError(t, kube.Client.List(t.Context(), &crds))
	var removed []*apiextensionsv1.CustomResourceDefinition
	remove := func(cron bool) {
		for _, crd := range crds.Items {
			if (crd.Spec.Names.Kind == "RayCronJob") == cron {
				require.NoError(t, kube.Client.Delete(t.Context(), &crd))
				removed = append(removed, &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: crd.Name}, Spec: crd.Spec})
			}
		}
	}
	remove(true)
	eventually(t, kube.Kubeconfig, "note: the cluster has no CRD for RayCronJob", 0)
	remove(false)
	eventually(t, kube.Kubeconfig, "none of KubeRay's CRDs", 2)
	require.Eventually(t, func() bool { return kube.Client.List(t.Context(), &crds) == nil && len(crds.Items) == 0 }, process.Patience, 100*time.Millisecond)
	require.NoError(t, kube.InstallCRDs(removed))
}

func TestText(t *testing.T) {
	namespace := kube.Namespace(t)
	assert.Equal(t, outcome{stdout: "No Ray object found\n"}, audit(t, kube.Kubeconfig, "-n", namespace))
	create(t, rayObject(t, "RayJob", namespace, "train", invalid))
	create(t, rayObject(t, "RayCluster", namespace, "shared", invalid))
	create(t, rayObject(t, "RayService", namespace, "serve", valid))

	want := outcome{status: 1, stdout: "Namespace " + namespace + `: 2 of 3 objects would be denied
  error: pod-request-above-limit (2)
    the request for "cpu" is above its limit, so the API server will refuse the pod
    fix: lower the request to 1, or raise the limit to 2
      RayCluster shared, spec.headGroupSpec.template.spec.containers[0].resources.requests.cpu
      RayJob train, spec.rayClusterSpec.headGroupSpec.template.spec.containers[0].resources.requests.cpu

Judged for KubeRay 1.8 (CRD rayjobs.ray.io)
3 Ray objects: 2 errors, 0 warnings; 2 would be denied
`}
	assert.Equal(t, want, audit(t, kube.Kubeconfig, "-n", namespace))
	assert.Equal(t, want, audit(t, kube.Kubeconfig, "-n", namespace, "--policy", policyFile(t, "mode: audit")), "the mode does not matter")

	lenient := policyFile(t, "rules: {"+rule+": warning}")
	assert.Equal(t, 0, audit(t, kube.Kubeconfig, "-n", namespace, "--policy", lenient).status)
	assert.Equal(t, 1, audit(t, kube.Kubeconfig, "-n", namespace, "--policy", lenient, "--fail-on", "warning").status)

	for format, part := range map[string]string{"json": `"rule": "` + rule, "sarif": `"ruleId": "` + rule, "junit": `failures="2"`, "github": "::error title=" + rule} {
		got := audit(t, kube.Kubeconfig, "-n", namespace, "--format", format)
		assert.Contains(t, got.stdout, part)
		assert.Equal(t, 1, got.status, format)
	}
}

func TestPolicyReports(t *testing.T) {
	namespace := kube.Namespace(t)
	bad := create(t, rayObject(t, "RayJob", namespace, "bad", invalid))
	create(t, rayObject(t, "RayJob", namespace, "good", valid))
	got := audit(t, kube.Kubeconfig, "-n", namespace, "--format", "policyreport")
	assert.Equal(t, 1, got.status)
	reports, err := cluster.Decode(got.stdout)
	require.NoError(t, err)
	require.Len(t, reports, 2)

	assert.Equal(t, "wgpolicyk8s.io/v1alpha2, Kind=PolicyReport", reports[0].GroupVersionKind().String())
	assert.Equal(t, namespace, reports[0].GetNamespace())
	assert.Equal(t, bad.GetUID(), reports[0].GetOwnerReferences()[0].UID)
	assert.Subset(t, reports[0].Object["scope"], map[string]any{"kind": "RayJob", "name": "bad"})
	assert.Subset(t, reports[0].Object["results"].([]any)[0], map[string]any{"policy": "raygate", "rule": rule, "result": "fail"})
	assert.Subset(t, reports[0].Object["summary"], map[string]any{"fail": int64(1), "pass": int64(0)})
	assert.Subset(t, reports[1].Object["summary"], map[string]any{"fail": int64(0), "pass": int64(1)})
}

func TestSkipsChildrenButNotDeletedObjects(t *testing.T) {
	namespace := kube.Namespace(t)
	child := func(kind, name string, parent *unstructured.Unstructured) *unstructured.Unstructured {
		o := rayObject(t, kind, namespace, name, invalid)
		o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(parent, parent.GroupVersionKind())})
		return create(t, o)
	}
	service := create(t, rayObject(t, "RayService", namespace, "service", valid))
	job := child("RayJob", "of-cron", create(t, rayObject(t, "RayCronJob", namespace, "cron", valid)))
	child("RayCluster", "of-job", job)
	child("RayCluster", "of-service", service)

	child("RayJob", "wrong-kind", service)
	child("RayCluster", "wrong-namespace", create(t, rayObject(t, "RayService", kube.Namespace(t), "far", valid)))
	service.SetUID("made-up")
	child("RayCluster", "wrong-uid", service)

	leaving := rayObject(t, "RayCluster", namespace, "leaving", invalid)
	leaving.SetFinalizers([]string{"example.com/hold"})
	require.NoError(t, kube.Client.Delete(t.Context(), create(t, leaving)))

	var names []string
	for _, f := range audit(t, kube.Kubeconfig, "--format", "json").report(t).Findings {
		if f.Namespace == namespace && f.Rule == rule {
			names = append(names, f.Name)
		}
	}
	assert.Equal(t, []string{"leaving", "wrong-namespace", "wrong-uid", "wrong-kind"}, names)
	assert.Contains(t, audit(t, kube.Kubeconfig, "-n", namespace).stdout, "skipped 3 children of other Ray objects")
}

func TestPermissions(t *testing.T) {
	namespace := kube.Namespace(t)
	create(t, rayObject(t, "RayJob", namespace, "train", invalid))
	user, err := kube.User("auditor")
	require.NoError(t, err)
	eventually(t, user.Kubeconfig, "needs permission to list raycronjobs.ray.io in all namespaces", 2)

	grant := func(resources string) {
		require.NoError(t, kube.Apply(t.Context(), namespace, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: audit}, rules: [{apiGroups: [ray.io], resources: [`+resources+`], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: audit}, roleRef: {kind: Role, name: audit}, subjects: [{kind: User, name: auditor}]}`))
	}
	grant("raycronjobs, rayservices, rayjobs")
	eventually(t, user.Kubeconfig, "needs permission to list rayclusters.ray.io in namespace "+namespace, 2, "-n", namespace)
	assert.Empty(t, audit(t, user.Kubeconfig, "-n", namespace).stdout, "a part must not pass for the whole")

	grant("raycronjobs, rayservices, rayjobs, rayclusters")
	eventually(t, user.Kubeconfig, "note: not allowed to read namespaces", 1, "-n", namespace)
}

func TestCannotRun(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	for message, args := range map[string][]string{
		"no cluster to read":        {"--kubeconfig", file(t, "")},
		"cannot use the kubeconfig": {"--kubeconfig", "absent.yaml"},
		`"elsewhere"`:               {"--context", "elsewhere"},
		"cannot read the cluster":   {"--kubeconfig", kubeconfigFor(t, stopped.URL), "--context", "test"},
		"not a namespace's name":    {"-n", ""},
		"all-namespaces":            {"-n", "a", "-A"},
		"no-such-rule":              {"--policy", policyFile(t, "rules: {no-such-rule: error}")},
	} {
		got := audit(t, kube.Kubeconfig, args...)
		assert.Contains(t, got.stderr, message)
		assert.Equal(t, 2, got.status, message)
	}
}

func TestTwoThousandObjects(t *testing.T) {
	const total, faulty = 2000, 200
	namespaces := []string{kube.Namespace(t), kube.Namespace(t), kube.Namespace(t)}
	before := audit(t, kube.Kubeconfig, "--format", "json").report(t).Summary
	var group errgroup.Group
	group.SetLimit(8)
	for i := range total {
		request := valid
		if i%(total/faulty) == 0 {
			request = invalid
		}
		o := rayObject(t, "RayJob", namespaces[i%len(namespaces)], fmt.Sprint("job-", i), request)
		group.Go(func() error { return kube.Client.Create(t.Context(), o) })
	}
	require.NoError(t, group.Wait())

	kubeconfig, requests := recorder(t)
	got := audit(t, "", "--kubeconfig", kubeconfig, "--context", "test", "-A", "--format", "json")
	after := got.report(t).Summary
	assert.Equal(t, total, after.Objects-before.Objects)
	assert.Equal(t, faulty, after.Errors-before.Errors)
	assert.Equal(t, 1, got.status)

	pages := 0
	for _, request := range requests() {
		assert.True(t, strings.HasPrefix(request, "GET "), "the audit must only read, but sent %s", request)
		if strings.Contains(request, "/rayjobs?") {
			assert.Contains(t, request, "limit=")
			pages++
		}
	}
	assert.GreaterOrEqual(t, pages, 8)
}

func TestReadsTheQueues(t *testing.T) {
	namespace := kube.Namespace(t)
	create(t, rayObject(t, "RayJob", namespace, "train", valid))
	require.NoError(t, kube.InstallKueueCRDs("v1beta2"))
	args := []string{"-n", namespace, "--format", "json", "--policy", policyFile(t, "kueue: {whenNoQueue: deny}")}
	assert.Equal(t, 1, audit(t, kube.Kubeconfig, args...).report(t).Summary.Errors)

	require.NoError(t, kube.Apply(t.Context(), namespace, "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default}, spec: {clusterQueue: shared}}"))
	got := audit(t, kube.Kubeconfig, args...)
	assert.Zero(t, got.report(t).Summary.Errors, "the webhook would add the label today")

	t.Run("with the documented permissions", func(t *testing.T) {
		manual, err := os.ReadFile(filepath.Join(tools.Root(), "docs", "audit.md"))
		require.NoError(t, err)
		_, role, _ := strings.Cut(string(manual), "```yaml\n")
		role, _, _ = strings.Cut(role, "```")
		require.NoError(t, kube.Apply(t.Context(), "", role+`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: audit},
 roleRef: {kind: ClusterRole, name: raygate-audit}, subjects: [{kind: User, name: documented}]}`))
		user, err := kube.User("documented")
		require.NoError(t, err)
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			assert.Equal(c, got, audit(t, user.Kubeconfig, args...))
		}, process.Patience, 100*time.Millisecond)
	})
}

func TestAnotherReleaseShowsWhatWouldBreak(t *testing.T) {
	ns := kube.Namespace(t)
	job := rayObject(t, "RayJob", ns, "sidecar", valid)
	fixture.Set("spec.submissionMode", "SidecarMode")(job)
	create(t, job)
	assert.Contains(t, audit(t, kube.Kubeconfig, "-n", ns).stdout, "Judged for KubeRay 1.8 (CRD rayjobs.ray.io)")
	other := audit(t, kube.Kubeconfig, "-n", ns, "--kuberay=1.4", "--format=json")
	assert.Equal(t, 1, other.status)
	require.Len(t, other.report(t).Findings, 1)
	assert.Equal(t, "job-mode-unknown", other.report(t).Findings[0].Rule)
	require.NoError(t, kube.Client.Delete(t.Context(), job))
}
