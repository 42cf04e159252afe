package engine_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/validate"
)

// strictPolicy turns on every mutation and rule.
const strictPolicy = `
rules: {job-log-tail-lost: warning, container-no-memory-limit: warning}
ray: {versions: ">=2.50.0"}
kueue: {queues: {ml: batch}}
kuberay: {featureGates: {RayClusterMTLS: false}}
limits: {maxWorkers: 3, maxWorkerGroups: 2, maxResources: {cpu: 4}, maxActiveDeadlineSeconds: 60, requiredLabels: [team]}
images: {allowedRegistries: [docker.io], forbidFloatingTags: true}
custom: [{id: small, message: too large, expression: "size(object) > 0 && totals.maxWorkers < 3 && groups.all(g, g.pods < 9)"}]
`

var queueDocuments = []string{
	"{kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: q}}",
	"{kind: ClusterQueue, metadata: {name: q}, spec: {resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, nominalQuota: 2}]}]}]}}",
}

func exampleRequests(t testing.TB) []engine.Request {
	var requests []engine.Request
	for _, example := range catalog.Examples() {
		if example.Append == "" {
			requests = append(requests, engine.Request{APIVersion: "ray.io/v1", Kind: example.Kind, Object: toJSON(t, example.Object(true))})
		}
	}
	return requests
}

// cross merges two objects, and drops or empties a few of their parts.
func cross(random *rand.Rand, a, b any) any {
	switch a := a.(type) {
	case map[string]any:
		other, _ := b.(map[string]any)
		merged := maps.Clone(a)
		maps.Copy(merged, other)
		for _, key := range slices.Sorted(maps.Keys(merged)) {
			switch own, ok := a[key]; {
			case random.IntN(40) == 0:
				delete(merged, key)
			case random.IntN(80) == 0:
				merged[key] = nil
			case ok:
				merged[key] = cross(random, own, other[key])
			}
		}
		return merged
	case []any:
		other, _ := b.([]any)
		items := slices.Clone(a)
		for i := range min(len(a), len(other)) {
			items[i] = cross(random, a[i], other[i])
		}
		return items[:len(items)-min(len(items), random.IntN(30)/29)]
	}
	if b != nil && random.IntN(2) == 0 {
		return b
	}
	return a
}

func TestPropertiesOnGeneratedObjects(t *testing.T) {
	engines := []engine.Engine{newEngine(t, ""), newEngine(t, strictPolicy, queueDocuments...), newEngine(t, "defaults: {submitterImage: 'small:1'}\nkueue: {whenNoQueue: fallback}")}
	requests, random := exampleRequests(t), rand.New(rand.NewPCG(7, 11))
	for range 1500 {
		req, other := requests[random.IntN(len(requests))], requests[random.IntN(len(requests))]
		var a, b any
		require.NoError(t, json.Unmarshal(req.Object, &a))
		require.NoError(t, json.Unmarshal(other.Object, &b))
		var err error
		req.Object, err = json.Marshal(cross(random, a, b))
		require.NoError(t, err)
		checkProperties(t, engines[random.IntN(len(engines))], req)
	}
}

// With the race detector, this shows that rules write to nothing that requests share.
func TestConcurrentRequestsGetTheSameAnswers(t *testing.T) {
	policy := strictPolicy + "overrides: [{namespaces: [ml], limits: {maxResources: {memory: 1.5Ki}}}]"
	alone, shared := newEngine(t, policy, queueDocuments...), newEngine(t, policy, queueDocuments...)
	var group sync.WaitGroup
	start := make(chan struct{})
	for _, req := range exampleRequests(t) {
		want := alone.Check(req, engine.Offline{})
		group.Go(func() {
			<-start
			assert.Equal(t, want, shared.Check(req, engine.Offline{}))
		})
	}
	close(start)
	group.Wait()
}

var injectedNote = regexp.MustCompile(` \(raygate injected the queue label [^)]*\)`)

func checkProperties(t *testing.T, e engine.Engine, req engine.Request) {
	t.Helper()
	input := string(req.Object)
	after := mutated(t, e, req) // Every patch applies.
	require.Empty(t, e.Mutate(after), "mutating twice changes nothing more: %s", input)
	require.Equal(t, withoutMutable(t, req.Object), withoutMutable(t, after.Object), "only the named fields change")

	offline, webhook := e.Check(req, engine.Offline{}), e.Validate(after)
	require.Equal(t, summary(offline.Findings), summary(webhook.Findings), "both front ends agree: %s", input)
	for i, f := range offline.Findings {
		require.NotEqual(t, validate.InternalError, f.Rule, "%s: %s", f.Message, input)
		require.False(t, strings.ContainsFunc(f.Message+f.Fix+string(f.Field), unicode.IsControl), "%q", f.Message)
		require.Equal(t, f.Field, webhook.Findings[i].Field)
		// Without managedFields, the webhook takes a label that equals the default for its own.
		require.Equal(t, injectedNote.ReplaceAllString(f.Message, ""), injectedNote.ReplaceAllString(webhook.Findings[i].Message, ""))
	}
	require.False(t, e.Validate(update(after, after)).Denied(), "an unchanged object passes: %s", input)
}

// withoutMutable removes the fields that mutations may touch.
func withoutMutable(t *testing.T, object []byte) map[string]any {
	var fields map[string]any
	require.NoError(t, json.Unmarshal(object, &fields))
	metadata, _ := fields["metadata"].(map[string]any)
	labels, _ := metadata["labels"].(map[string]any)
	if delete(labels, "kueue.x-k8s.io/queue-name"); len(labels) == 0 {
		delete(metadata, "labels")
	}
	if len(metadata) == 0 {
		delete(fields, "metadata")
	}
	spec, _ := fields["spec"].(map[string]any)
	for _, key := range []string{"suspend", "shutdownAfterJobFinishes", "submitterPodTemplate"} {
		delete(spec, key)
	}
	return fields
}

// FuzzStartParams also covers the entrypoint and the embedded YAML, which share the shell reader.
func FuzzStartParams(f *testing.F) {
	for _, seed := range [][2]string{
		{"resources", `'{"a": 1}'`}, {"resources", `{"a": 1.0}`}, {"system-config", `"{\"a\":1}"`}, {"num-cpus", "$(nproc)"},
		{"worker-port-list", "1,,99999"}, {"min-worker-port", "8000"}, {"object-store-memory", "1e99"}, {"a b", "c && `d` #"},
		{"x", "pip: [a]\nenv_vars: {A: $B}"}, {"x", "applications: [{deployments: [{num_replicas: nan}]}]"},
	} {
		f.Add(seed[0], seed[1])
	}
	e := newEngine(f, "")
	templates := []engine.Request{
		object(f, "RayJob", "cluster.enableInTreeAutoscaling: true, job.entrypoint: VALUE, job.runtimeEnvYAML: VALUE, job.jobId: VALUE",
			"job.entrypointResources: VALUE, head.rayStartParams.KEY: VALUE, worker.rayStartParams.KEY: VALUE"),
		object(f, "RayService", "spec.serveConfigV2: VALUE, workerRay.args: [VALUE], worker.resources.KEY: VALUE"),
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		keyJSON, _ := json.Marshal(key)
		valueJSON, _ := json.Marshal(value)
		for _, req := range templates {
			req.Object = []byte(strings.NewReplacer(`"KEY"`, string(keyJSON), `"VALUE"`, string(valueJSON)).Replace(string(req.Object)))
			checkProperties(t, e, req)
		}
	})
}

func TestRepairsSatisfyTheirRule(t *testing.T) {
	e := newEngine(t, "")
	for changes, want := range map[string]string{
		`worker.rayStartParams.resources: '{"a":1.0,"b": 2}'`: `'{"a": 1, "b": 2}'`,
		`worker.rayStartParams.resources: '"{"a": 1}"'`:       `'{"a": 1}'`,
		`worker.rayStartParams.memory: 2Gi`:                   "2147483648",
		`cluster.rayVersion: '2.9.0'`:                         "2.54.0",
		`job.entrypoint: 'a b && c'`:                          `bash -c "a b && c"`,
		`job.entrypoint: "a \"b c\" && d 'e f'"`:              `bash -c 'a "b c" && d '\''e f'\'''`,
		`worker.rayStartParams.num-cpus: 500m`:                "",
		`job.entrypoint: 'A=1; echo $A'`:                      "",
	} {
		findings := e.Validate(object(t, "RayJob", changes)).Findings
		require.Len(t, findings, 1, changes)
		if want == "" {
			assert.Nil(t, findings[0].Edit, changes)
			continue
		}
		require.Equal(t, want, findings[0].Edit.Value)
		field, _, _ := strings.Cut(changes, ":")
		repaired, _ := json.Marshal(want)
		assert.Empty(t, e.Validate(object(t, "RayJob", field+": "+string(repaired))).Findings, changes)
	}
}
