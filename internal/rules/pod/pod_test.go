package pod

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// clusterWith returns a cluster whose head and one worker group have this pod spec.
func clusterWith(t testing.TB, spec string, replicas int) *facts.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{metadata: {name: c}, spec: {headGroupSpec: {template: {spec: %s}},
  workerGroupSpecs: [{groupName: g, replicas: %d, template: {spec: %[1]s}}]}}`, spec, replicas))
	require.NoError(t, err)
	w, err := workload.Decode("ray.io/v1", workload.RayCluster, data)
	require.NoError(t, err)
	return facts.Of(w, facts.Inputs{Policy: policy.Default(), State: &state.Snapshot{}})
}

func runPodRules(obj *facts.Object) []check.Finding {
	var report check.Reporter
	for i := range Family.Rules {
		report.Run(&Family.Rules[i], obj)
	}
	return report.Take()
}

func TestPodMessagesHoldNoEnvValues(t *testing.T) {
	findings := runPodRules(clusterWith(t, `{containers: [{name: ray, image: i, env: [
  {name: A=hunter2}, {name: B, value: hunter2, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: C, value: hunter2, valueFrom: {}}]}]}`, 1))
	require.Len(t, findings, 6)
	assert.NotContains(t, fmt.Sprint(findings), "hunter2")
}

func TestPodMessagesSurviveHarmlessUpdates(t *testing.T) {
	before := runPodRules(clusterWith(t, `{containers: [{name: ray, image: i, resources: {requests: {cpu: 4}, limits: {cpu: 1}}}]}`, 1))
	after := runPodRules(clusterWith(t, `{containers: [{name: new, image: i}, {name: ray, image: i, resources: {requests: {cpu: 3}, limits: {cpu: 2}}}]}`, 5))
	require.Len(t, after, 2)
	assert.Equal(t, before[1].Message, after[1].Message)
}

func TestAFaultInAGroupWithoutPodsIsDormant(t *testing.T) {
	findings := runPodRules(clusterWith(t, `{containers: [{name: Ray, image: i}]}`, 0))
	require.Len(t, findings, 2)
	assert.Equal(t, []bool{false, true}, []bool{findings[0].Dormant, findings[1].Dormant})
}

func TestPodFindingsKeepTheirOrder(t *testing.T) {
	c := clusterWith(t, `{nodeSelector: {a: "!", b: "!", c: "!", d: "!"}, containers: [{name: ray, image: i, resources: {limits: {w: 1, x: 1, z: 1}}}]}`, 1)
	first := runPodRules(c)
	require.Len(t, first, 14)
	for range 20 {
		require.Equal(t, first, runPodRules(c))
	}
}

func podSpecWithMounts(count int) string {
	var volumes, mounts strings.Builder
	for i := range count {
		fmt.Fprintf(&volumes, "{name: v%d, emptyDir: {}},", i)
		fmt.Fprintf(&mounts, "{name: v%d, mountPath: /m%[1]d},", i)
	}
	return fmt.Sprintf(`{volumes: [%s], containers: [{name: ray, image: i, volumeMounts: [%s], env: [{name: A, value: b}],
  ports: [{name: gcs, containerPort: 6379}, {name: dashboard, containerPort: 8265}],
  resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi, nvidia.com/gpu: 1}}}]}`, &volumes, &mounts)
}

func TestARepeatedPathAmongManyMounts(t *testing.T) {
	spec := podSpecWithMounts(40)
	assert.Empty(t, runPodRules(clusterWith(t, spec, 1)))
	findings := runPodRules(clusterWith(t, strings.Replace(spec, "/m39", "/m30", 1), 1))
	require.Len(t, findings, 2)
	assert.EqualValues(t, "spec.headGroupSpec.template.spec.containers[0].volumeMounts[39].mountPath", findings[0].Field)
}

func BenchmarkPodRules(b *testing.B) {
	for _, mounts := range []int{2, 2_000, 20_000} {
		b.Run(fmt.Sprint(mounts, " mounts"), func(b *testing.B) {
			c := clusterWith(b, podSpecWithMounts(mounts), 1)
			for b.Loop() {
				runPodRules(c)
			}
		})
	}
}
