package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const teamsPolicy = `limits: {maxWorkers: 0}
rules: {replicas-clamped: error, gpus-only: warning}
allowIgnore: [gpus-only]
custom:
- {id: named, expression: "object.metadata.name != 'train'", message: pick a name, fix: rename it, severity: warning}
overrides:
- namespaces: [team-*]
  limits: {maxWorkers: 1, maxResources: {cpu: 100}}
  defaults: {suspend: false}
- namespaceSelector: {matchLabels: {tier: gold}}
  expires: 2999-01-01
  limits: {maxWorkers: 64}
  images: {allowedRegistries: [registry.example.com]}
  custom:
  - {id: named, expression: "true", message: any name will do}
- namespaces: [gpu]
  custom:
  - {id: gpus-only, expression: "'nvidia.com/gpu' in totals.resources", message: ask for a GPU, onError: deny}
- {namespaces: ["*"], expires: 2020-01-01, mode: audit}
exceptions:
- {rules: [gpus-only], objects: [{name: old}], reason: retired, expires: 2999-01-01}
- {limits: {maxWorkers: 8}, objects: [{namespace: team-b}], reason: a deadline}
- {rules: [limit-workers], objects: [{namespace: "*"}], reason: over, expires: 2021-01-01}
`

func TestPolicyCheckTakesValuesAndConfigMaps(t *testing.T) {
	wrappers := map[string]func(string) string{
		"f.yaml":               func(p string) string { return p },
		"f.yaml (Helm values)": func(p string) string { return "replicas: 3\npolicy:\n" + indented(p, "  ") },
		"f.yaml (policy.yaml)": func(p string) string { return "kind: ConfigMap\ndata:\n  policy.yaml: |\n" + indented(p, "    ") },
	}
	r := newRepo(t, nil)
	for name, wrap := range wrappers {
		r.write("f.yaml", wrap(teamsPolicy))
		want := name + ": overrides[3] expired on 2020-01-01, and no longer applies\n" +
			name + ": exceptions[2] expired on 2021-01-01, and no longer applies\n" +
			name + ": valid; mode enforce, 2 custom rules, 4 overrides, 3 exceptions\n"
		assert.Equal(t, want, r.run(0, "policy", "check", "f.yaml").stdout)
		assert.Equal(t, strings.ReplaceAll(want, "f.yaml", "<stdin>"), r.piping(crlf(wrap(teamsPolicy))).run(0, "policy", "check", "-").stdout)

		r.write("f.yaml", wrap("mode: warn\nrules: {no-such: error}\n"))
		line := map[bool]string{false: "2", true: "4"}[strings.Contains(name, "Helm")]
		assert.Contains(t, r.run(2, "policy", "check", "f.yaml").stderr, name+": line "+line+": rules")
	}
	assert.Contains(t, r.piping("kind: ConfigMap\n").run(2, "policy", "check", "-").stderr, "has no policy")
	assert.Contains(t, r.run(2, "policy", "check", "-").stderr, "empty")
	assert.Contains(t, r.run(2, "policy", "check").stderr, "--cluster")
}

func TestThePolicyInForceJudgesAsTheWholePolicyDoes(t *testing.T) {
	r := newRepo(t, files{"policy.yaml": teamsPolicy, "job.yaml": clean})
	seen := map[string]bool{}
	for _, namespace := range []string{"plain", "team-a", "team-b", "gpu"} {
		for _, tier := range []string{"gold", "none"} {
			r.write("ns.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+", labels: {tier: "+tier+"}}}")
			r.write("flat.yaml", r.run(0, "policy", "check", "policy.yaml", "-n", namespace, "--namespace-labels", "tier="+tier).stdout)
			assert.Contains(t, r.run(0, "policy", "check", "flat.yaml").stdout, " 0 overrides")
			status := map[bool]int{true: 0, false: 1}[namespace == "team-b" && tier == "none"]
			whole := r.findings(status, "--policy", "policy.yaml", "-n", namespace, "job.yaml", "ns.yaml")
			assert.Equal(t, whole, r.findings(status, "--policy", "flat.yaml", "-n", namespace, "job.yaml", "ns.yaml"), "%s, %s", namespace, tier)
			seen[strings.Join(whole, " ")] = true
		}
	}
	assert.GreaterOrEqual(t, len(seen), 4)
	assert.Contains(t, r.run(0, "policy", "check", "policy.yaml", "-n", "team-a").stdout, "# overrides[0] applies.\n# overrides[1] is left out")
}

func TestWhatIsUnknownOfflineNeverDenies(t *testing.T) {
	r := newRepo(t, files{"job.yaml": clean, ".raygate.yaml": `custom:
- {id: admins, expression: "'admins' in request.userInfo.groups", message: ask an admin, onError: deny}
- {id: gold, expression: "namespaceObject.metadata.labels.tier == 'gold'", message: use a gold namespace, onError: deny}
`})
	text := r.run(0, "validate", "job.yaml").stdout
	assert.Contains(t, text, "rule admins depends on the user")
	assert.Contains(t, text, "rule gold depends on the namespace's metadata")
	r.write("ns.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {tier: tin}}}")
	assert.Contains(t, r.run(1, "validate", ".").stdout, "use a gold namespace [gold]")
}

func TestExplainCoversThePolicy(t *testing.T) {
	r := newRepo(t, files{"policy.yaml": teamsPolicy})
	text := r.run(0, "explain", "named", "--policy", "policy.yaml").stdout
	assert.Contains(t, text, "named (warning, a custom rule of the policy)\n\npick a name\nfix: rename it\n")
	assert.Contains(t, text, "    object.metadata.name != 'train'\n")
	assert.Contains(t, text, "named (error, a custom rule of overrides[1])")
	assert.Contains(t, r.run(0, "explain", "replicas-clamped", "--policy", "policy.yaml").stdout, "The policy sets this rule to error.")
	assert.Contains(t, r.run(2, "explain", "gpu-only", "--policy", "policy.yaml").stderr, `did you mean "gpus-only"`)
	assert.Contains(t, r.run(2, "explain", "named").stderr, "--policy")

	r.write(".raygate.yaml", "mode: [")
	assert.Contains(t, r.run(0, "explain", "replicas-clamped").stdout, "replicas-clamped (warning)")
}

func TestAnOverrideOfUnknownLabelsMattersOnlyIfItChangesTheOutcome(t *testing.T) {
	r := newRepo(t, files{"job.yaml": clean})
	for _, tc := range []struct {
		everywhere, selected string
		status               int
		want                 []string
	}{
		{"64", "32", 0, nil},
		{"64", "0", 0, []string{"warning policy-undecided"}},
		{"0", "64", 0, []string{"warning policy-undecided", "warning limit-workers"}},
		{"0", "0", 1, []string{"error limit-workers"}},
	} {
		r.write(".raygate.yaml", "limits: {maxWorkers: "+tc.everywhere+"}\noverrides: [{namespaceSelector: {matchLabels: {a: b}}, limits: {maxWorkers: "+tc.selected+"}}]")
		var found []string
		for _, f := range r.report(tc.status, "job.yaml").Findings {
			found = append(found, f.Severity+" "+f.Rule)
		}
		assert.ElementsMatch(t, tc.want, found, tc)
	}
}
