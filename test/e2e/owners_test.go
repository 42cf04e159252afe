//go:build e2e

package e2e

import (
	"strings"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

func TestForgedOwnerReferenceGetsNothingPast(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "strict", nil)
	s.addQueue("batch")
	parent := fixture.RayJob(s.name, queued)
	require.NoError(t, gate.Create(t, kube.Account, parent).Err)
	s.awaitRunning("RayJob", 2)
	// The reference names a real, queued and running parent.
	forge := func(kind string) fixture.Edit { return fixture.OwnedBy(kind, parent.GetName(), parent.GetUID()) }
	forged := set("metadata.name", "forged")

	for name, tc := range map[string]struct {
		object *fixture.Object
		rule   string
	}{
		"cluster of a job, no queue":      {fixture.RayCluster(s.name, forged, forge("RayJob")), "kueue-queue-required"},
		"job of a cron job, no queue":     {fixture.RayJob(s.name, forged, forge("RayCronJob")), "kueue-queue-required"},
		"cluster of a job, another rule":  {fixture.RayCluster(s.name, forged, forge("RayJob"), queued, mismatched), "version-worker-mismatch"},
		"job of a cron job, another rule": {fixture.RayJob(s.name, forged, forge("RayCronJob"), queued, mismatched), "version-worker-mismatch"},
	} {
		t.Run(name, func(t *testing.T) {
			answer := gate.Create(t, kube.Account, tc.object, client.DryRunAll)
			require.Error(t, answer.Err)
			assert.Contains(t, answer.Rules(), tc.rule)
		})
	}
}

// raygate then judges each child like any other object, and must admit the child of a parent that it admitted.
func TestChildrenRunUnderAnOperatorAccountThatRaygateDoesNotKnow(t *testing.T) {
	require.NoError(t, operator.RunAs(t.Context(), "platform", "ray", renamedRole))
	defer func() { require.NoError(t, operator.RunAs(t.Context(), operatorNamespace, operatorName, operatorName)) }()

	for name, build := range map[string]func(namespace string) *fixture.Object{
		"job":     func(namespace string) *fixture.Object { return fixture.RayJob(namespace) },
		"service": func(namespace string) *fixture.Object { return fixture.RayService(namespace, queued) },
		"job with a sidecar submitter": func(namespace string) *fixture.Object {
			return fixture.RayJob(namespace, set("spec.submissionMode", "SidecarMode"))
		},
		"job with the longest name": func(namespace string) *fixture.Object {
			return fixture.RayJob(namespace, set("metadata.name", "a-name-of-forty-seven-characters-is-the-longest"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t, "strict", nil)
			s.addQueue("batch", fixture.MarkDefault)
			parent := build(s.name)
			require.NoError(t, gate.Create(t, kube.Account, parent).Err)
			s.awaitRunning(parent.GetKind(), 2)
		})
	}
}

// KubeRay's own manifests install into the namespace default.
func TestChildrenRunUnderAnOperatorInTheDefaultNamespace(t *testing.T) {
	require.NoError(t, operator.RunAs(t.Context(), "default", operatorName, operatorName))
	defer func() { require.NoError(t, operator.RunAs(t.Context(), operatorNamespace, operatorName, operatorName)) }()

	// Each cluster would be denied as a user's: the service's has no queue, and the job's no exception.
	for prefix, build := range map[string]fixture.Builder{"strict": fixture.RayService, "excepted": fixture.RayJob} {
		s := newSpace(t, prefix, nil)
		require.NoError(t, gate.Create(t, kube.Account, build(s.name)).Err)
		s.eventually(func(t *assert.CollectT) { assert.Len(t, s.pods(t), 3) })
	}
}

func TestKueueMayAddWhatThePolicyForbids(t *testing.T) {
	t.Parallel()
	const spot = `[{"key": "spot", "operator": "Exists", "effect": "NoSchedule"}]`
	s := newSpace(t, "spot", nil)
	s.addQueue("batch")
	flavor := fixture.Queue("v1beta2", s.name, "batch")[0]
	require.NoError(t, kube.Client.Patch(t.Context(), flavor, merge(`{"spec": {"tolerations": %s}}`, spot)))
	assert.Equal(t, []string{"no-spot-toleration"}, gate.Create(t, kube.Account, fixture.RayJob(s.name, queued, set(fixture.WorkerPod+".tolerations", spot))).Rules())

	job := fixture.RayJob(s.name, queued)
	require.NoError(t, gate.Create(t, kube.Account, job).Err)
	s.awaitRunning("RayJob", 2)
	assert.NotNil(t, fixture.Get(s.current(t, job), fixture.WorkerPod+".tolerations"))

	s.setActive(false)
	s.eventually(func(t *assert.CollectT) {
		assert.Nil(t, fixture.Get(s.current(t, job), fixture.WorkerPod+".tolerations"), "Kueue takes back what it added")
	})
}

func TestJobsOfACronJobFromBeforeThePolicy(t *testing.T) {
	spaces := map[bool]space{false: newSpace(t, "deadline", nil), true: newSpace(t, "deadline-deny", nil)}
	func() {
		require.NoError(t, raygate.Upgrade(t.Context(), "{policy: {mode: audit}}"))
		defer func() { require.NoError(t, raygate.Upgrade(t.Context(), values)) }()
		for _, s := range spaces {
			require.NoError(t, gate.Create(t, kube.Account, fixture.RayCronJob(s.name, set("spec.schedule", `"@every 2s"`), set("spec.suspend", "true"))).Err)
		}
	}()
	for denied, s := range spaces {
		cron := fixture.RayCronJob(s.name)
		require.NoError(t, kube.Client.Patch(t.Context(), cron, merge(`{"spec": {"suspend": false}}`)))
		var jobs rayv1.RayJobList
		s.eventually(func(t *assert.CollectT) {
			logged := strings.Join(linesWith(strings.Join(linesWith(raygate.Logs(), s.name), ""), `"cronJob"`), "")
			assert.Contains(t, logged, "limit-deadline")
			s.list(t, &jobs)
			assert.Equal(t, denied, len(jobs.Items) == 0)
		})
		require.NoError(t, kube.Client.Delete(t.Context(), cron))
	}
}
