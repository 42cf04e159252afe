package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
)

const (
	oldWorker  = "workerRay.image: 'rayproject/ray:2.53.0'"
	tooMany    = "worker.replicas: 9"
	soundGroup = "{groupName: first, template: {spec: {containers: [{name: ray, image: 'rayproject/ray:2.54.0'}]}}}"
	staleGroup = "{groupName: workers, template: {spec: {containers: [{name: ray, image: 'rayproject/ray:2.53.0'}]}}}"
)

func TestOnlyNewErrorsDenyAnUpdate(t *testing.T) {
	const limit, registry = "limits: {maxWorkers: 1, maxActiveDeadlineSeconds: 60}", "images: {allowedRegistries: [example.com]}"
	for name, tc := range map[string]struct {
		kind, policy, old, updated string
		denied                     bool
	}{
		"a new error":                     {kind: "RayCluster", updated: oldWorker, denied: true},
		"scaling":                         {kind: "RayCluster", old: oldWorker, updated: oldWorker + ", worker.replicas: 3"},
		"a second error":                  {kind: "RayCluster", old: oldWorker, updated: oldWorker + ", worker.minReplicas: 9", denied: true},
		"a group inserted above":          {kind: "RayCluster", old: oldWorker, updated: "cluster.workerGroupSpecs: [" + soundGroup + "," + staleGroup + "]"},
		"the same error in another group": {kind: "RayCluster", old: oldWorker, updated: oldWorker + ", worker.groupName: other", denied: true},
		"scaling up a faulty group":       {kind: "RayCluster", old: "workerRay.name: Ray, worker.replicas: 0, worker.minReplicas: 0", updated: "workerRay.name: Ray"},
		"further past a limit":            {kind: "RayCluster", policy: limit, old: "worker.replicas: 3", updated: "worker.replicas: 4", denied: true},
		"back towards a limit":            {kind: "RayCluster", policy: limit, old: "worker.replicas: 3", updated: "worker.replicas: 2"},
		"a deadline where there was none": {kind: "RayJob", policy: limit, updated: "job.activeDeadlineSeconds: 600"},
		"a deadline removed":              {kind: "RayJob", policy: limit, old: "job.activeDeadlineSeconds: 600", denied: true},
		"another forbidden image":         {kind: "RayCluster", policy: registry, updated: "workerRay.image: 'other/app:1'", denied: true},
		"the queue label removed":         {kind: "RayJob", policy: "kueue: {whenNoQueue: deny}", old: labelled, denied: true},
		"false erased by the operator":    {kind: "RayJob", old: "job.ttlSecondsAfterFinished: 1, job.shutdownAfterJobFinishes: false", updated: "job.ttlSecondsAfterFinished: 1," + noShutdown},
		"a TTL added without shutdown":    {kind: "RayJob", old: noShutdown, updated: "job.ttlSecondsAfterFinished: 1," + noShutdown, denied: true},
		"an error that another one hid":   {kind: "RayService", old: "worker.minReplicas: 9, spec.upgradeStrategy.type: x", updated: "spec.upgradeStrategy.type: x"},
		"an unreadable old object":        {kind: "RayCluster", old: "workerRay.resources.limits.cpu: '1e999'", updated: "workerRay.resources.limits.cpu: '1e999'"},
		"a line added above an embedded error": {
			kind: "RayJob", old: `job.runtimeEnvYAML: "pip: [1]"`, updated: `job.runtimeEnvYAML: "# note\npip: [a, 1]"`,
		},
		"Kueue writes the submitter": {
			kind: "RayJob", policy: registry + "\nlimits: {maxResources: {cpu: 1}}", old: labelled + ", job.suspend: true",
			updated: labelled + ", job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: s, image: 'rayproject/ray:2.54.0', resources: {limits: {cpu: 1}}}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := newEngine(t, tc.policy).Validate(update(object(t, tc.kind, tc.old), object(t, tc.kind, tc.updated)))
			assert.Equal(t, tc.denied, verdict.Denied(), verdict.Findings)
		})
	}
}

func TestApplyingTheSameManifestAgainPasses(t *testing.T) {
	e := newEngine(t, "kueue: {queues: {ml: batch}}")
	manifest := object(t, "RayJob", noShutdown, bareTemplate, "job.ttlSecondsAfterFinished: 60")
	verdict := e.Validate(update(mutated(t, e, manifest), manifest))
	assert.Equal(t, "warning job-ttl-without-shutdown, warning submitter-no-image, warning submitter-no-restart-policy", summary(verdict.Findings))
}

func TestOnlyTheOperatorsChildrenPassUnjudged(t *testing.T) {
	e := newEngine(t, "kueue: {whenNoQueue: deny}")
	for _, tc := range []struct {
		kind, owner, user string
		denied            bool
	}{
		{"RayCluster", "RayJob", operator, false},
		{"RayCluster", "RayService", operator, false},
		{"RayJob", "RayCronJob", operator, false},
		{"RayCluster", "RayJob", "mallory", true},
		{"RayCluster", "RayJob", "", true},
		{"RayJob", "RayCronJob", "mallory", true},
		{"RayCluster", "Pipeline", operator, true},
	} {
		req := object(t, tc.kind, ownedBy(tc.owner))
		req.User = tc.user
		assert.Equal(t, tc.denied, e.Validate(req).Denied(), tc)
	}
}

func TestModes(t *testing.T) {
	for mode, want := range map[string]string{"enforce": "error", "warn": "warning", "audit": "warning"} {
		verdict := newEngine(t, "overrides: [{namespaces: [ml], mode: "+mode+"}]").Validate(object(t, "RayCluster", oldWorker))
		assert.Equal(t, mode == "enforce", verdict.Denied())
		assert.Equal(t, "error version-worker-mismatch", summary(verdict.Findings))
		assert.Equal(t, want+" version-worker-mismatch", summary(verdict.InMode()))
	}
}

func TestIgnoreAnnotation(t *testing.T) {
	req := object(t, "RayCluster", oldWorker, tooMany, "metadata.annotations: {raygate.io/ignore: 'replicas-clamped, version-worker-mismatch'}")
	findings := newEngine(t, "").Validate(req).Findings
	require.Equal(t, "error version-worker-mismatch", summary(findings))
	assert.Contains(t, findings[0].Fix, "allowIgnore")
	assert.Empty(t, newEngine(t, "allowIgnore: [version-worker-mismatch]").Validate(req).Findings)
	assert.Equal(t, "error replicas-clamped", summary(newEngine(t, "rules: {replicas-clamped: error, version-worker-mismatch: warning}").Validate(req).Findings))
}

func TestFailedLookUpIsAWarning(t *testing.T) {
	e := newEngine(t, "")
	e.Store.Forget(inventory.LocalQueue, errors.New("forbidden"))
	assert.Equal(t, "error version-worker-mismatch, warning internal-error", summary(e.Validate(object(t, "RayJob", oldWorker)).Findings))
	assert.Equal(t, "warning internal-error", summary(e.Validate(object(t, "RayJob", labelled)).Findings))
}

func TestOwnLabelIsNotCalledInjected(t *testing.T) {
	e := newEngine(t, "kueue: {queues: {ml: mine}}")
	const written = `metadata.managedFields: [{fieldsV1: {"f:metadata": {"f:labels": {"f:kueue.x-k8s.io/queue-name": {}}}}}]`
	assert.Contains(t, e.Validate(object(t, "RayCluster", labelled, "worker.groupName: head")).Findings[0].Message, "injected")
	assert.NotContains(t, e.Validate(object(t, "RayCluster", labelled, "worker.groupName: head", written)).Findings[0].Message, "injected")
}

func TestWhatCannotBeRead(t *testing.T) {
	e := newEngine(t, "")
	for _, tc := range []struct {
		req  engine.Request
		want string
	}{
		{engine.Request{APIVersion: "ray.io/v2", Kind: "RayJob", Object: []byte("{}")}, ""},
		{engine.Request{APIVersion: "ray.io/v1", Kind: "RayTrain", Object: []byte("{}")}, ""},
		{object(t, "RayCluster", "spec.later: {field: 1}"), ""},
		{object(t, "RayCluster", "worker.replicas: two"), "error input-unreadable"},
		{object(t, "RayCluster", "workerRay.resources.limits.cpu: '1e-999999999'"), "error input-limit"},
		{object(t, "RayJob", `job.runtimeEnvYAML: "a: &a [*a]"`), "error input-limit"},
		{object(t, "RayJob", "worker.rayStartParams.resources: '"+strings.Repeat("[", 50_000)+"'"), "error input-limit"},
		{engine.Request{APIVersion: "ray.io/v1", Kind: "RayCluster", Object: []byte(`{"x":{"limits":{` + fill(1<<20, ",", `"#":1`) + `}}}`)}, "error input-limit"},
		{object(t, "RayJob", "job.entrypoint: "+strings.Repeat("a", 128<<10)), "error entrypoint-syntax"},
		{engine.Request{APIVersion: "ray.io/v1", Kind: "RayCluster", Object: []byte(`{"spec":{"workerGroupSpecs":[` + strings.Repeat("{},", 50_000) + `{}]}}`)}, "error input-limit"},
	} {
		assert.Equal(t, tc.want, summary(e.Validate(tc.req).Findings))
		assert.Empty(t, e.Mutate(tc.req))
	}
}

func TestRayCronJobOfEarlierReleases(t *testing.T) {
	req := engine.Request{APIVersion: "ray.io/v1", Kind: "RayCronJob", Object: toJSON(t, `
metadata: {name: nightly}
spec: {schedule: "@daily", jobTemplate: {entrypoint: a, clusterSelector: {ray.io/cluster: c}, suspend: true, metadata: {name: $x}}}`)}
	var fields []string
	for _, f := range newEngine(t, "").Validate(req).Findings {
		fields = append(fields, string(f.Field))
	}
	assert.Equal(t, []string{"spec.jobTemplate.suspend", "spec.jobTemplate.metadata.name"}, fields)
}

func TestEmbeddedFindingsHaveTheirLineAndNoSecret(t *testing.T) {
	findings := newEngine(t, "").Validate(object(t, "RayJob", `job.runtimeEnvYAML: "env_vars:\n  PIN: 4711\n  PASSWORD: pa$sw0rd"`)).Findings
	require.Len(t, findings, 2)
	for i, f := range findings {
		assert.Equal(t, i+2, f.Line)
		assert.NotRegexp(t, "4711|sw0rd", f.Message+f.Fix)
	}
}

func TestCheckTellsWhenAJobNeedsTheMutations(t *testing.T) {
	const ttl = "job.ttlSecondsAfterFinished: 60"
	for name, tc := range map[string]struct {
		policy string
		edits  []string
		needs  bool
	}{
		"a TTL without the shutdown": {"", []string{noShutdown, ttl}, true},
		"a TTL with the shutdown":    {"", []string{ttl}, false},
		"neither":                    {"", []string{noShutdown}, false},
		"nothing is denied":          {"mode: warn", []string{noShutdown, ttl}, false},
	} {
		t.Run(name, func(t *testing.T) {
			e, req := newEngine(t, tc.policy), object(t, "RayJob", tc.edits...)
			assert.Equal(t, tc.needs, e.Check(req, engine.Offline{}).NeedsMutations)
			assert.Equal(t, tc.needs, e.Check(req, engine.Offline{NoMutate: true}).Denied())
		})
	}
}

func TestAuditModeChangesNothingButJudgesAsIfItDid(t *testing.T) {
	e := newEngine(t, "mode: audit\nkueue: {queues: {ml: batch}, whenNoQueue: deny}")
	req := object(t, "RayJob", noShutdown, bareTemplate, "job.ttlSecondsAfterFinished: 60, cluster.enableInTreeAutoscaling: true")
	assert.Empty(t, e.Mutate(req))
	assert.Equal(t, "error kueue-autoscaling-not-elastic", summary(e.Validate(req).Findings))
	assert.Equal(t, e.Validate(req), e.Check(req, engine.Offline{}))
}
