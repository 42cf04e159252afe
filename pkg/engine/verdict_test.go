package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/pkg/engine"
)

func TestKubeRaysValidationDoesNotRepeatAnIgnoredRule(t *testing.T) {
	for _, example := range catalog.Examples() {
		if i := slices.IndexFunc(rules.All, func(r check.Rule) bool { return r.ID == example.Rule }); i < 0 || rules.All[i].KubeRayErrors == nil {
			continue
		}
		req := engine.Request{APIVersion: "ray.io/v1", Kind: example.Kind, Object: toJSON(t, example.Object(true))}
		found := summary(newEngine(t, "rules: {"+example.Rule+": ignore}").Check(req, engine.Offline{NoMutate: true}).Findings)
		assert.NotContains(t, found, "kuberay-validation", example.Rule)
	}
}

func TestASilencedFindingHidesNoOther(t *testing.T) {
	const rolling, exception = "spec.upgradeStrategy.type: Rolling", "exceptions: [{rules: [name-too-long], objects: [{namespace: ml}], reason: r}]"
	long := "metadata.name: " + strings.Repeat("a", 48)
	for _, tc := range []struct{ policy, kind, changes, want string }{
		{"rules: {name-too-long: ignore}", "RayService", long + "," + rolling, "error kuberay-validation"},
		{"rules: {name-too-long: warning}", "RayService", long + "," + rolling, "warning name-too-long, error kuberay-validation"},
		{exception, "RayService", long + "," + rolling, "error kuberay-validation"},
		{"rules: {replicas-bounds: ignore}", "RayService", "worker.minReplicas: 9," + rolling, "error kuberay-validation"},
		{"", "RayJob", labelled + ", job.suspend: true, job.shutdownAfterJobFinishes: false", "error kueue-job-keeps-cluster"},
		{"rules: {kueue-job-keeps-cluster: ignore}", "RayJob", labelled + ", job.suspend: true, job.shutdownAfterJobFinishes: false", "error job-suspend-without-shutdown"},
	} {
		assert.Equal(t, tc.want, summary(newEngine(t, tc.policy).Validate(object(t, tc.kind, tc.changes)).Findings), tc)
	}
}

func TestThePolicyAppliesToAnObjectThatCannotBeRead(t *testing.T) {
	req := object(t, "RayCluster", "workerRay.resources.limits.cpu: '1e999'", "metadata.annotations: {raygate.io/ignore: input-limit}")
	for policy, want := range map[string]string{
		"": "error input-limit",
		"exceptions: [{rules: [input-limit], objects: [{name: train}], reason: r}]": "",
		"exceptions: [{rules: [input-limit], objects: [{name: other}], reason: r}]": "error input-limit",
		"allowIgnore: [input-limit]":                                    "",
		"overrides: [{namespaces: [ml], rules: {input-limit: ignore}}]": "",
	} {
		e := newEngine(t, policy)
		assert.Equal(t, want, summary(e.Validate(req).Findings), policy)
		assert.Equal(t, want, summary(e.Check(req, engine.Offline{}).Findings), policy)
	}
}
