package cli_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var (
	faulty = "# Keep me é.\n" + edit(clean,
		"  entrypoint: python train.py\n", `  entrypoint:   python a.py && python b.py   # two steps
  runtimeEnvYAML: |
    env_vars:
      SIZE: 064  # as written
      DEBUG: yes
      NAME: 'x'
  submitterPodTemplate:
    spec:
      # The only one.
      containers: [{name: submitter}]
`, `"2.54.0"`, "2.50", "rayStartParams: {}", `rayStartParams: {num-cpus: 0, resources: "{\"ssd\": 1}"}`) + "---\nkind:    Other"
	repaired = edit(faulty,
		"python a.py && python b.py", `bash -c "python a.py && python b.py"`, "064", `"064"`, "yes", `"yes"`,
		"      # The only", "      restartPolicy: Never\n      # The only", "2.50", "2.54.0", "num-cpus: 0", `num-cpus: "0"`,
		`"{\"ssd\": 1}"`, `"'{\"ssd\": 1}'"`)
)

func TestFixChangesJustThoseBytes(t *testing.T) {
	t.Parallel()
	for name, save := range map[string]func(string) string{
		"plain":    func(text string) string { return text },
		"CRLF":     crlf,
		"BOM":      func(text string) string { return "\ufeff" + text },
		"UTF-16LE": func(text string) string { return utf16(crlf(text), unicode.LittleEndian) },
		"UTF-16BE": func(text string) string { return utf16(text, unicode.BigEndian) },
		"twice":    func(text string) string { return text + "\n---\n" + text },
		"List":     func(text string) string { return "kind: List\nitems:\n" + asItem(strings.Split(text, "---")[0]) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, files{"job.yaml": save(faulty)})
			assert.Contains(t, r.run(1, "validate", ".").stdout, "--fix can repair")
			assert.Contains(t, r.run(0, "validate", "--fix", "--fail-on", "warning", ".").stderr, "repaired spec.entrypoint [entrypoint-shell-operator]")
			assert.Equal(t, save(repaired), r.read("job.yaml"))
			assert.Empty(t, r.run(0, "validate", "--fix", ".").stderr)
			assert.Equal(t, save(repaired), r.read("job.yaml"))
		})
	}
}

func TestFixKeepsJSON(t *testing.T) {
	text := asJSON(withSpec(edit(clean, `"2.54.0"`, "2.53.0"), "  runtimeEnvYAML: 'env_vars: {A: 1}'\n"))
	r := newRepo(t, files{"job.json": text})
	r.run(0, "validate", "--fix", ".")
	assert.Equal(t, edit(text, "2.53.0", "2.54.0", "A: 1", `A: \"1\"`), r.read("job.json"))
}

func TestDiffOnlyShows(t *testing.T) {
	r := newRepo(t, files{"jobs/job.yaml": crlf(faulty), "jobs/clean.yaml": clean})
	diff := r.run(1, "validate", "--diff", ".").stdout
	assert.Equal(t, diff, r.run(1, "validate", "--fix", "--diff", ".").stdout)
	assert.Equal(t, crlf(faulty), r.read("jobs/job.yaml"))
	r.piping(diff).exec(0, "git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	assert.Equal(t, crlf(repaired), r.read("jobs/job.yaml"))
	assert.Empty(t, r.run(0, "validate", "--diff", ".").stdout)
	assert.Contains(t, r.piping(faulty).run(1, "validate", "--diff", "-").stdout, "+      restartPolicy: Never\n")
}

func TestFixReplacesTheFileInOneStep(t *testing.T) {
	r := newRepo(t, files{"job.yaml": faulty})
	require.NoError(t, os.Chmod(r.path("job.yaml"), 0o751))
	require.NoError(t, os.Symlink("job.yaml", r.path("link.yaml")))
	// An open file keeps the old content only if it was replaced rather than written over.
	old, err := os.Open(r.path("job.yaml"))
	require.NoError(t, err)
	defer old.Close()
	r.run(0, "validate", "--fix", "link.yaml")
	assert.Equal(t, repaired, r.read("job.yaml"))
	content, err := io.ReadAll(old)
	require.NoError(t, err)
	assert.Equal(t, faulty, string(content))
	entries, err := os.ReadDir(r.dir)
	require.NoError(t, err)
	require.Len(t, entries, 2)
	info, err := entries[0].Info()
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o751), info.Mode())
	assert.Equal(t, os.ModeSymlink, entries[1].Type())
}

func TestFixDeclines(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, policy, reason string }{
		"alias": {
			text:   edit(clean, "name: train", "name: train\n  labels: {ray: &v 2.53.0}", `"2.54.0"`, "*v"),
			reason: "anchor or alias",
		},
		"anchor": {
			text:   edit(clean, "rayStartParams: {}", "rayStartParams: &p {num-cpus: 1}", "      replicas", "      rayStartParams: {<<: *p}\n      replicas"),
			reason: "anchor or alias",
		},
		"embedded alias": {text: withSpec(clean, "  runtimeEnvYAML: |\n    env_vars: {A: &n 1, B: *n}\n"), reason: "anchor or alias"},
		"new error": {
			text:   edit(clean, `"2.54.0"`, "2.53.0"),
			policy: "custom:\n- {id: pinned, severity: error, message: stay, expression: 'object.spec.rayClusterSpec.rayVersion == \"2.53.0\"'}\n",
			reason: "would bring another error",
		},
		"fault under a misspelt key": {text: withSpec(clean, "  runtimeEnvYaml: '['\n"), reason: "would bring another error"},
		"Latin-1":                    {text: "# caf\xe9\n" + edit(clean, `"2.54.0"`, "2.53.0"), reason: "not valid UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, files{"job.yaml": c.text, ".raygate.yaml": policyHeader + c.policy})
			res := r.run(1, "validate", "--fix", "--fail-on=warning", "job.yaml")
			assert.Regexp(t, `^job.yaml:\d+: did not repair .*`+c.reason, res.stderr)
			assert.NotContains(t, res.stdout, "repair")
			assert.Equal(t, c.text, r.read("job.yaml"))
		})
	}
}

func TestFixKeepsTheSafeRepairsBesideAnUnsafeOne(t *testing.T) {
	policy := "custom:\n- {id: plain, severity: error, message: no shell, expression: '!object.spec.entrypoint.startsWith(\"bash\")'}\n"
	r := newRepo(t, files{"job.yaml": faulty, ".raygate.yaml": policyHeader + policy})
	r.run(1, "validate", "--fix", "--fail-on", "warning", "job.yaml")
	assert.Equal(t, edit(repaired, `bash -c "python a.py && python b.py"`, "python a.py && python b.py"), r.read("job.yaml"))
}

func TestFixContinuesLinesInTheirBlock(t *testing.T) {
	entrypoint := func(style, end string) string {
		return edit(clean, "python train.py", style+" # long\n    python train.py"+end+"\n      --nodes 4"+end+"\n      --lr 1e-4")
	}
	r := newRepo(t, files{"literal.yaml": entrypoint("|", ""), "folded.yaml": crlf(entrypoint(">-", ""))})
	r.run(0, "validate", "--fix", "--fail-on=warning", ".")
	assert.Equal(t, entrypoint("|", ` \`), r.read("literal.yaml"))
	assert.Equal(t, crlf(entrypoint(">-", ` \`)), r.read("folded.yaml"))
}

func TestFixMendsVersionsNumbersAndSpelling(t *testing.T) {
	want := edit(withSpec(clean, "  shutdownAfterJobFinishes: true\n  entrypointNumCpus: 0.5\n"), "rayStartParams: {}", `rayStartParams: {num-cpus: "1"}`)
	r := newRepo(t, files{"job.yaml": edit(want, "ray.io/v1", "ray.io/v1alpha1", "true", `"true"`, "0.5", `'0.5'`,
		"workerGroupSpecs", "workerGroupSpec", "replicas: 2", `replcias: "2"`, `rayStartParams: {num-cpus: "1"}`, "rayStartParam: {num-cpus: 1}")})
	assert.Contains(t, r.run(1, "validate", ".").stdout, "--fix can repair")
	r.run(0, "validate", "--fix", "--fail-on=warning", ".")
	assert.Equal(t, want, r.read("job.yaml"))
}

func TestFixKeepsTheVersionThatPatchesName(t *testing.T) {
	current := edit(clean, "      replicas", "      rayStartParams: {}\n      replicas")
	old := edit(current, "ray.io/v1", "ray.io/v1alpha1")
	r := newRepo(t, files{"base/jobs/a.yaml": old, "base/jobs/b.yaml": old, "base/kustomization.yaml": "resources: [jobs/a.yaml]\n"})
	assert.Contains(t, r.run(0, "validate", "--fix", "base/jobs").stderr, "a.yaml:1: did not repair apiVersion: a kustomization lists the file")
	assert.Equal(t, []string{old, current}, []string{r.read("base/jobs/a.yaml"), r.read("base/jobs/b.yaml")})
}
