package schema

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

func unknownIn(t *testing.T, set *Set, kind, spec string) finding.Finding {
	t.Helper()
	spec = strings.ReplaceAll(spec, "HEAD", "headGroupSpec: {template: {}}")
	_, findings := set.Normalize(parse(t, "{apiVersion: ray.io/v1, kind: "+kind+", metadata: {name: a}, spec: {"+spec+"}}"))
	i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Rule == check.UnknownField })
	require.GreaterOrEqual(t, i, 0, spec)
	return findings[i]
}

func TestAFieldUnderAnotherName(t *testing.T) {
	for _, c := range [][3]string{
		{"RayJob", "runtimeEnv: x", `did you mean "runtimeEnvYAML"?`},
		{"RayJob", "runtime_env: {pip: [a]}", "did you mean \"runtimeEnvYAML\"? It takes YAML as text, under `|`"},
		{"RayJob", "rayClusterSpec: {HEAD, runtimeEnv: x}", `did you mean "runtimeEnvYAML"? It belongs one level up, beside "rayClusterSpec"`},
		{"RayJob", "rayClusterConfig: {HEAD}", `did you mean "rayClusterSpec"?`},
		{"RayJob", "cluster: {HEAD, rayVersion: x}", `did you mean "rayClusterSpec"?`},
		{"RayJob", "enableAutoscaling: true, rayClusterSpec: {HEAD}", `did you mean "enableInTreeAutoscaling"? It belongs one level down, under rayClusterSpec`},
		{"RayJob", "shutdownAfterFinish: true", `did you mean "shutdownAfterJobFinishes"?`},
		{"RayJob", "ttlSeconds: 1", `did you mean "ttlSecondsAfterFinished"?`},
		{"RayService", "rayClusterSpec: {HEAD}", `did you mean "rayClusterConfig"?`},
		{"RayService", "serveConfig: x", `did you mean "serveConfigV2"?`},
		{"RayCluster", "enableAutoscaling: true", `did you mean "enableInTreeAutoscaling"?`},
		{"RayCluster", "rayClusterConfig: {HEAD}", "remove this key, and move its fields one level up"},
		{"RayCluster", "rayClusterSpec: {HEAD, rayVersion: x}", "remove this key, and move its fields one level up"},
		{"RayCluster", "head: {template: {}}", `did you mean "headGroupSpec"?`},
		{"RayCluster", "nodePools: [{groupName: a, template: {}}]", `did you mean "workerGroupSpecs"?`},
		{"RayCluster", "headGroupSpec: {template: {}, startParams: {}}", `did you mean "rayStartParams"?`},
		{"RayCluster", "entrypoint: x", "it is a field of RayJob, not of RayCluster; remove it, or change the kind"},
		{"RayCluster", "colour: {a: b}", "remove it; if your KubeRay has it, pass its CRDs with --crds"},
	} {
		f := unknownIn(t, Builtin(), c[0], c[1])
		assert.Equal(t, c[2], f.Fix, c[1])
		assert.Nil(t, f.Edit, c[1])
	}
}

func TestADoubtfulSpellingHasNoRepair(t *testing.T) {
	for why, spec := range map[string]string{
		"the field is set too":      "entrypoint: a, entrypiont: b",
		"two fields are near":       "entrypointNumXpus: 1",
		"it is a field further out": "submitterPodTemplate: {spec: {containers: [{name: a, readinessProbe: {httpGet: {port: 1}, ports: []}}]}}",
	} {
		assert.Nil(t, unknownIn(t, Builtin(), "RayJob", spec).Edit, why)
	}
	release, ok := platform.ParseRelease("1.99")
	require.True(t, ok)
	assert.Nil(t, unknownIn(t, For(platform.Target{Product: platform.KubeRay, Release: release}), "RayJob", "entrypoints: a").Edit, "a newer KubeRay may have it")
}
