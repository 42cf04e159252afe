//go:build e2e

package e2e

import (
	"testing"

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
	require.NoError(t, operator.runAs(t.Context(), "platform", "ray"))
	defer func() { require.NoError(t, operator.runAs(t.Context(), operatorNamespace, operatorName)) }()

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
