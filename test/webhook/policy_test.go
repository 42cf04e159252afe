package webhook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

func scaled(n string) fixture.Edit {
	return func(o *fixture.Object) {
		set(fixture.Workers+".replicas", n)(o)
		set(fixture.Workers+".maxReplicas", n)(o)
	}
}

func gpus(n string) fixture.Edit {
	return set(fixture.WorkerContainer+".resources.limits[nvidia.com/gpu]", n)
}

var unreadablePort = set(fixture.WorkerContainer+".livenessProbe", "{tcpSocket: {port: 2147483648}}")

func TestRoutesRoundTheLimitsAreDenied(t *testing.T) {
	t.Parallel()
	var padding []string
	for i := range 2000 {
		padding = append(padding, fmt.Sprint("a", i))
	}
	for name, tc := range map[string]struct {
		edits edits
		rule  string
	}{
		"a port that does not fit":   {edits{unreadablePort}, "input-unreadable"},
		"a fractional exponent":      {edits{set(fixture.WorkerContainer+".resources.limits.cpu", `"1e1.5"`)}, "input-unreadable"},
		"a quantity past the limits": {edits{set(fixture.WorkerContainer+".resources.limits.cpu", `"1e99"`)}, "input-limit"},
		"a negative overhead":        {edits{gpus("8"), set(fixture.HeadPod+".overhead", `{nvidia.com/gpu: "-100"}`)}, "limit-resources"},
		"another resource name":      {edits{set(fixture.WorkerContainer+".resources.limits[nvidia.com/mig-3g.40gb]", "8")}, "limit-resources"},
		"a resource claim":           {edits{set(fixture.WorkerPod+".resourceClaims", "[{name: g, resourceClaimTemplateName: eight}]")}, "limit-resources"},
		"pod-level resources":        {edits{set(fixture.WorkerPod+".resources", "{limits: {cpu: 64}}")}, "limit-resources"},
		"a year's TTL":               {edits{set("spec.ttlSecondsAfterFinished", "31536000")}, "limit-ttl"},
		"padding for a custom rule":  {edits{set(fixture.WorkerContainer+".args", "["+strings.Join(padding, ",")+", a1999]")}, "no-repeated-arguments"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job := fixture.RayJob(namespace(t, "limited"), shutsDown)
			created, _ := dryRun(t, fixture.With(job, tc.edits...))
			require.NoError(t, gate.Create(t, kube.Account, job).Err)
			for _, answer := range []gate.Answer{created, update(t, job, tc.edits...)} {
				assert.True(t, answer.Denied, answer.Err)
				assert.Contains(t, answer.Rules(), tc.rule)
			}
		})
	}
}

func TestAnUnreadableObjectExcusesNothingAndCanBeWoundDown(t *testing.T) {
	t.Parallel()
	repaired := fixture.Remove(fixture.WorkerContainer + ".livenessProbe")
	cluster := storedUnguarded(t, fixture.RayCluster(namespace(t, "limited"), unreadablePort, scaled("8")))
	assert.True(t, update(t, cluster, scaled("500")).Denied)
	assert.True(t, update(t, cluster, repaired, scaled("500")).Denied)
	assert.True(t, update(t, cluster, repaired, mismatched).Denied)

	require.NoError(t, update(t, cluster, scaled("6")).Err)
	require.NoError(t, update(t, cluster, repaired).Err)
	require.NoError(t, kube.Client.Delete(t.Context(), cluster))
}

func TestAnObjectBeingDeletedIsStillHeldToThePolicy(t *testing.T) {
	t.Parallel()
	cron := fixture.RayCronJob(namespace(t, "limited"), set("spec.jobTemplate.spec.shutdownAfterJobFinishes", "true"), set("metadata.finalizers", "[example.com/a, example.com/b]"))
	require.NoError(t, gate.Create(t, kube.Account, cron).Err)
	require.NoError(t, kube.Client.Delete(t.Context(), cron))
	cron = stored(t, cron)

	oneLess := set("metadata.finalizers", "[example.com/a]")
	assert.Contains(t, update(t, cron, scaled("500")).Rules(), "limit-workers")
	assert.True(t, update(t, cron, oneLess, scaled("500")).Denied)
	assert.Equal(t, gate.Answer{}, update(t, cron, oneLess, scaled("1")))
}
