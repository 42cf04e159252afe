package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/tools"
)

// withTools gives raygate a PATH that has only these programs.
func (r *repo) withTools(names ...string) *repo {
	var dirs []string
	for _, name := range names {
		path, err := tools.Path(name)
		require.NoError(r.t, err)
		dirs = append(dirs, filepath.Dir(path))
	}
	r.env = []string{"PATH=" + strings.Join(dirs, string(os.PathListSeparator))}
	return r
}

const chartFile = "apiVersion: v2\nname: jobs\nversion: 1.0.0\n"

var (
	chartValues = "name: train\nimage:\n  repository: rayproject/ray\n  tag: 2.54.0\ngroups:\n  cpu: {replicas: 2}\nresources:\n  limits: {cpu: 2, memory: 8Gi}\n"
	jobTemplate = edit(clean,
		"name: train", `name: {{ required "give a name" .Values.name }}`,
		"    - groupName: cpu\n      replicas: 2\n", "    {{- range $name, $group := .Values.groups }}\n    - groupName: {{ $name }}\n      replicas: {{ $group.replicas }}\n",
		`"rayproject/ray:2.54.0"`, `"{{ $.Values.image.repository }}:{{ $.Values.image.tag }}"`,
		`              limits: {cpu: "2", memory: 8Gi}`+"\n", "              {{- toYaml $.Values.resources | nindent 14 }}\n    {{- end }}\n")
)

func TestRenderPointsAtTheTemplateOrItsValues(t *testing.T) {
	r := newRepo(t, files{
		"chart/Chart.yaml":         chartFile,
		"chart/values.yaml":        edit(chartValues, "2.54.0", "2.53.0", "replicas: 2", "replicas: 6", "8Gi", "8GB"),
		"chart/templates/job.yaml": withSpec(jobTemplate, "  {{- if true }}\n  suspnd: true\n  {{- end }}\n  runtimeEnvYAML: |\n    env_vars:\n      SIZE: 64\n"),
		"chart/templates/off.yaml": "{{- if .Values.second }}\n" + clean + "{{- end }}\n",
		"other/Chart.yaml":         chartFile, "other/templates/broken.yaml": "{{ nonsense",
	}).withTools("helm")
	assert.Equal(t, []string{
		"chart/templates/job.yaml:7:3 schema-unknown-field", "chart/templates/job.yaml:11:7 runtimeenv-env-var-type",
		"chart/values.yaml:4:8 version-worker-mismatch", "chart/values.yaml:6:19 replicas-clamped", "chart/values.yaml:8:28 schema-invalid-value",
	}, r.findings(1, "--render", "."))
	assert.Equal(t, []string{"chart/templates/off.yaml:2"}, r.unchecked(1, "--render", "."))
	before := r.read("chart/templates/job.yaml")
	assert.NotContains(t, r.run(1, "validate", "--render", "--fix", ".").stderr, "repaired")
	assert.Equal(t, before, r.read("chart/templates/job.yaml"))
}

func TestRenderTakesChartsAndValuesFromThePolicy(t *testing.T) {
	r := newRepo(t, files{
		".git/HEAD": "", "source/Chart.yaml": chartFile, "source/values.yaml": chartValues, "source/templates/job.yaml": jobTemplate,
		".raygate.yaml": policyHeader + "validate:\n  exclude: [source]\n  charts:\n" +
			"  - {path: jobs-1.0.0.tgz, values: [envs/dev.yaml]}\n  - {path: jobs-1.0.0.tgz, values: [envs/dev.yaml, 'envs/a,b.yaml'], namespace: prod}\n",
		"envs/dev.yaml": "groups:\n  cpu: {replicas: 1}\n", "envs/a,b.yaml": "image:\n  tag: 2.53.0\n",
	}).withTools("helm")
	r.tool("helm", "package", "source")
	assert.Equal(t, []string{"envs/a,b.yaml:2:8 version-worker-mismatch"}, r.findings(1, "--render", "."))
	assert.Equal(t, 2, r.in("envs").report(1, "--render", ".").Summary["objects"])
	assert.Equal(t, []string{"envs/dev.yaml:0", "envs/a,b.yaml:0"}, r.unchecked(0, "."))
	require.NoError(t, os.Remove(r.path("envs/dev.yaml")))
	assert.Contains(t, r.run(2, "validate", "--render", ".").stderr, "names envs/dev.yaml: no such file")
}

func TestWhatFailsToRenderIsAFinding(t *testing.T) {
	r := newRepo(t, files{
		"a/Chart.yaml": chartFile, "a/values.yaml": edit(chartValues, "name: train\n", ""), "a/templates/job.yaml": jobTemplate,
		"b/Chart.yaml":         chartFile + "dependencies: [{name: ray-cluster, version: 1.0.0}]\n",
		"c/kustomization.yaml": "resources:\n- job.yaml\n- gone.yaml\n", "c/job.yaml": clean,
		"d/kustomization.yaml": "resources: [job.yaml\n", "d/job.yaml": clean,
	}).withTools("helm", "kustomize")
	assert.Equal(t, []string{"a/templates/job.yaml:4:3 input-syntax", "b/Chart.yaml:1:1 input-syntax", "c/kustomization.yaml:3:3 input-syntax", "d/kustomization.yaml:1:1 input-syntax"},
		r.findings(1, "--render", "."))
	found := r.report(1, "--render", ".").Findings
	assert.Contains(t, found[0].Message, "give a name")
	assert.Contains(t, found[1].Fix, "helm dependency build")
	assert.Contains(t, r.withTools().run(2, "validate", "--render", "a").stderr, "--render needs helm")
}

func TestRenderJudgesABaseThroughItsOverlays(t *testing.T) {
	const overlay = "resources: [../../base]\n"
	r := newRepo(t, files{
		// The base is not whole by itself, and has a fault that two of the overlays keep.
		"base/job.yaml":           edit(warned, "  entrypoint: python train.py\n", "  entrypoint: ''\n"),
		"base/kustomization.yaml": "resources: [job.yaml]\n",
		"shared/command.yaml":     "apiVersion: ray.io/v1\nkind: RayJob\nmetadata: {name: train}\nspec:\n  entrypoint: python a.py\n",
		"envs/a/kustomization.yaml": overlay + "namePrefix: a-\npatches:\n- path: ../../shared/command.yaml\n- target: {kind: RayJob}\n  patch: |\n" +
			"    - op: replace\n      path: /spec/rayClusterSpec/workerGroupSpecs/0/template/spec/containers/0/image\n      value: rayproject/ray:2.53.0\n",
		"envs/b/kustomization.yaml": overlay + "images: [{name: rayproject/ray, newTag: latest}]\npatches: [{path: command.yaml}]\n",
		"envs/b/command.yaml":       "apiVersion: ray.io/v1\nkind: RayJob\nmetadata: {name: train}\nspec:\n  entrypoint: python a.py && python b.py\n",
		".raygate.yaml":             policyHeader + "images: {forbidFloatingTags: true}\n",
	})
	want := []string{
		"base/job.yaml" + warnedAt, "envs/a/kustomization.yaml:9:14 version-worker-mismatch",
		"envs/b/command.yaml:5:15 entrypoint-shell-operator", "envs/b/kustomization.yaml:2:41 image-floating-tag", "envs/b/kustomization.yaml:2:41 image-floating-tag",
	}
	assert.Equal(t, want, r.withTools("kustomize").findings(1, "--render", "."))
	assert.Empty(t, r.unchecked(1, "--render", "."))
	assert.Equal(t, want, r.withTools("kubectl").findings(1, "--render", "."))
}

func TestAnOverlayGoesByItsOwnQueues(t *testing.T) {
	quota := func(cpus string) string {
		return localQueue + "---\napiVersion: kueue.x-k8s.io/v1beta2\nkind: ClusterQueue\nmetadata: {name: shared}\nspec:\n  namespaceSelector: {}\n  resourceGroups:\n" +
			"  - coveredResources: [cpu, memory]\n    flavors: [{name: any, resources: [{name: cpu, nominalQuota: " + cpus + "}, {name: memory, nominalQuota: 1Ti}]}]\n"
	}
	const overlay = "resources: [../base, queues.yaml]\n"
	r := newRepo(t, files{
		"base/job.yaml": clean, "base/kustomization.yaml": "resources: [job.yaml]\n",
		"large/kustomization.yaml": overlay, "large/queues.yaml": quota("100"), "small/kustomization.yaml": overlay, "small/queues.yaml": quota("1"),
	}).withTools("kustomize")
	found := decode[jsonReport](t, r.exec(0, "/bin/sh", "-c", `"$0" validate --render --format json . || true`, binary).stdout).Findings
	require.Len(t, found, 1)
	assert.Equal(t, "small", found[0].Template)
}

func TestRenderUsesNoNetworkAndNoPlugin(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(server.Close)
	r := newRepo(t, files{
		"chart/Chart.yaml": chartFile, "chart/values.yaml": chartValues, "chart/templates/job.yaml": jobTemplate,
		"chart/values.schema.json":  `{"$ref": "` + server.URL + `/schema.json"}`,
		"remote/kustomization.yaml": "resources: [job.yaml, " + server.URL + "/more.yaml]\n", "remote/job.yaml": clean,
		"plugin/kustomization.yaml": "resources: [job.yaml]\ntransformers: [run.yaml]\n", "plugin/job.yaml": clean,
		"plugin/run.yaml": "apiVersion: example.com/v1\nkind: Run\nmetadata:\n  name: a\n  annotations: {config.kubernetes.io/function: 'exec: {path: ./run}'}\n",
		"plugin/run":      "#!/bin/sh\n: > ran\n",
	}).withTools("helm", "kustomize")
	require.NoError(t, os.Chmod(r.path("plugin/run"), 0o700))
	assert.Equal(t, []string{"plugin/kustomization.yaml:0", "remote/kustomization.yaml:0"}, r.unchecked(0, "--render", "."))
	assert.Equal(t, 3, r.report(0, "--render", ".").Summary["objects"])
	assert.Zero(t, requests.Load())
	assert.NoFileExists(t, r.path("plugin/ran"))
}
