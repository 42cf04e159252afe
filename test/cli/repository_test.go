package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// unchecked validates, and returns what was passed over as "file:line".
func (r *repo) unchecked(status int, args ...string) []string {
	r.t.Helper()
	type listed struct {
		Unchecked []struct {
			File, Reason string
			Line         int
		}
	}
	var gaps []string
	for _, gap := range decode[listed](r.t, r.run(status, append([]string{"validate", "--format", "json"}, args...)...).stdout).Unchecked {
		assert.NotEmpty(r.t, gap.Reason)
		gaps = append(gaps, fmt.Sprintf("%s:%d", gap.File, gap.Line))
	}
	return gaps
}

func indented(text, margin string) string {
	return margin + strings.ReplaceAll(strings.Trim(text, "\n"), "\n", "\n"+margin) + "\n"
}

// workflow puts a manifest 8 lines down and 8 columns in.
func workflow(manifest string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: WorkflowTemplate\nmetadata: {name: nightly, namespace: ml}\nspec:\n  templates:\n" +
		"  - resource:\n      action: create\n      manifest: |\n" + indented(manifest, "        ")
}

// appWrapper puts a manifest 6 lines down and 6 columns in.
func appWrapper(manifest string) string {
	return "apiVersion: workload.codeflare.dev/v1beta2\nkind: AppWrapper\nmetadata: {name: wrapped, labels: {kueue.x-k8s.io/queue-name: default}}\n" +
		"spec:\n  components:\n  - template:\n" + indented(manifest, "      ")
}

func TestEmbeddedObjects(t *testing.T) {
	const at = " version-worker-mismatch"
	r := newRepo(t, files{
		"workflow.yaml": crlf(workflow(edit(denied, "name: train", "name: {{workflow.name}}", "replicas: 2", "replicas: {{inputs.parameters.n}}"))),
		"quoted.yaml":   edit(workflow("x"), "|\n        x", fmt.Sprintf("%q", denied)),
		"delete.yaml":   edit(workflow("apiVersion: ray.io/v1\nkind: RayJob\n"), "create", "delete"),
		"broken.yaml":   workflow(edit(clean, "      replicas", "     replicas")),
		"wrapper.yaml":  appWrapper(denied),
		"page.md": "---\ntitle: Jobs\n---\n```yaml\nother: [\n```\n\n> 1. Apply this:\n>\n" + indented("~~~yaml title=\"job\"\n"+denied+"~~~", ">    ") +
			"\n```yaml\nkind: RayJob\nspec:\n  ...\n```\n```sh\nkubectl apply -f - <<EOF\n" + clean + "EOF\n```\n",
	})
	assert.Equal(t, []string{"broken.yaml:28:14 input-syntax", "quoted.yaml:8:17" + at, "workflow.yaml:34:28" + at, "wrapper.yaml:32:26" + at}, r.findings(1, "."))
	assert.Empty(t, r.unchecked(1, "."))
	assert.Equal(t, "ml", r.report(1, "workflow.yaml").Findings[0].Namespace)
	assert.Equal(t, []string{"page.md:36:25" + at}, r.findings(1, "page.md"))
	assert.Equal(t, []string{"page.md:42", "page.md:48"}, r.unchecked(1, "page.md"))
}

func TestAComponentIsQueuedThroughItsAppWrapper(t *testing.T) {
	r := newRepo(t, files{".raygate.yaml": policyHeader + "kueue: {whenNoQueue: deny}\n", "wrapper.yaml": appWrapper(clean), "job.yaml": clean})
	assert.Empty(t, r.findings(0, "--fail-on-unchecked", "wrapper.yaml"))
	r.run(1, "validate", "job.yaml")
}

func TestWhatIsPassedOverIsNamed(t *testing.T) {
	r := newRepo(t, files{
		"job.yaml":       clean,
		"flux.yaml":      "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  chart: {spec: {chart: ray-cluster}}\n",
		"argocd.yaml":    "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  source: {chart: ray-cluster}\n",
		"values.yaml":    "head: {enableInTreeAutoscaling: true}\nworker: {replicas: 2}\nimage: {repository: rayproject/ray}\n",
		"configmap.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  job: |\n" + indented(clean, "    "),
		"main.tf":        "resource \"kubernetes_manifest\" \"a\" {\n  manifest = {\n    kind = \"RayCluster\"\n  }\n}\n",
		"install.sh":     "set -e\nhelm install a \\\n  kuberay/ray-cluster\n",
		"stray.yaml":     edit(denied, `{cpu: "1"`, `{{cpu: "1"`),
		"submit.sh":      "kubectl apply -f job.yaml\nkubectl get rayjob\n",
		"pod.yaml":       "apiVersion: v1\nkind: Pod\nmetadata: {name: a, ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster, name: a}]}\n",
	})
	assert.Equal(t, []string{"argocd.yaml:5", "configmap.yaml:4", "flux.yaml:5", "install.sh:2", "main.tf:3", "stray.yaml:17", "values.yaml:1"}, r.unchecked(0, "."))
	out := r.run(1, "validate", "--fail-on-unchecked", ".").stdout
	assert.Contains(t, out, "stray.yaml:17: unchecked: a {{ is never closed")
	assert.Contains(t, out, "1 Ray object in 9 files: 0 errors, 0 warnings; 7 unchecked")
	r.run(0, "validate", "--fail-on-unchecked", "job.yaml", "pod.yaml")
	r.run(1, "validate", "--fail-on-unchecked", "-")
}

func TestARayKindInAnotherGroup(t *testing.T) {
	r := newRepo(t, files{"job.yaml": edit(clean, "ray.io/v1", "kuberay.io/v1"), "legacy.yaml": deployments["other/legacy.yaml"]})
	assert.Equal(t, []string{"job.yaml:1:13 schema-unknown-kind"}, r.findings(1, "."))
}

func TestTheSummarySaysWhatPassesOnlyWithTheWebhook(t *testing.T) {
	r := newRepo(t, files{"queued.yaml": edit(clean, "name: train", "name: train\n  labels: {kueue.x-k8s.io/queue-name: a}"), "plain.yaml": clean})
	assert.Contains(t, r.run(0, "validate", ".").stdout, "1 object passes only with the webhook's mutations")
	r.write(".raygate.yaml", policyHeader+"validate: {noMutate: true}\n")
	assert.NotContains(t, r.run(1, "validate", ".").stdout, "passes only")
	r.run(0, "validate", "--no-mutate=false", ".")
}

func TestExclusions(t *testing.T) {
	r := newRepo(t, files{
		".git/HEAD": "", ".gitignore": "build/\n*.gen.yaml\n", ".raygate.yaml": policyHeader + "validate: {exclude: [/jobs/old]}\n",
		"jobs/.gitignore": "!kept.gen.yaml\n", "jobs/a.yaml": denied, "jobs/a.gen.yaml": denied, "jobs/kept.gen.yaml": denied,
		"jobs/old/a.yaml": denied, "build/a.yaml": denied,
	})
	assert.Equal(t, []string{"jobs/a.yaml" + deniedAt, "jobs/kept.gen.yaml" + deniedAt}, r.findings(1, "."))
	assert.Equal(t, []string{"a.yaml" + deniedAt}, r.in("jobs").findings(1, "--exclude", "kept.*", "."))
	assert.Empty(t, r.findings(0, "--exclude", "jobs/**", ".", "jobs/a.yaml"))
	assert.Len(t, r.findings(1, "build", "jobs/old/a.yaml", "jobs/a.gen.yaml"), 3)
	assert.Empty(t, r.findings(0, "--skip-unrelated", "jobs/old/a.yaml"))
	assert.Contains(t, r.run(2, "validate", "--exclude", "[", ".").stderr, "not a pattern")
}

// in returns the repo with another working directory.
func (r *repo) in(dir string) *repo {
	moved := *r
	moved.dir = r.path(dir)
	return &moved
}

func TestThePolicyIsFoundUpToTheRepositorysRoot(t *testing.T) {
	const warnOnly = policyHeader + "mode: warn\n"
	r := newRepo(t, files{
		".raygate.yaml": warnOnly, "with/.git": "", "with/.raygate.yaml": warnOnly, "with/a/b/job.yaml": denied, "without/.git": "", "without/a/job.yaml": denied,
	})
	r.in("with/a/b").run(0, "validate", "job.yaml")
	r.in("without/a").run(1, "validate", "job.yaml")
	r.write("with/a/.raygate.yaml", "mode: nonsense\n")
	assert.Contains(t, r.in("with/a/b").run(2, "validate", ".").stderr, "../.raygate.yaml")
}

func TestAPatchThatASiblingFolderLists(t *testing.T) {
	const patch = "apiVersion: ray.io/v1\nkind: RayJob\nmetadata: {name: train}\nspec:\n  rayClusterSpec: {rayVersion: 2.5}\n"
	r := newRepo(t, files{
		".git/HEAD": "", "patches/listed.yaml": patch, "patches/other.yaml": patch,
		"overlays/prod/kustomization.yaml": "resources: [../../base]\npatches: [{path: ../../patches/listed.yaml}]\n",
	})
	assert.Equal(t, []string{"patches/listed.yaml:1"}, r.unchecked(0, "--skip-unrelated", "--fix", "patches/listed.yaml"))
	assert.Equal(t, patch, r.read("patches/listed.yaml"))
	assert.Equal(t, []string{"listed.yaml:1"}, r.in("patches").unchecked(1, "."))
}

func TestStdinFilename(t *testing.T) {
	r := newRepo(t, nil)
	assert.Equal(t, []string{"jobs/a.yaml" + deniedAt}, r.piping(denied).findings(1, "--stdin-filename", "jobs/a.yaml", "-"))
	assert.Equal(t, []string{"a.j2" + deniedAt}, r.piping(templated("{{ %s }}")).findings(1, "--skip-unrelated", "--stdin-filename", "a.j2", "-"))
	assert.Empty(t, r.piping(denied).findings(0, "--exclude", "jobs", "--stdin-filename", "jobs/a.yaml", "-"))
	assert.Contains(t, r.run(2, "validate", "--stdin-filename", "a.yaml", ".").stderr, "needs -")
}

func TestSecretsAreNeverShown(t *testing.T) {
	const secret = "73196482"
	env := "            env: [{name: HF_TOKEN, value: " + secret + "}]\n"
	r := newRepo(t, files{
		"env.yaml":      clean + env,
		"block.yaml":    clean + "            env:\n            - name: DB_PASSWORD\n              value: " + secret + "\n",
		"params.yaml":   edit(clean, "rayStartParams: {}", "rayStartParams: {redis-password: '"+secret+" x'}"),
		"runtime.yaml":  withSpec(clean, "  runtimeEnvYAML: |\n    env_vars:\n      WANDB_API_KEY: "+secret+"\n"),
		"command.yaml":  edit(clean, "train.py", "train.py --token "+secret+" && python b.py"),
		"broken.yaml":   withSpec(clean, "  password: "+secret+": x\n"),
		"minified.json": asJSON(clean + env),
		"workflow.yaml": workflow(clean + env),
	})
	report := r.report(1, ".")
	seen := map[string]bool{}
	for _, f := range report.Findings {
		seen[f.File] = true
	}
	require.Len(t, seen, 8)
	for _, format := range []string{"text", "json", "sarif", "junit", "github"} {
		assert.NotContains(t, r.run(1, "validate", "--format", format, ".").stdout, secret, format)
	}
	assert.Contains(t, r.run(1, "validate", "env.yaml").stdout, "value: ***}]\n    |"+strings.Repeat(" ", 43)+"^~~\n")
}

func TestNoOutputHoldsControlsOrDirectionMarks(t *testing.T) {
	const odd = "a\x1b[2J\u202e\u0085\U000e0041\nb"
	r := newRepo(t, files{odd + ".yaml": denied, odd + ".tf": `kind = "RayJob"`})
	for _, format := range []string{"text", "json", "sarif", "junit", "github"} {
		res := r.run(1, "validate", "--format", format, ".")
		assert.False(t, strings.ContainsAny(res.stdout+res.stderr, "\x1b\u202e\u0085\U000e0041"), format)
	}
	assert.Equal(t, odd+".yaml", r.report(1, ".").Findings[0].File)
	assert.Equal(t, `raygate: a\x1b[2J\u202e\u0085\U000e0041\nb: no such file or directory`+"\n", r.run(2, "validate", odd).stderr)
}

func TestARepeatedKeyFailsOnlyIfAValueIsLost(t *testing.T) {
	params := func(text string) string { return edit(clean, "rayStartParams: {}", "rayStartParams: {"+text+"}") }
	r := newRepo(t, files{
		"equal.yaml": params(`num-cpus: "1", num-cpus: '1'`), "third.yaml": params(`num-cpus: "1", num-cpus: "2", num-cpus: "1"`),
		"ignore.txt": policyHeader + "rules: {schema-duplicate-field: ignore}\n",
	})
	assert.Equal(t, []string{"equal.yaml:10:39 input-repeated-key"}, r.findings(0, "equal.yaml"))
	assert.Equal(t, []string{"third.yaml:10:39 schema-duplicate-field"}, r.findings(1, "third.yaml"))
	assert.Empty(t, r.findings(0, "--policy", "ignore.txt", "."))
}
