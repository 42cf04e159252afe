package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// templated is denied with a placeholder, in the given form, for each of several values. Its lines are the same.
func templated(form string) string {
	mark := func(name string) string { return fmt.Sprintf(form, name) }
	return edit(denied, "name: train", "name: train-"+mark("RUN"), "groupName: cpu", "groupName: "+mark("GROUP"),
		"replicas: 2", "replicas: "+mark("N"), `{cpu: "2", memory: 8Gi}`, "{cpu: "+mark("CPUS")+", memory: "+mark("GB")+"Gi}")
}

func TestPlaceholdersAreUnknownValues(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"${%s}", "${%s:-1}", "{{ %s }}", "{{ .%s }}", "__%s__", "<%s>"} {
		t.Run(form, func(t *testing.T) {
			r := newRepo(t, files{"job.yaml": crlf(templated(form))})
			found := r.report(1, ".")
			require.Len(t, found.Findings, 1)
			assert.Contains(t, found.Findings[0].Message, fmt.Sprintf(`group "`+form+`" runs Ray 2.53.0`, "GROUP"))
			assert.Equal(t, fmt.Sprintf("train-"+form, "RUN"), found.Findings[0].Name)
			assert.Equal(t, 5, found.Summary["placeholders"])
			assert.Equal(t, []string{"job.yaml" + deniedAt}, r.findings(1, "--skip-unrelated", "job.yaml"))
			assert.Equal(t, []string{"job.yaml" + warnedAt, "job.yaml" + deniedAt}, r.findings(1, "--var", "N=6", "."))
			assert.Contains(t, r.run(1, "validate", "job.yaml").stdout, "looks like a placeholder")
			assert.Contains(t, r.piping(templated(form)).run(1, "validate", "-").stdout, "looks like a placeholder")
		})
	}
}

func TestNothingIsDerivedFromAPlaceholder(t *testing.T) {
	t.Parallel()
	const mount = "            volumeMounts: [{name: data, mountPath: /data}]\n"
	for name, text := range map[string]string{
		"GPUs for the entrypoint": withSpec(edit(clean, "memory: 8Gi", "memory: 8Gi, nvidia.com/gpu: $GPUS"), "  entrypointNumGpus: 8\n"),
		"a resource's name":       withSpec(edit(clean, "memory: 8Gi", "memory: 8Gi, $GPU: 1"), "  entrypointNumGpus: 1\n"),
		"the volume of a mount":   clean + mount + "          volumes: [{name: $VOLUME, emptyDir: {}}]\n",
		"a port's name":           edit(clean, "- name: head\n", "- name: head\n            ports: [{name: $PORT, containerPort: 8265}]\n"),
		"a switch":                withSpec(clean, "  shutdownAfterJobFinishes: ${STOP}\n  ttlSecondsAfterFinished: 60\n"),
		"a whole command":         edit(clean, "python train.py", "${COMMAND}"),
		"part of a command":       edit(clean, "train.py", "train.py --model <model> --out <folder>"),
		"embedded YAML":           withSpec(clean, "  runtimeEnvYAML: |\n    working_dir: ${CODE}\n"),
		"a queue":                 edit(clean, "name: train", "name: train\n  labels: {kueue.x-k8s.io/queue-name: gpu}") + "---\n" + edit(localQueue, "default", "$QUEUE"),
	} {
		t.Run(name, func(t *testing.T) {
			assert.Empty(t, newRepo(t, files{"job.yaml": text}).findings(0, "--fail-on-unchecked", "."))
		})
	}
}

func TestAShellVariableIsNoPlaceholder(t *testing.T) {
	r := newRepo(t, files{"job.yaml": edit(clean, "train.py", "train.py $DATA", "name: train", "name: '{{ name }}'")})
	assert.Equal(t, []string{"job.yaml:6:15 entrypoint-expansion"}, r.findings(0, "."))
}

func TestAPlaceholderForAWholePartIsNamed(t *testing.T) {
	r := newRepo(t, files{"job.yaml": denied + "            volumeMounts: [{name: data, mountPath: /data}]\n          volumes: {{ volumes | tojson }}\n"})
	assert.Equal(t, []string{"job.yaml" + deniedAt}, r.findings(1, "."))
	assert.Equal(t, []string{"job.yaml:30"}, r.unchecked(1, "."))
}

func TestAnUnreadableValueBringsNoFurtherError(t *testing.T) {
	autoscaled := edit(denied, "    headGroupSpec:", "    enableInTreeAutoscaling: true\n    headGroupSpec:")
	r := newRepo(t, files{
		"cpu.yaml":     edit(autoscaled, `cpu: "2"`, "cpu: 2 cores"),
		"volumes.yaml": clean + "            volumeMounts: [{name: data, mountPath: /data}]\n          volumes: {name: data, emptyDir: {}}\n",
	})
	assert.Equal(t, []string{"cpu.yaml:27:20 version-worker-mismatch", "cpu.yaml:29:29 schema-invalid-value"}, r.findings(1, "cpu.yaml"))
	assert.Equal(t, []string{"volumes.yaml:30:11 schema-wrong-type"}, r.findings(1, "volumes.yaml"))
}

func TestTemplateFiles(t *testing.T) {
	conditional := edit(denied, "      replicas: 2\n", "{% if big %}\n      replicas: 6\n{% else %}\n      replicas: 2\n{% endif %}\n")
	r := newRepo(t, files{
		"a.yaml.tpl": templated("${%s}"), "b.tftpl": templated("${var.%s}"), "c.yml.template": templated("$%s"), "d.j2": conditional,
		"e.j2": edit(denied, "      replicas: 2\n", "{% include 'size.j2' %}\n"), "nginx.conf.j2": "server {\n  listen {{ port }};\n}\n",
	})
	assert.Equal(t, []string{"a.yaml.tpl" + deniedAt, "b.tftpl" + deniedAt, "c.yml.template" + deniedAt, "d.j2:30:20 version-worker-mismatch"}, r.findings(1, "."))
	assert.Equal(t, []string{"d.j2:1", "e.j2:20"}, r.unchecked(1, "."))
	assert.Equal(t, 5, r.report(1, ".").Summary["files"])
}

func TestVariables(t *testing.T) {
	r := newRepo(t, files{
		"job.yaml": edit(clean, `"rayproject/ray:2.54.0"`, "${REPOSITORY}:${TAG}", `{cpu: "2", memory: 8Gi}`, "{cpu: ${CPUS}, memory: 8GB}"),
		"a.env":    utf16("# images\r\nexport REPOSITORY=\"rayproject/ray\"\r\nTAG=2.53.0\r\nCPUS=2000m\r\n", unicode.LittleEndian),
		"bad.env":  "PASSWORD='hunter22\n",
	})
	assert.Equal(t, []string{"job.yaml" + deniedAt, "job.yaml:28:46 schema-invalid-value"}, r.findings(1, "--env-file", "a.env", "job.yaml"))
	assert.Contains(t, r.run(1, "validate", "--env-file", "a.env", "job.yaml").stdout, "image: ${REPOSITORY}:${TAG}\n    |"+strings.Repeat(" ", 20)+"^"+strings.Repeat("~", 19)+"\n")
	assert.Len(t, r.findings(1, "--env-file", "a.env", "--var", "TAG=2.54.0", "."), 1)
	assert.NotContains(t, r.run(2, "validate", "--env-file", "bad.env", ".").stderr, "hunter22")
	assert.Contains(t, r.run(2, "validate", "--var", "TAG", ".").stderr, "NAME=VALUE")
}

func TestFixLeavesAloneWhatIsNotWrittenAsItIsJudged(t *testing.T) {
	fixable := edit(clean, "rayStartParams: {}", "rayStartParams: {num-cpus: 1}")
	untouched := files{
		"version.yaml":  edit(clean, `rayVersion: "2.54.0"`, "rayVersion: 2.${MINOR}.0"),
		"filled.yaml":   edit(clean, "rayStartParams: {}", "rayStartParams: {num-cpus: $CPUS}"),
		"jinja.yaml":    edit(fixable, "name: train", "name: {{ name }}"),
		"workflow.yaml": workflow(fixable), "wrapper.yaml": appWrapper(fixable), "page.md": "```yaml\n" + fixable + "```\n",
	}
	r := newRepo(t, untouched)
	r.write("named.yaml", edit(fixable, "name: train", "name: $NAME"))
	assert.NotContains(t, r.run(1, "validate", "--var", "CPUS=1", "workflow.yaml", "wrapper.yaml", "page.md", "filled.yaml").stdout, "--fix")
	r.run(1, "validate", "--fix", "--var", "CPUS=1", ".", "page.md")
	assert.Contains(t, r.run(0, "validate", "--fix", "--var", "MINOR=53", "version.yaml").stdout, "[version-rayversion-stale]")
	r.run(0, "validate", "--fix", "version.yaml", "filled.yaml")
	for name, text := range untouched {
		assert.Equal(t, text, r.read(name), name)
	}
	assert.Equal(t, edit(fixable, "name: train", "name: $NAME", "num-cpus: 1", `num-cpus: "1"`), r.read("named.yaml"))
}
