package schema

import (
	"fmt"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/validate"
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

func decode(t *testing.T, object map[string]any) *workload.Workload {
	t.Helper()
	data, err := json.Marshal(object)
	require.NoError(t, err)
	w, err := workload.Decode("ray.io/v1", workload.RayJob, data)
	require.NoError(t, err)
	return w
}

func TestOneFault(t *testing.T) {
	const entrypoint, name, small = "entrypoint: python train.py", "name: train", "groupName: small"
	tests := []struct {
		name, from, to string
		rule           string
		field          finding.Path
		fix            string
	}{
		{"misspelt field", "entrypoint:", "entrypiont:", validate.UnknownField, "spec.entrypiont", `did you mean "entrypoint"?`},
		{"wrong case", entrypoint, "runtimeEnvYaml: x", validate.UnknownField, "spec.runtimeEnvYaml", `did you mean "runtimeEnvYAML"?`},
		{"too deep", "rayVersion: 2.52.0", "entrypoint: x", validate.UnknownField, cluster + ".entrypoint", `one level up, beside "rayClusterSpec"`},
		{"too deep in a list", "image: rayproject/ray:2.52.0", "volumes: []", validate.UnknownField, container + ".volumes", `one level up, beside "containers"`},
		{"too shallow", entrypoint, "rayVersion: x", validate.UnknownField, "spec.rayVersion", "one level down, under rayClusterSpec"},
		{"far too shallow", small, small + "\n      nodeSelector: {}", validate.UnknownField, group + ".nodeSelector", "two levels down, under template.spec"},
		{"nothing like it", entrypoint, "zzzzzz: null", validate.UnknownField, "spec.zzzzzz", "--crds"},
		{"unknown in metadata", name, name + ", label: {}", validate.UnknownField, "metadata.label", `did you mean "labels"?`},
		{"unknown in status", "spec:", "status: {jobStatuss: x}\nspec:", validate.UnknownField, "status.jobStatuss", `"jobStatus"`},
		{"missing", small, "replicas: 1", validate.MissingField, group + ".groupName", "add groupName, a string"},
		{"null for required", small, "groupName: null", validate.MissingField, group + ".groupName", "add groupName"},
		{"no name", name, "namespace: a", validate.MissingField, "metadata.name", "generateName"},
		{"number for string", `"0"`, "0", validate.WrongType, cluster + ".headGroupSpec.rayStartParams.num-cpus", "in quotes"},
		{"number for name", name, "name: 5", validate.WrongType, "metadata.name", "in quotes"},
		{"fraction for quantity", "cpu: 1", "cpu: 0.5", validate.WrongType, container + ".resources.limits.cpu", "in quotes"},
		{"string for integer", "6379", `"6379"`, validate.WrongType, container + ".ports[0].containerPort", "remove the quotes"},
		{"string for list", "image: rayproject/ray:2.52.0", "args: sleep", validate.WrongType, container + ".args", "write a list"},
		{"mapping for text", entrypoint, "runtimeEnvYAML: {pip: []}", validate.WrongType, "spec.runtimeEnvYAML", "`|`"},
		{"null item", "{containerPort: 6379}", "null", validate.WrongType, container + ".ports[0]", "remove it"},
		{"quantity", "2Gi", "2GB", validate.InvalidValue, container + ".resources.limits.memory", "512Mi"},
		{"past int32", small, small + "\n      replicas: 2147483648", validate.InvalidValue, group + ".replicas", "to 2147483647"},
		{"choice", "rayVersion: 2.52.0", "autoscalerOptions: {version: V2}", validate.InvalidValue, cluster + ".autoscalerOptions.version", `"v2"`},
		{"time", name, name + ", creationTimestamp: today", validate.InvalidValue, "metadata.creationTimestamp", "2006-01-02"},
		{"list key after defaults", "{containerPort: 8265}", "{containerPort: 6379, protocol: TCP}", validate.DuplicateItem, container + ".ports[1]", "remove"},
		{"CEL on a string", entrypoint, "managedBy: me", validate.BrokenCRDRule, "spec.managedBy", "self in"},
		{"CEL on a mapping", entrypoint, "deletionStrategy: {onSuccess: {policy: DeleteSelf}}", validate.BrokenCRDRule, "spec.deletionStrategy", "has(self.onFailure)"},
		{"name", name, "name: Train", validate.InvalidMetadata, "metadata.name", "lower-case"},
		{"generateName", name, "generateName: a_-", validate.InvalidMetadata, "metadata.generateName", "lower-case"},
		{"label value", name, name + ", labels: {a.io/b: x y}", validate.InvalidMetadata, "metadata.labels[a.io/b]", "63"},
		{"annotation key", name, name + ", annotations: {a/b/c: x}", validate.InvalidMetadata, "metadata.annotations[a/b/c]", "prefix"},
		{"kind", "RayJob", "Rayjob", validate.UnknownKind, "kind", `did you mean "RayJob"?`},
		{"version", "ray.io/v1", "ray.io/v2", validate.UnknownKind, "apiVersion", "use ray.io/v1"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			object := changed(t, test.from, test.to)
			findings := Builtin().Check(object)
			require.Len(t, findings, 1)
			f := findings[0]
			assert.Equal(t, test.rule, f.Rule)
			assert.Equal(t, test.field, f.Field)
			assert.Equal(t, finding.Error, f.Severity)
			assert.Contains(t, f.Fix, test.fix)
			assert.Equal(t, test.fix == "in quotes", f.Edit != nil)
			decode(t, object)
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
		t.Run(name, func(t *testing.T) { assert.Empty(t, Builtin().Check(changed(t, change[0], change[1]))) })
	}
}

func TestDefaults(t *testing.T) {
	object := changed(t, "groupName: small", "groupName: small\n      numOfHosts: null")
	require.Empty(t, Builtin().Check(object))
	spec := object["spec"].(map[string]any)
	worker := spec["rayClusterSpec"].(map[string]any)["workerGroupSpecs"].([]any)[0].(map[string]any)
	assert.Equal(t, "K8sJobMode", spec["submissionMode"])
	assert.Equal(t, int64(1), worker["numOfHosts"])
	assert.Equal(t, int64(2147483647), worker["maxReplicas"])
}

func TestListIndexesStay(t *testing.T) {
	object := changed(t, "{containerPort: 6379}", "6379")
	require.Len(t, Builtin().Check(object), 1)
	assert.EqualValues(t, 8265, decode(t, object).Cluster.Head().Ray().Ports[1].ContainerPort)
}

func TestValuesStayOutOfTypeErrors(t *testing.T) {
	findings := Builtin().Check(changed(t, "image: rayproject/ray:2.52.0", "env: [{name: PIN, value: 987654}]"))
	require.Len(t, findings, 1)
	assert.NotContains(t, fmt.Sprint(findings[0]), "987654")
}

func TestOrderIsStable(t *testing.T) {
	var fields strings.Builder
	for i := range 2 * maxHints {
		fmt.Fprintf(&fields, "entrypoint%d: x\n  ", i)
	}
	check := func() []finding.Finding {
		return Builtin().Check(changed(t, "entrypoint:", fields.String()+"entrypoint:"))
	}
	first := check()
	require.Len(t, first, 2*maxHints)
	assert.Equal(t, first, check())
}

func BenchmarkBuiltin(b *testing.B) {
	for b.Loop() {
		mustDecode(builtin)
	}
}

func BenchmarkCheck(b *testing.B) {
	object := parse(b, job)
	for b.Loop() {
		Builtin().Check(object)
	}
}
