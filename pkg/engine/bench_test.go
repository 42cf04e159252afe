package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"raygate.io/raygate/pkg/engine"
)

const largestObject = 3 << 20

// fill joins numbered items until they take about this many bytes.
func fill(size int, separator, format string) string {
	var text strings.Builder
	for i := 0; text.Len() < size-len(format)-2000; i++ {
		text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)) + separator)
	}
	return strings.TrimSuffix(text.String(), separator)
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// BenchmarkBuiltToBeSlow judges updates, which take two objects, of the largest size with every rule on.
func BenchmarkBuiltToBeSlow(b *testing.B) {
	const (
		group = `{"groupName":"g#","replicas":1,"rayStartParams":{"num_cpus#":"a 'b"},"template":{"spec":{"containers":[{"name":"r","image":"a/b#:1","resources":{"limits":{"cpu":"1e99"}}}]}}}`
		mib   = 1 << 20
	)
	groups := func(size int) string { return "[" + fill(size, ",", group) + "]" }
	for _, tc := range []struct {
		name, kind string
		// changes puts the words A and B where the two texts go.
		changes, a, b string
	}{
		{"groups", "RayJob", "cluster.workerGroupSpecs: A, job.entrypointNumGpus: 9", groups(largestObject), ""},
		{"containers", "RayCluster", "workerPod.containers: A", "[" + fill(largestObject, ",", `{"name":"c#","image":"registry.example.com/team/some-image-#:latest"}`) + "]", ""},
		{"long images", "RayCluster", "workerPod.containers: A", "[" + fill(largestObject, ",", `{"name":"c#","image":"`+strings.Repeat("a.b/", 240)+`#:X@"}`) + "]", ""},
		{"mounts", "RayCluster", "workerRay.volumeMounts: A, workerPod.volumes: B",
			"[" + fill(2*mib, ",", `{"name":"m#","mountPath":"/#"}`) + "]", "[" + fill(mib, ",", `{"name":"v#","emptyDir":{}}`) + "]"},
		{"start parameters", "RayCluster", "worker.rayStartParams: A", "{" + fill(largestObject, ",", `"port#":"'a'"`) + "}", ""},
		{"nested shell", "RayCluster", "worker.rayStartParams: A", "{" + fill(largestObject, ",", `"p#":"`+strings.Repeat("$(", 16000)+`"`) + "}", ""},
		{"quantities", "RayCluster", "workerRay.resources.limits: A", "{" + fill(mib/2, ",", `"a/r#":"9e-99"`) + "}", ""},
		{"too many quantities", "RayCluster", "workerRay.resources.limits: A", "{" + fill(largestObject, ",", `"a/r#":"9e-99"`) + "}", ""},
		{"variables", "RayJob", "job.metadata: A, job.submitterPodTemplate.spec.containers: [{name: s, env: B}]",
			"{" + fill(2*mib, ",", `"k#":"$V#"`) + "}", "[" + fill(mib, ",", `{"name":"E#"}`) + "]"},
		{"runtime env", "RayJob", "job.runtimeEnvYAML: A", quoted("env_vars: {" + fill(mib, ",", "A#: $B") + "}"), ""},
		{"nested runtime env", "RayJob", "job.runtimeEnvYAML: A", quoted(strings.Repeat("[", 190) + fill(mib, ",", "$A") + strings.Repeat("]", 190)), ""},
		{"deep runtime env", "RayJob", "job.runtimeEnvYAML: A", quoted("a: " + strings.Repeat("[", 190) + fill(mib, ",", "b") + ",$A" + strings.Repeat("]", 190)), ""},
		{"deployments", "RayService", "spec.serveConfigV2: A, cluster.workerGroupSpecs: B",
			quoted("applications: [{deployments: [" + fill(mib, ",", "{x#: 1, ray_actor_options: {num_gpus: 9}}") + "]}]"), groups(2 * mib)},
		{"resized groups", "RayCluster", "metadata.annotations: {ray.io/ippr: A}, cluster.workerGroupSpecs: B",
			quoted(`{"groups":{` + fill(250<<10, ",", `"x#":{"y":1}`) + "}}"), groups(2 * mib)},
	} {
		b.Run(tc.name, func(b *testing.B) {
			e, req := newEngine(b, strictPolicy, queueDocuments...), object(b, tc.kind, tc.changes, "metadata.labels: {kueue.x-k8s.io/queue-name: batch}")
			req.Object = []byte(strings.NewReplacer(`"A"`, tc.a, `"B"`, tc.b).Replace(string(req.Object)))
			var verdict engine.Verdict
			for b.Loop() {
				verdict = e.Validate(update(req, req))
			}
			require.NotEmpty(b, verdict.Findings)
			require.NotContains(b, summary(verdict.Findings), "input-unreadable")
		})
	}
}
