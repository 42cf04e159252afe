package webhook_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// predating stores an invalid object in a namespace, and then rolls raygate out to that.
func predating(t *testing.T, build fixture.Builder, extra ...fixture.Edit) *fixture.Object {
	t.Helper()
	return storedUnguarded(t, fixture.With(build(namespace(t, "test"), mismatched), extra...))
}

// storedUnguarded stores an object that raygate denies, as if it were older than raygate.
func storedUnguarded(t *testing.T, object *fixture.Object) *fixture.Object {
	t.Helper()
	ns := object.GetNamespace()
	guard := func(labels string, denied bool) {
		require.NoError(t, kube.Apply(t.Context(), "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+", labels: "+labels+"}}"))
		eventually(t, func(c *assert.CollectT) {
			answer, _ := dryRun(t, fixture.With(object, set("metadata.name", "probe")))
			assert.Equal(c, denied, answer.Denied)
		})
	}
	guard("{"+unguarded+": x}", false)
	require.NoError(t, gate.Create(t, kube.Account, object).Err)
	guard("{}", true)
	return object
}

func TestUpdatesOfAnInvalidObject(t *testing.T) {
	t.Parallel()
	const second = "cluster.workerGroupSpecs[1]"
	for name, tc := range map[string]struct {
		edits  edits
		denied bool
		rules  int
	}{
		"no change":  {nil, false, 1},
		"scaled":     {edits{set(fixture.Workers+".replicas", "4")}, false, 1},
		"relabelled": {edits{set("metadata.labels.team", "ml")}, false, 1},
		"resumed":    {edits{set("spec.suspend", "false")}, false, 1},
		"repaired":   {edits{set(fixture.WorkerContainer+".image", fixture.Image)}, false, 0},
		"group inserted above": {edits{fixture.Groups(2), set(second+".groupName", "workers"), set(second+".template.spec.containers[0].image", "rayproject/ray:2.51.0"),
			set(fixture.Workers+".groupName", "new"), set(fixture.WorkerContainer+".image", fixture.Image)}, false, 1},
		"same fault in a new group": {edits{fixture.Groups(2), set(second+".template.spec.containers[0].image", "rayproject/ray:2.51.0")}, true, 2},
		"another fault":             {edits{set(fixture.Workers+".minReplicas", "9")}, true, 2},
	} {
		for _, build := range []fixture.Builder{fixture.RayCluster, func(ns string, e ...fixture.Edit) *fixture.Object {
			return fixture.RayJob(ns, append(e, shutsDown)...)
		}} {
			t.Run(name+"/"+build("").GetKind(), func(t *testing.T) {
				t.Parallel()
				answer := update(t, predating(t, build, suspended), tc.edits...)
				assert.Equal(t, tc.denied, answer.Denied, "got %v", answer.Err)
				assert.Equal(t, tc.denied, answer.Err != nil)
				assert.Len(t, answer.Findings, tc.rules, "an old error is still shown, as a warning")
			})
		}
	}
}

func TestUpdateDeniesANewErrorAndMutatesNothing(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	job := fixture.RayJob(ns)
	require.NoError(t, gate.Create(t, kube.Account, job).Err)
	addQueue(t, ns, "default")

	before := contentOf(job.DeepCopy())
	assert.Equal(t, gate.Answer{}, update(t, job, set("metadata.finalizers", "[ray.io/rayjob-finalizer]")))
	assert.Equal(t, before, contentOf(job))

	answer := update(t, job, mismatched)
	assert.True(t, answer.Denied)
	assert.Equal(t, []string{mismatchRule}, answer.Rules())
}

func TestUpdateCannotTakeAnObjectOutOfARequiredQueue(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "strict")
	addQueue(t, ns, "default")
	cluster := fixture.RayCluster(ns)
	require.NoError(t, gate.Create(t, kube.Account, cluster).Err)
	answer := update(t, cluster, fixture.Remove(fixture.QueueLabel))
	assert.True(t, answer.Denied)
	assert.Equal(t, []string{noQueueRule}, answer.Rules())
}

func TestRemovingTheLastFinalizerAlwaysPasses(t *testing.T) {
	t.Parallel()
	for _, build := range []fixture.Builder{fixture.RayCluster, fixture.RayJob, fixture.RayService, fixture.RayCronJob} {
		t.Run(build("").GetKind(), func(t *testing.T) {
			t.Parallel()
			object := predating(t, build, set("metadata.finalizers", "[ray.io/cleanup]"))
			require.NoError(t, kube.Client.Delete(t.Context(), object))
			object = stored(t, object)

			// Even a new error must not hold it back.
			answer := update(t, object, fixture.Remove("metadata.finalizers"), set(fixture.Workers+".minReplicas", "9"))
			require.NoError(t, answer.Err)
			assert.Empty(t, answer.Findings)
			assert.False(t, isStored(t, object))
		})
	}
}
