package schema

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

const job = `
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: train}
spec:
  entrypoint: python train.py
  rayClusterSpec:
    rayVersion: 2.52.0
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          containers:
          - name: head
            image: rayproject/ray:2.52.0
            ports: [{containerPort: 6379}, {containerPort: 8265}]
            resources: {limits: {cpu: 1, memory: 2Gi}}
    workerGroupSpecs:
    - groupName: small
      template: {spec: {containers: [{name: worker, image: "rayproject/ray:2.52.0"}]}}
`

const (
	cluster   = "spec.rayClusterSpec"
	container = cluster + ".headGroupSpec.template.spec.containers[0]"
	group     = cluster + ".workerGroupSpecs[0]"
)

func parse(t testing.TB, text string) map[string]any {
	t.Helper()
	var node yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(text), &node))
	value, _, err := yamldoc.Value(&node)
	require.NoError(t, err)
	return value.(map[string]any)
}

func changed(t testing.TB, from, to string) map[string]any {
	t.Helper()
	require.Contains(t, job, from)
	return parse(t, strings.Replace(job, from, to, 1))
}

func decode(t *testing.T, stored []byte) *workload.Workload {
	t.Helper()
	w, err := workload.Decode("ray.io/v1", workload.RayJob, stored)
	require.NoError(t, err)
	return w
}

func faults(object map[string]any) []finding.Finding {
	_, findings := Builtin().Normalize(object)
	return findings
}

func TestOneFault(t *testing.T) {
	const entrypoint, name, small = "entrypoint: python train.py", "name: train", "groupName: small"
	tests := []struct {
		name, from, to string
		rule           string
		field          finding.Path
		fix            string
	}{
		{"misspelt field", "entrypoint:", "entrypiont:", check.UnknownField, "spec.entrypiont", `did you mean "entrypoint"?`},
		{"wrong case", entrypoint, "runtimeEnvYaml: x", check.UnknownField, "spec.runtimeEnvYaml", `did you mean "runtimeEnvYAML"?`},
		{"too deep", "rayVersion: 2.52.0", "entrypoint: x", check.UnknownField, cluster + ".entrypoint", `one level up, beside "rayClusterSpec"`},
		{"too deep in a list", "image: rayproject/ray:2.52.0", "volumes: []", check.UnknownField, container + ".volumes", `one level up, beside "containers"`},
		{"too shallow", entrypoint, "rayVersion: x", check.UnknownField, "spec.rayVersion", "one level down, under rayClusterSpec"},
		{"far too shallow", small, small + "\n      nodeSelector: {}", check.UnknownField, group + ".nodeSelector", "two levels down, under template.spec"},
		{"nothing like it", entrypoint, "zzzzzz: null", check.UnknownField, "spec.zzzzzz", "--crds"},
		{"unknown in metadata", name, name + ", label: {}", check.UnknownField, "metadata.label", `did you mean "labels"?`},
		{"unknown in status", "spec:", "status: {jobStatuss: x}\nspec:", check.UnknownField, "status.jobStatuss", `"jobStatus"`},
		{"missing", small, "replicas: 1", check.MissingField, group + ".groupName", "add groupName, a string"},
		{"null for required", small, "groupName: null", check.MissingField, group + ".groupName", "add groupName"},
		{"no name", name, "namespace: a", check.MissingField, "metadata.name", "generateName"},
		{"number for string", `"0"`, "0", check.WrongType, cluster + ".headGroupSpec.rayStartParams.num-cpus", "in quotes"},
		{"number for name", name, "name: 5", check.WrongType, "metadata.name", "in quotes"},
		{"fraction for quantity", "cpu: 1", "cpu: 0.5", check.WrongType, container + ".resources.limits.cpu", "in quotes"},
		{"string for integer", "6379", `"6379"`, check.WrongType, container + ".ports[0].containerPort", "remove the quotes"},
		{"string for list", "image: rayproject/ray:2.52.0", "args: sleep", check.WrongType, container + ".args", "write a list"},
		{"mapping for text", entrypoint, "runtimeEnvYAML: {pip: []}", check.WrongType, "spec.runtimeEnvYAML", "`|`"},
		{"null item", "{containerPort: 6379}", "null", check.WrongType, container + ".ports[0]", "remove it"},
		{"quantity", "2Gi", "2GB", check.InvalidValue, container + ".resources.limits.memory", "512Mi"},
		{"past int32", small, small + "\n      replicas: 2147483648", check.InvalidValue, group + ".replicas", "to 2147483647"},
		{"choice", "rayVersion: 2.52.0", "autoscalerOptions: {version: V2}", check.InvalidValue, cluster + ".autoscalerOptions.version", `"v2"`},
		{"time", name, name + ", creationTimestamp: today", check.InvalidValue, "metadata.creationTimestamp", "2006-01-02"},
		{"list key after defaults", "{containerPort: 8265}", "{containerPort: 6379, protocol: TCP}", check.DuplicateItem, container + ".ports[1]", "remove"},
		{"CEL on a string", entrypoint, "managedBy: me", check.BrokenCRDRule, "spec.managedBy", "self in"},
		{"CEL on a mapping", entrypoint, "deletionStrategy: {onSuccess: {policy: DeleteSelf}}", check.BrokenCRDRule, "spec.deletionStrategy", "has(self.onFailure)"},
		{"name", name, "name: Train", check.InvalidMetadata, "metadata.name", "lower-case"},
		{"generateName", name, "generateName: a_-", check.InvalidMetadata, "metadata.generateName", "lower-case"},
		{"label value", name, name + ", labels: {a.io/b: x y}", check.InvalidMetadata, "metadata.labels[a.io/b]", "63"},
		{"annotation key", name, name + ", annotations: {a/b/c: x}", check.InvalidMetadata, "metadata.annotations[a/b/c]", "prefix"},
		{"kind", "RayJob", "Rayjob", check.UnknownKind, "kind", `did you mean "RayJob"?`},
		{"version", "ray.io/v1", "ray.io/v2", check.UnknownKind, "apiVersion", "use ray.io/v1"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			object := changed(t, test.from, test.to)
			stored, findings := Builtin().Normalize(object)
			require.Len(t, findings, 1)
			f := findings[0]
			assert.Equal(t, test.rule, f.Rule)
			assert.Equal(t, test.field, f.Field)
			assert.Equal(t, finding.Error, f.Severity)
			assert.Contains(t, f.Fix, test.fix)
			repaired := []string{"misspelt field", "wrong case", "unknown in metadata", "unknown in status", "string for integer", "choice"}
			assert.Equal(t, test.fix == "in quotes" || slices.Contains(repaired, test.name), f.Edit != nil)
			decode(t, stored)
			assert.Equal(t, changed(t, test.from, test.to), object, "the argument is left as it is")
		})
	}
}

func TestClean(t *testing.T) {
	for name, change := range map[string][2]string{
		"as it is":        {"", ""},
		"generateName":    {"name: train", "generateName: train-"},
		"null optional":   {"rayVersion: 2.52.0", "rayVersion:"},
		"null map value":  {`"0"`, "null"},
		"other protocol":  {"{containerPort: 8265}", "{containerPort: 6379, protocol: UDP}"},
		"transition rule": {"entrypoint: python train.py", "managedBy: ray.io/kuberay-operator"},
		"huge quantity":   {"2Gi", `"1e999999999"`},
		"another group":   {"ray.io/v1", "apps/v1"},
		"dump": {"metadata: {name: train}", `
metadata:
  name: train
  uid: 1b2c
  resourceVersion: "42"
  generation: 2
  creationTimestamp: "2025-01-02T03:04:05Z"
  finalizers: [ray.io/rayjob-finalizer]
  managedFields:
  - {manager: kubectl, operation: Update, time: "2025-01-02T03:04:05Z", fieldsType: FieldsV1, fieldsV1: {"f:spec": {".": {}}}}
status: {jobStatus: RUNNING, failed: not validated, rayClusterStatus: {desiredCPU: "0", head: {}}}`},
	} {
		t.Run(name, func(t *testing.T) { assert.Empty(t, faults(changed(t, change[0], change[1]))) })
	}
}

func TestDefaults(t *testing.T) {
	object := changed(t, "groupName: small", "groupName: small\n      numOfHosts: null")
	stored, findings := Builtin().Normalize(object)
	require.Empty(t, findings)
	object = parse(t, string(stored))
	spec := object["spec"].(map[string]any)
	worker := spec["rayClusterSpec"].(map[string]any)["workerGroupSpecs"].([]any)[0].(map[string]any)
	assert.Equal(t, "K8sJobMode", spec["submissionMode"])
	assert.Equal(t, int64(1), worker["numOfHosts"])
	assert.Equal(t, int64(2147483647), worker["maxReplicas"])
}

func TestListIndexesStay(t *testing.T) {
	object := changed(t, "{containerPort: 6379}", "6379")
	stored, findings := Builtin().Normalize(object)
	require.Len(t, findings, 1)
	assert.EqualValues(t, 8265, decode(t, stored).Cluster.Head().Ray().Ports[1].ContainerPort)
}

func TestValuesStayOutOfTypeErrors(t *testing.T) {
	findings := faults(changed(t, "image: rayproject/ray:2.52.0", "env: [{name: PIN, value: 987654}]"))
	require.Len(t, findings, 1)
	assert.NotContains(t, fmt.Sprint(findings[0]), "987654")
}

func TestOrderIsStable(t *testing.T) {
	var fields strings.Builder
	for i := range 2 * maxHints {
		fmt.Fprintf(&fields, "entrypoint%d: x\n  ", i)
	}
	run := func() []finding.Finding {
		return faults(changed(t, "entrypoint:", fields.String()+"entrypoint:"))
	}
	first := run()
	require.Len(t, first, 2*maxHints)
	assert.Equal(t, first, run())
}

func BenchmarkBuiltin(b *testing.B) {
	for b.Loop() {
		read(Releases[len(Releases)-1])
	}
}

func BenchmarkNormalize(b *testing.B) {
	object := parse(b, job)
	for b.Loop() {
		Builtin().Normalize(object)
	}
}
