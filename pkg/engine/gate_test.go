package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/pkg/engine"
)

const (
	limited    = "limits: {maxWorkers: 4, maxResources: {nvidia.com/gpu: 4}}\n"
	unreadable = "headRay.livenessProbe.tcpSocket.port: 2147483648"
	huge       = "headRay.resources.limits.cpu: '1e999'"
	deleted    = "metadata.deletionTimestamp: '2030-01-01T00:00:00Z'"
	finalizer  = "metadata.finalizers: [example.com/hold]"
	kueue      = "system:serviceaccount:kueue-system:kueue-controller-manager"
)

func workers(n int) string { return fmt.Sprintf("worker.replicas: %d, worker.maxReplicas: %[1]d", n) }

func TestUpdatesCannotGetRoundThePolicy(t *testing.T) {
	for name, tc := range map[string]struct {
		old, updated []string
		denied       bool
	}{
		"made unreadable":                  {nil, []string{unreadable}, true},
		"unreadable, and scaled up":        {[]string{unreadable}, []string{unreadable, workers(500)}, true},
		"repaired, and scaled up":          {[]string{unreadable}, []string{workers(500)}, true},
		"repaired, with a new error":       {[]string{unreadable}, []string{oldWorker}, true},
		"repaired":                         {[]string{unreadable, workers(500)}, []string{workers(500)}, false},
		"unreadable, and scaled down":      {[]string{unreadable, workers(500)}, []string{unreadable, workers(9)}, false},
		"past a limit, and changed":        {[]string{huge}, []string{huge, "workerRay.resources.limits.memory: 8Gi"}, true},
		"past a limit, and scaled down":    {[]string{huge, workers(500)}, []string{huge, workers(9)}, false},
		"past a limit, and suspended":      {[]string{huge}, []string{huge, "cluster.suspend: true"}, false},
		"being deleted, and scaled up":     {[]string{deleted, finalizer}, []string{deleted, finalizer, workers(500)}, true},
		"being deleted, and finalized":     {[]string{deleted, finalizer, huge}, []string{deleted, huge}, false},
		"gone with its last finalizer":     {[]string{deleted, finalizer}, []string{deleted, oldWorker}, false},
		"claims to be deleted":             {nil, []string{deleted, workers(500)}, true},
		"a negative amount beside a large": {nil, []string{`"workerRay.resources.limits[nvidia.com/gpu]": 8, headPod.overhead: {nvidia.com/gpu: -8}`}, true},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := newEngine(t, limited).Validate(update(object(t, "RayCluster", tc.old...), object(t, "RayCluster", tc.updated...)))
			assert.Equal(t, tc.denied, verdict.Denied(), verdict.Findings)
		})
	}
}

func TestCustomRulesFailClosed(t *testing.T) {
	rule := func(expression, more string) engine.Engine {
		return newEngine(t, fmt.Sprintf("custom: [{id: own, expression: %q, message: m%s}]", expression, more))
	}
	const failing = "object.metadata.labels.team == 'a'"
	assert.Equal(t, "warning internal-error", summary(rule(failing, "").Validate(object(t, "RayCluster")).Findings))
	assert.Equal(t, "error own", summary(rule(failing, ", onError: deny").Validate(object(t, "RayCluster")).Findings))

	padded := func(n int) engine.Request {
		return object(t, "RayCluster", "headRay.args: ["+strings.Repeat("a, ", n)+"a]")
	}
	for _, costly := range []string{
		"groups.all(g, g.template.spec.containers[0].?args.orValue([]).all(a, object == object))",
		"groups.all(g, g.template.spec.containers[0].?args.orValue([]).all(a, g.template.spec.containers[0].args.all(b, a == b)))",
	} {
		e := rule(costly, "")
		assert.Empty(t, e.Validate(padded(3)).Findings)
		assert.Equal(t, "error own", summary(e.Validate(padded(2000)).Findings))
		assert.True(t, e.Validate(update(padded(2000), padded(2001))).Denied(), "what was never checked excuses nothing")
	}
}

func TestThePolicyIsCheckedPastTheDeadline(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e, req := newEngine(t, limited), object(t, "RayCluster", oldWorker, workers(5))
	abandoned, late := req, req
	abandoned.Context, late.Deadline, req.Deadline = ctx, time.Now(), time.Now().Add(time.Hour)
	assert.Equal(t, "warning internal-error, error limit-workers", summary(e.Validate(abandoned).Findings))
	assert.Equal(t, "warning internal-error, error limit-workers", summary(e.Validate(late).Findings))
	assert.Equal(t, "error version-worker-mismatch, error limit-workers", summary(e.Validate(req).Findings))
}

func TestImagesPastTheLimitAreNotWavedThrough(t *testing.T) {
	service := func(applications int, last string) engine.Request {
		config := "applications:\n"
		for i := range applications {
			config += fmt.Sprintf("- {name: a%d, route_prefix: /%[1]d, import_path: 'a:b', runtime_env: {image_uri: 'registry.example/%s:%[1]d'}}\n", i, strings.Repeat("r", 200))
		}
		config += "- {name: last, import_path: 'a:b', runtime_env: {image_uri: '" + last + "'}}\n"
		return object(t, "RayService", fmt.Sprintf("spec.serveConfigV2: %q", config))
	}
	e := newEngine(t, "images: {allowedRegistries: [registry.example, docker.io/rayproject]}\n")
	const allowed, other = "registry.example/app:1", "other.example/app:1"
	assert.NotContains(t, summary(e.Validate(service(100, allowed)).Findings), "input-limit")
	assert.Contains(t, summary(e.Validate(service(100, other)).Findings), "error image-registry-not-allowed")
	assert.Contains(t, summary(e.Validate(service(400, other)).Findings), "error input-limit")
	assert.True(t, e.Validate(update(service(400, allowed), service(400, other))).Denied(), "what was never checked excuses nothing")
}

func TestScheduledJobs(t *testing.T) {
	job := object(t, "RayJob", ownedBy("RayCronJob"), workers(5), oldWorker)
	job.User = operator
	logged := newEngine(t, limited).Validate(job)
	assert.Equal(t, "error limit-workers", summary(logged.Findings))
	assert.False(t, logged.Denied())
	require.NotEmpty(t, logged.CronJob)

	const deny = limited + "scheduledJobs: deny\n"
	assert.True(t, newEngine(t, deny).Validate(job).Denied())
	excepted := deny + "exceptions: [{rules: [limit-workers], objects: [{kind: RayCronJob, name: " + logged.CronJob + "}], reason: r, expires: 2999-01-01}]"
	assert.Empty(t, newEngine(t, excepted).Validate(job).Findings)
}

func TestControllersAreKnownByTheirBindings(t *testing.T) {
	const account = "system:serviceaccount:default:kuberay-operator"
	child := object(t, "RayCluster", ownedBy("RayJob"), workers(5))
	child.User = account
	e := newEngine(t, limited)
	verdict := e.Validate(child)
	require.True(t, verdict.Denied())
	assert.Contains(t, fmt.Sprint(verdict.Findings), "if default/kuberay-operator is KubeRay's operator, add it to the policy's kuberay.operatorAccounts")

	bind(t, e, "kuberay-operator", "default", "kuberay-operator")
	assert.Empty(t, e.Validate(child).Findings)
	child.User = "system:serviceaccount:ml:kuberay-operator"
	assert.True(t, e.Validate(child).Denied())
}

func TestWhatKueueWritesIsNeverDenied(t *testing.T) {
	e := newEngine(t, `custom: [{id: no-tolerations, expression: "groups.all(g, !has(g.template.spec.tolerations))", message: m}]`)
	req := update(object(t, "RayJob", labelled, "job.suspend: true"), object(t, "RayJob", labelled, "workerPod.tolerations: [{key: spot, operator: Exists}]"))
	for user, denied := range map[string]bool{kueue: false, "alice": true} {
		req.User = user
		assert.Equal(t, denied, e.Validate(req).Denied(), user)
	}
}
