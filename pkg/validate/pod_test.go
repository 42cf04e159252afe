package validate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// podCheckOf returns a check of a cluster whose head and one worker group have this pod spec.
func podCheckOf(t testing.TB, spec string, replicas int) *check {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{metadata: {name: c}, spec: {headGroupSpec: {template: {spec: %s}},
  workerGroupSpecs: [{groupName: g, replicas: %d, template: {spec: %[1]s}}]}}`, spec, replicas))
	require.NoError(t, err)
	w, err := workload.Decode("ray.io/v1", workload.RayCluster, data)
	require.NoError(t, err)
	return newCheck(Input{Workload: w, Policy: policy.Default(), Store: &inventory.Store{}})
}

func runPodRules(c *check) []finding.Finding {
	c.findings = nil
	for i := range podRules {
		c.run(&podRules[i])
	}
	return c.findings
}

func TestPodMessagesHoldNoEnvValues(t *testing.T) {
	findings := runPodRules(podCheckOf(t, `{containers: [{name: ray, image: i, env: [
  {name: A=hunter2}, {name: B, value: hunter2, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: C, value: hunter2, valueFrom: {}}]}]}`, 1))
	require.Len(t, findings, 6)
	assert.NotContains(t, fmt.Sprint(findings), "hunter2")
}

func TestPodMessagesSurviveHarmlessUpdates(t *testing.T) {
	before := runPodRules(podCheckOf(t, `{containers: [{name: ray, image: i, resources: {requests: {cpu: 4}, limits: {cpu: 1}}}]}`, 1))
	after := runPodRules(podCheckOf(t, `{containers: [{name: new, image: i}, {name: ray, image: i, resources: {requests: {cpu: 3}, limits: {cpu: 2}}}]}`, 5))
	require.Len(t, after, 2)
	assert.Equal(t, before[1].Message, after[1].Message)
}

func TestPodFaultInIdleGroupIsNotNewOnScaling(t *testing.T) {
	c := podCheckOf(t, `{containers: [{name: Ray, image: i}]}`, 0)
	assert.Equal(t, finding.Warning, runPodRules(c)[1].Severity)
	c.Stored = true
	assert.Equal(t, finding.Error, runPodRules(c)[1].Severity)
}

func TestPodFindingsKeepTheirOrder(t *testing.T) {
	c := podCheckOf(t, `{nodeSelector: {a: "!", b: "!", c: "!", d: "!"}, containers: [{name: ray, image: i, resources: {limits: {w: 1, x: 1, z: 1}}}]}`, 1)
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

func TestPodRepeatsPastTheFirstFew(t *testing.T) {
	spec := podSpecWithMounts(40)
	assert.Empty(t, runPodRules(podCheckOf(t, spec, 1)))
	findings := runPodRules(podCheckOf(t, strings.Replace(spec, "/m39", "/m30", 1), 1))
	require.Len(t, findings, 2)
	assert.EqualValues(t, "spec.headGroupSpec.template.spec.containers[0].volumeMounts[39].mountPath", findings[0].Field)
}

func BenchmarkPodRules(b *testing.B) {
	for _, mounts := range []int{2, 2_000, 20_000} {
		b.Run(fmt.Sprint(mounts, " mounts"), func(b *testing.B) {
			c := podCheckOf(b, podSpecWithMounts(mounts), 1)
			for b.Loop() {
				runPodRules(c)
			}
		})
	}
}
