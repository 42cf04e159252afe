package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextShowsTheLineTheRuleAndTheFix(t *testing.T) {
	r := newRepo(t, files{"job.yaml": denied})
	f := r.report(1, "job.yaml").Findings[0]
	assert.Equal(t, `job.yaml:26:20: error: `+f.Message+` [version-worker-mismatch]
 26 |             image: "rayproject/ray:2.53.0"
    |                    ^~~~~~~~~~~~~~~~~~~~~~~
    in: RayJob default/train, spec.rayClusterSpec.workerGroupSpecs[0].template.spec.containers[0].image
    fix: `+f.Fix+`

`+judgedForNewest+`1 Ray object in 1 file: 1 error, 0 warnings
`, r.run(1, "validate", "job.yaml").stdout)
	assert.Contains(t, r.run(1, "validate", "--color", "always", "job.yaml").stdout, "\x1b[1;31merror:")
}

func TestExitStatus(t *testing.T) {
	r := newRepo(t, files{"clean.yaml": clean, "warned.yaml": warned, "denied.yaml": denied})
	r.run(0, "validate", "clean.yaml", "warned.yaml")
	r.run(0, "validate", "--fail-on", "warning", "clean.yaml")
	r.run(1, "validate", "--fail-on", "warning", "warned.yaml")
	r.run(1, "validate", "clean.yaml", "denied.yaml")
	for args, message := range map[string]string{
		"validate":                                         "name a file or a folder",
		"validate clean.yaml gone.yaml":                    "gone.yaml: no such file",
		"validate --format xml .":                          "use one of text, json, sarif, junit, github",
		"validate --fail-on never .":                       "use one of error, warning",
		"validate --queue Team_A .":                        "not a queue name",
		"validate --policy gone.yaml .":                    "cannot read the policy",
		"validate --crds clean.yaml .":                     "--crds",
		"validate --baseline gone.json .":                  "cannot read the baseline",
		"validate --baseline clean.yaml .":                 "is not a baseline",
		"validate --baseline a --write-baseline b .":       "either",
		"validate --write-baseline clean.yaml denied.yaml": "exists and is not a baseline",
		"validate --fix -":                                 "cannot write to standard input",
		"validate --diff --format json .":                  "does not go with --format",
		"mutate --format text .":                           "use one of yaml, json",
		"valdate .":                                        "validate",
	} {
		res := r.run(2, strings.Fields(args)...)
		assert.Contains(t, res.stderr, message, args)
		assert.Empty(t, res.stdout, args)
	}
	assert.Equal(t, clean, r.read("clean.yaml"))
}

func TestPositions(t *testing.T) {
	r := newRepo(t, files{
		"a-missing.yaml":   edit(clean, "  entrypoint: python train.py\n", ""),
		"b-unknown.yaml":   withSpec(clean, "  sispend: true\n"),
		"c-duplicate.yaml": withSpec(clean, "  entrypoint: python first.py\n"),
		"d-literal.yaml":   withSpec(clean, "  runtimeEnvYAML: |\n    env_vars:\n      SIZE: 64\n"),
		"e-quoted.yaml":    withSpec(clean, `  runtimeEnvYAML: "env_vars:\n  SIZE: 64\n"`+"\n"),
		"f-key.yaml":       withSpec(clean, "  runtimeEnvYAML: |\n    env_var: {}\n"),
	})
	found := r.findings(1, ".")
	require.Len(t, found, 6)
	assert.Regexp(t, `^a-missing.yaml:5:1 `, found[0])
	assert.Equal(t, []string{
		"b-unknown.yaml:6:3 schema-unknown-field", "c-duplicate.yaml:7:3 schema-duplicate-field",
		"d-literal.yaml:8:13 runtimeenv-env-var-type", "e-quoted.yaml:6:19 runtimeenv-env-var-type", "f-key.yaml:7:5 runtimeenv-ignored-key",
	}, found[1:])
	findings := r.report(1, ".").Findings
	assert.Contains(t, findings[2].Message, "already set on line 6")
	assert.NotContains(t, findings[3].Message, "embedded")
	assert.Contains(t, findings[4].Message, "line 2 of the embedded YAML")
}

func TestOrderIsStable(t *testing.T) {
	content := files{"z.yaml": strings.Repeat(warned+"---\n", 300)}
	var want []string
	for i := range 300 {
		name := fmt.Sprintf("jobs/%03d.yaml", i)
		content[name], want = denied, append(want, name+deniedAt)
	}
	for i := range 300 {
		want = append(want, fmt.Sprintf("z.yaml:%d:17 replicas-clamped", 20+29*i))
	}
	r := newRepo(t, content)
	r.env = []string{"GOMAXPROCS=8"}
	assert.Equal(t, want, r.findings(1, ".", "./z.yaml", "jobs"))
}

func TestQueuesCountWhereverTheyAre(t *testing.T) {
	keeps := withSpec(clean, "  shutdownAfterJobFinishes: false\n")
	r := newRepo(t, files{"job.yaml": keeps, "queue.yaml": localQueue, "both.yaml": keeps + "---\n" + localQueue})
	r.run(0, "validate", "job.yaml")
	want := r.findings(1, "--queue", "default", "job.yaml")
	require.Len(t, want, 1)
	assert.Equal(t, want, r.findings(1, "job.yaml", "queue.yaml"))
	assert.Equal(t, want, r.findings(1, "queue.yaml", "job.yaml"))
	assert.Equal(t, want, r.piping(localQueue).findings(1, "job.yaml", "-"))
	assert.Len(t, r.findings(1, "both.yaml"), 1)
	r.run(0, "validate", "--no-mutate", "both.yaml")
}

func TestUnreadableQueueIsReported(t *testing.T) {
	r := newRepo(t, files{"job.yaml": clean, "queue.yaml": edit(localQueue, "shared", "[shared]")})
	assert.Equal(t, []string{"queue.yaml:4:8 input-unreadable"}, r.findings(0, "."))
}

func TestDefaultPolicy(t *testing.T) {
	r := newRepo(t, files{
		"job.yaml": denied, ".raygate.yaml": policyHeader + "mode: warn\n", "strict.yaml": policyHeader,
		"bad.yaml": policyHeader + "mood: warn\nrules: {no-such-rule: error}\n",
	})
	assert.Equal(t, "warning", r.report(0, "job.yaml").Findings[0].Severity)
	r.run(1, "validate", "--policy", "strict.yaml", "job.yaml")
	assert.Regexp(t, `^raygate: bad.yaml: line 3: .*mood.*\nbad.yaml: line 4: .*no-such-rule`, r.run(2, "validate", "--policy", "bad.yaml", "job.yaml").stderr)
}

func TestIgnoreAnnotation(t *testing.T) {
	both := edit(denied, "replicas: 2", "replicas: 6", "name: train", "name: train\n  annotations: {raygate.io/ignore: 'replicas-clamped, version-worker-mismatch'}")
	r := newRepo(t, files{"job.yaml": both, "allow.yaml": policyHeader + "allowIgnore: [version-worker-mismatch]\n"})
	assert.Equal(t, []string{"job.yaml:27:20 version-worker-mismatch"}, r.findings(1, "job.yaml"))
	assert.Empty(t, r.findings(0, "--policy", "allow.yaml", "job.yaml"))
}

func TestBaseline(t *testing.T) {
	r := newRepo(t, files{"jobs/a.yaml": denied, "jobs/b.yaml": warned})
	assert.Contains(t, r.run(0, "validate", "--write-baseline", "baseline.json", ".").stderr, "Recorded 2 findings")
	first := r.read("baseline.json")

	_, group, _ := strings.Cut(clean, "workerGroupSpecs:\n")
	moved := "# A new comment.\n" + edit(denied, "    - groupName", edit(group, "cpu", "first")+"    - groupName")
	r.write("jobs/a.yaml", moved)
	report := r.report(0, "--fail-on", "warning", "--baseline", "baseline.json", r.path("jobs"))
	assert.Empty(t, report.Findings)
	assert.Equal(t, 2, report.Summary["baselined"])
	inner := *r
	inner.dir = r.path("jobs")
	assert.Empty(t, inner.findings(0, "--baseline", "../baseline.json", "."))
	r.run(0, "validate", "--write-baseline", "baseline.json", "jobs")
	assert.Equal(t, first, r.read("baseline.json"))

	r.write("jobs/b.yaml", warned+"---\n"+warned)
	r.write("jobs/c.yaml", denied)
	assert.Equal(t, []string{"jobs/b.yaml:49:17 replicas-clamped", "jobs/c.yaml" + deniedAt}, r.findings(1, "--baseline", "baseline.json", "."))
}

func TestVersionAndCompletion(t *testing.T) {
	r := newRepo(t, nil)
	assert.Regexp(t, `^raygate \S+ \(KubeRay v[\d.]+, Kueue v[\d.]+, go`, r.run(0, "version").stdout)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, r.run(0, "completion", shell).stdout, "__complete")
	}
	r.piping(r.run(0, "completion", "bash").stdout).exec(0, "bash", "-n")
	assert.Contains(t, r.run(0, "__complete", "validate", "--format", "").stdout, "sarif\njunit\n")
}
