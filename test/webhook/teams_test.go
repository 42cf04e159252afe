package webhook_test

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

func researchNamespace(t *testing.T, annotations map[string]string) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "team-", Labels: map[string]string{"tier": "research"}, Annotations: annotations}}
	require.NoError(t, kube.Client.Create(t.Context(), ns))
	return ns.Name
}

func TestAnOverrideByLabelsHoldsFromTheNamespacesFirstMoment(t *testing.T) {
	t.Parallel()
	for range 10 {
		answer, _ := dryRun(t, fixture.RayCluster(researchNamespace(t, nil), gpus("3")))
		require.True(t, answer.Denied, answer.Err)
		assert.Regexp(t, `can use 6 nvidia.com/gpu at its largest \(2 pods × 3 in group "workers"\), and the policy allows 4 \(set by overrides\[7\]\)`, answer.Err.Error())
		assert.Regexp(t, `\nAsk in #ml-platform\.$`, answer.Err.Error())
	}
	answer, _ := dryRun(t, fixture.RayCluster(namespace(t, "team"), gpus("3")))
	assert.NoError(t, answer.Err)
}

func TestABoundedExceptionIsLoggedAndCounted(t *testing.T) {
	t.Parallel()
	ns := researchNamespace(t, nil)
	paper := fixture.RayCluster(ns, set("metadata.name", "paper"), gpus("6"))
	require.NoError(t, gate.Create(t, kube.Account, paper).Err)
	assert.Regexp(t, `"msg":"excepted".*"namespace":"`+ns+`","name":"paper","rule":"limit-resources","exception":0,"reason":"a deadline"`, raygate.Logs())
	metrics, err := raygate.Metrics()
	require.NoError(t, err)
	assert.Contains(t, metrics, `raygate_exceptions_used_total{rule="limit-resources"}`)

	assert.ErrorContains(t, update(t, paper, gpus("128")).Err, "exceptions[0] allows 12 until 2999-01-01")
}

func TestACustomRuleSeesTheNamespaceAndTheUser(t *testing.T) {
	t.Parallel()
	for owner, want := range map[string][]string{"system:authenticated": nil, "vision": {"owners-only"}} {
		answer, _ := dryRun(t, fixture.RayCluster(researchNamespace(t, map[string]string{"owner": owner})))
		assert.Equal(t, want, answer.Rules(), owner)
	}
}

func eventsIn(t require.TestingT, test *testing.T, ns string) []corev1.Event {
	var events corev1.EventList
	require.NoError(t, kube.Client.List(test.Context(), &events, client.InNamespace(ns)))
	return events.Items
}

func TestDenialsBecomeEventsWithoutValues(t *testing.T) {
	t.Parallel()
	for prefix, reason := range map[string]string{"events": "Denied", "warn": "WouldDeny", "audit": "WouldDeny"} {
		ns := namespace(t, prefix)
		// Events are written in order, so one for the dry run would be there by the time that the other is.
		dryRun(t, fixture.RayJob(ns, mismatched, set("metadata.name", "dry")))
		gate.Create(t, kube.Account, fixture.RayJob(ns, mismatched))
		eventually(t, func(c *assert.CollectT) { assert.NotEmpty(c, eventsIn(c, t, ns)) })
		events := eventsIn(t, t, ns)
		require.Len(t, events, 1)
		e := events[0]
		assert.Equal(t, []string{reason, "Warning", "RayJob", "sample"}, []string{e.Reason, e.Type, e.InvolvedObject.Kind, e.InvolvedObject.Name})
		assert.Regexp(t, `^CREATE by \S+ .*: \[version-worker-mismatch\] spec\.\S+\.image$`, e.Message)
		assert.NotContains(t, e.Message, "2.51")
	}
}

func TestOneNamespaceCannotFloodTheEvents(t *testing.T) {
	t.Parallel()
	const attempts = 60
	noisy, quiet := namespace(t, "noisy"), namespace(t, "quiet")
	for i := range attempts {
		require.True(t, gate.Create(t, kube.Account, fixture.RayCluster(noisy, mismatched, set("metadata.name", fmt.Sprint("n", i)))).Denied)
	}
	gate.Create(t, kube.Account, fixture.RayCluster(quiet, mismatched))
	eventually(t, func(c *assert.CollectT) { assert.Len(c, eventsIn(c, t, quiet), 1) })
	recorded := len(eventsIn(t, t, noisy))
	assert.GreaterOrEqual(t, recorded, 25)
	assert.Less(t, recorded, attempts)
}

func TestPolicyCheckReadsTheLiveConfigMap(t *testing.T) {
	t.Parallel()
	check := func(args ...string) (string, error) {
		args = append([]string{"policy", "check", "--cluster", "--kubeconfig=" + kube.Kubeconfig}, args...)
		out, err := exec.CommandContext(t.Context(), raygate.Binary, args...).CombinedOutput()
		return string(out), err
	}
	out, err := check()
	require.NoError(t, err, out)
	assert.Contains(t, out, "ConfigMap raygate-system/raygate-policy (policy.yaml): overrides[8] expired on 2020-01-01")

	out, err = check("--namespace", researchNamespace(t, nil))
	require.NoError(t, err, out)
	assert.Contains(t, out, "# overrides[7] applies.\n")
	assert.Contains(t, out, "mode: enforce")

	out, err = check("--configmap", "default/none")
	require.Error(t, err)
	assert.Contains(t, out, "there is no ConfigMap default/none")
}
