package cli_test

import (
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
	// A hard link keeps the old content only if the file was replaced rather than written over.
	require.NoError(t, os.Link(r.path("job.yaml"), r.path("old")))
	r.run(0, "validate", "--fix", "link.yaml")
	assert.Equal(t, repaired, r.read("job.yaml"))
	assert.Equal(t, faulty, r.read("old"))
	entries, err := os.ReadDir(r.dir)
	require.NoError(t, err)
	require.Len(t, entries, 3)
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
		"Latin-1": {text: "# caf\xe9\n" + edit(clean, `"2.54.0"`, "2.53.0"), reason: "not valid UTF-8"},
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
