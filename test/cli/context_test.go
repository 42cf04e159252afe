package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADocumentShowsSomethingMissingOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	job := edit(clean, "name: train", "name: train\n  namespace: ml", "          containers:", "          serviceAccountName: trainer-v2\n          containers:")
	for metadata, missing := range map[string]bool{
		"name: trainer-v2, namespace: ml":    false,
		"name: trainer-v2":                   false,
		"name: other, namespace: ml":         false,
		"name: trainer-v1, namespace: ml":    false,
		"name: trianer-v2, namespace: ml":    true,
		"name: trainer-v2, namespace: tools": true,
	} {
		t.Run(metadata, func(t *testing.T) {
			r := newRepo(t, files{"job.yaml": job, "account.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {" + metadata + "}}"})
			assert.Equal(t, missing, len(r.findings(0, ".")) > 0)
		})
	}
}

func TestConfigMapsOfOneNameMayEachBeTheOneThatIsUsed(t *testing.T) {
	reads := func(key string) string {
		return edit(clean, "name: head", "name: head\n            env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: "+key+"}}}]")
	}
	has := func(key string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {" + key + ": 1}}\n"
	}
	r := newRepo(t, files{"a.yaml": reads("a") + has("a"), "b.yaml": reads("b") + has("b"), "c.yaml": reads("c")})
	assert.Equal(t, []string{"c.yaml:15:80 missing-config"}, r.findings(0, "."))
}

// testdata/snapshot-v1.yaml has the first format, and must always open.
func TestASavedSnapshotOpens(t *testing.T) {
	saved := readProjectFile(t, "test/cli/testdata/snapshot-v1.yaml")
	job := edit(clean, "          containers:", "          serviceAccountName: absent\n          containers:", `cpu: "2"`, `cpu: "64"`)
	r := newRepo(t, files{"job.yaml": job, "cluster.yaml": saved})
	rules := func(args ...string) (ids []string) {
		for _, f := range r.report(0, args...).Findings {
			ids = append(ids, f.Rule)
		}
		return ids
	}
	assert.ElementsMatch(t, []string{"missing-service-account", "namespace-quota", "nodes-none-fits"}, rules("-n", "ml", "job.yaml", "cluster.yaml"))
	assert.Equal(t, []string{"nodes-none-fits"}, rules("-n", "elsewhere", "."), "only one namespace was read")
	assert.Contains(t, r.judgedFor(0, "."), "KubeRay 1.8 (the snapshot cluster.yaml)")

	r.write("account.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: absent}}")
	assert.NotContains(t, rules("-n", "ml", "."), "missing-service-account", "the input's own documents are about to be applied")

	r.write("second.yaml", saved)
	assert.Contains(t, r.run(2, "validate", ".").stderr, "both snapshots")
	r.run(0, "validate", ".", "./second.yaml")
	cutOff, _, _ := strings.Cut(saved, "platform:")
	for text, fault := range map[string]string{
		edit(saved, "raygate.io/v1", "raygate.io/v2"): "upgrade raygate",
		cutOff: "cut off",
	} {
		r.write("second.yaml", text)
		assert.Contains(t, r.run(2, "validate", "job.yaml", "second.yaml").stderr, fault)
	}
}
