package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func asJSON(text string) string {
	data, _ := yaml.YAMLToJSON([]byte(text))
	return string(data)
}

func asItem(text string) string {
	return "- " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
}

func TestFormsOfOneManifest(t *testing.T) {
	t.Parallel()
	const image = `"rayproject/ray:2.53.0"`
	live := edit(denied, "  name: train\n", `  name: train
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 2
  resourceVersion: "7"
  uid: 4c0d4a0e-8f0c-4a57-9d0e-0f6a1c3b7d11
  finalizers: [ray.io/rayjob-finalizer]
  managedFields:
  - {apiVersion: ray.io/v1, fieldsType: FieldsV1, fieldsV1: {"f:spec": {.: {}}}, manager: kubectl, operation: Update, time: 2026-01-01T00:00:00Z}
`) + "status:\n  jobStatus: RUNNING\n  rayClusterStatus: {desiredCPU: '5', head: {}}\n"
	for name, c := range map[string]struct{ text, at string }{
		"CRLF":               {crlf(denied), "26:20"},
		"BOM":                {"\ufeff" + denied, "26:20"},
		"UTF-16LE":           {utf16(crlf(denied), unicode.LittleEndian), "26:20"},
		"UTF-16BE":           {utf16(denied, unicode.BigEndian), "26:20"},
		"no last line end":   {strings.TrimSpace(denied), "26:20"},
		"empty documents":    {"---\n---\n# none\n---\nkind: ConfigMap\napiVersion: v1\n---\n" + denied + "---\n", "33:20"},
		"kubectl get":        {"apiVersion: v1\nitems:\n" + asItem(live) + "kind: List\nmetadata: {resourceVersion: ''}\n", "35:22"},
		"typed list":         {"apiVersion: ray.io/v1\nkind: RayJobList\nitems:\n" + asItem(strings.SplitN(denied, "\n", 3)[2]), "27:22"},
		"JSON":               {asJSON(denied), fmt.Sprint("1:", strings.Index(asJSON(denied), image)+1)},
		"JSON lines":         {asJSON(localQueue) + "\n" + asJSON(denied) + "\n", fmt.Sprint("2:", strings.Index(asJSON(denied), image)+1)},
		"anchors and merges": {edit(denied, "- name: head", "- &base\n            name: head", "- name: worker", "- <<: *base"), "27:20"},
		"YAML 1.1": {withSpec(denied, "  shutdownAfterJobFinishes: yes\n") +
			"          enableServiceLinks: on\n          volumes: [{name: v, configMap: {name: c, defaultMode: 0755}}]\n", "27:20"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, files{"job.yaml": c.text})
			assert.Equal(t, []string{"job.yaml:" + c.at + " version-worker-mismatch"}, r.findings(1, "."))
			assert.Equal(t, []string{"<stdin>:" + c.at + " version-worker-mismatch"}, r.piping(c.text).findings(1, "-"))
		})
	}
}

var deployments = files{
	"chart/Chart.yaml":                "apiVersion: v2\nname: jobs\nversion: 1.0.0\n",
	"chart/values.yaml":               "worker: rayproject/ray:2.53.0\n",
	"chart/templates/job.yaml":        edit(clean, `"rayproject/ray:2.54.0"`, `"{{ .Values.worker }}"`),
	"base/job.yaml":                   clean,
	"base/kustomization.yaml":         "resources: [job.yaml]\n",
	"overlay/kustomization.yaml":      "resources: [../base]\npatches:\n- path: changes/entrypoint.yaml\n",
	"overlay/changes/entrypoint.yaml": "apiVersion: ray.io/v1\nkind: RayJob\nmetadata: {name: train}\nspec: {entrypoint: python a.py && python b.py}\n",
	"jinja/job.yaml":                  edit(clean, "name: train", "name: {{ name }}"),
	"other/broken.yaml":               "a: [\n",
	"other/broken.json":               "{\"a\": // note\n",
	"other/binary.yml":                "\x00\x01\xff",
	"other/list.yaml":                 "- hosts: all\n",
	"other/twice.yaml":                "apiVersion: v1\nkind: ConfigMap\nkind: ConfigMap\nmetadata: {labels: {ray.io/group: a}}\n",
	"other/legacy.yaml":               "apiVersion: cluster.ray.io/v1\nkind: RayCluster\nspec: {maxWorkers: 1}\n",
	"other/notes.txt":                 denied,
	"node_modules/x/job.yaml":         denied,
}

func TestWalkSkipsWhatIsNoManifest(t *testing.T) {
	r := newRepo(t, deployments)
	assert.Contains(t, r.run(0, "validate", ".").stdout, "2 Ray objects in 12 files: 0 errors, 0 warnings; 3 unchecked; skipped 1 unrendered template; skipped 1 Kustomize patch")
	assert.Equal(t, map[string]int{"files": 12, "objects": 2, "errors": 0, "warnings": 0, "unchecked": 3, "skippedTemplates": 1, "skippedPatches": 1, "placeholders": 1},
		r.report(0, ".").Summary)
	assert.Contains(t, r.run(0, "validate", "overlay/changes").stdout, "skipped 1 Kustomize patch")
	assert.Contains(t, r.run(1, "validate", "jinja/job.yaml").stdout, "render the template first")
}

func TestRenderedInput(t *testing.T) {
	r := newRepo(t, deployments)
	rendered := r.piping(r.tool("helm", "template", "chart"))
	assert.Equal(t, "jobs/templates/job.yaml", rendered.report(1, "-").Findings[0].Template)
	assert.Contains(t, rendered.run(1, "validate", "-").stdout, "rendered from jobs/templates/job.yaml")
	assert.Contains(t, r.piping(r.tool("kustomize", "build", "overlay")).run(1, "validate", "--fail-on", "warning", "-").stdout, "[entrypoint-shell-operator]")
}

func TestBrokenInputSpoilsNothingElse(t *testing.T) {
	r := newRepo(t, files{
		"a.yaml": edit(clean, "      replicas", "     replicas") + "---\n" + warned,
		"b.yaml": denied, "c.yaml": "a: 1\nb: [\n", "d.yaml": edit(clean, "apiVersion: ray.io/v1\n", ""),
	})
	found := []string{"a.yaml:20:6 input-syntax", "a.yaml:49:17 replicas-clamped", "b.yaml" + deniedAt, "d.yaml:1:1 input-syntax"}
	assert.Equal(t, found, r.findings(1, "."))
	assert.Equal(t, []string{"c.yaml:2:1 input-syntax", "b.yaml" + deniedAt}, r.findings(1, "c.yaml", "b.yaml"))
}

func TestRunWithoutRayObjectsSaysSo(t *testing.T) {
	r := newRepo(t, files{"queue.yaml": localQueue})
	assert.Equal(t, "No Ray object found in 1 file\n", r.run(0, "validate", ".").stdout)
	res := r.run(0, "validate", "--format", "json", "-")
	assert.Contains(t, res.stderr, "No Ray object found")
	assert.JSONEq(t, `{"findings": [], "unchecked": [], "summary": {"files": 1, "objects": 0, "errors": 0, "warnings": 0}}`, res.stdout)
	assert.Contains(t, r.run(0, "mutate", ".").stderr, "No Ray object found")
}

func TestLimits(t *testing.T) {
	t.Parallel()
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	deep := strings.Repeat("[", 50_000) + strings.Repeat("]", 50_000)
	embedded := func(text string) string { return withSpec(clean, fmt.Sprintf("  runtimeEnvYAML: %q\n", text)) }
	for name, c := range map[string]struct{ text, message string }{
		"size":             {clean + "x: " + strings.Repeat("y", 17<<20) + "\n", "larger than 16 MiB"},
		"entries":          {clean + "x: [" + strings.Repeat("y,", 2<<20) + "]\n", "more than 1.5 million"},
		"nesting":          {clean + "x: " + deep + "\n", "deeper than 200 levels"},
		"nesting in JSON":  {`{"apiVersion": "ray.io/v1", "x": ` + deep + "}\n", "deeper than 200 levels"},
		"aliases":          {clean + bomb, "aliases expand to more than 16 MiB"},
		"embedded size":    {embedded("#" + strings.Repeat("y", 1<<20)), "larger than 1 MiB"},
		"embedded nesting": {embedded("x: " + deep[49_000:51_000]), "deeper than 200 levels"},
		"embedded aliases": {embedded(bomb), "aliases expand to more than 2 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			findings := newRepo(t, files{"job.yaml": c.text + "---\n" + warned}).report(1, ".").Findings
			require.Len(t, findings, 2)
			assert.Equal(t, "input-limit", findings[0].Rule)
			assert.Contains(t, findings[0].Message, c.message)
			assert.Equal(t, strings.Count(c.text, "\n")+21, findings[1].Line)
		})
	}
}

func TestLimitsOfEmbeddedJSON(t *testing.T) {
	deep := strings.Repeat("[", 50_000) + strings.Repeat("]", 50_000)
	r := newRepo(t, files{
		"annotation.yaml": edit(clean, "name: train", "name: train\n  annotations: {ray.io/ippr: '"+deep+"'}"),
	})
	assert.Contains(t, r.report(1, "annotation.yaml").Findings[0].Message, "exceeded max depth")
}

func TestLinksAndSpecialFiles(t *testing.T) {
	r := newRepo(t, files{"jobs/job.yaml": clean, "elsewhere/warned.txt": warned})
	for link, target := range map[string]string{
		"loop": "..", "self.yaml": "self.yaml", "gone.yaml": "none", "device.yaml": os.DevNull, "linked.yaml": "../elsewhere/warned.txt",
	} {
		require.NoError(t, os.Symlink(target, r.path("jobs/"+link)))
	}
	r.exec(0, "mkfifo", "jobs/pipe.yaml", "jobs/kustomization.yaml")
	assert.Equal(t, []string{"jobs/linked.yaml" + warnedAt}, r.findings(0, "."))
	assert.Contains(t, r.run(0, "validate", "jobs/pipe.yaml").stdout, "No Ray object found")
	assert.Contains(t, r.run(2, "validate", "jobs/device.yaml").stderr, "is not a file, a folder or a pipe")
	assert.Contains(t, r.run(2, "validate", "jobs/self.yaml").stderr, "too many levels of symbolic links")
	assert.Contains(t, r.exec(0, "bash", "-c", `"$0" validate <(sleep 0.2; cat jobs/job.yaml)`, binary).stdout, "1 Ray object")
	assert.Contains(t, r.exec(2, "bash", "-c", `yes | "$0" validate -`, binary).stderr, "larger than 256 MiB")
}
