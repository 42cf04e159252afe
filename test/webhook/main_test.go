// Package webhook_test sends objects through a real API server that calls the raygate binary. No operator runs.
package webhook_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
	"raygate.io/raygate/test/internal/process"
)

// values gives the chart a policy in which a namespace's name picks the behaviour.
const values = `
policy:
  kueue:
    queues: {assigned: team}
  overrides:
  - {namespaces: [warn-*], mode: warn}
  - {namespaces: [audit-*], mode: audit}
  - {namespaces: [strict-*], kueue: {whenNoQueue: deny}}
  - namespaces: [limited-*]
    limits: {maxWorkers: 4, maxResources: {nvidia.com/*: 4, cpu: 16}, maxTTLSecondsAfterFinished: 600}
  - {namespaces: [fallback-*], kueue: {whenNoQueue: fallback, fallbackQueue: spare}}
  - {namespaces: [image-*], defaults: {submitterImage: "registry.example.com/submitter:1"}}
  - {namespaces: [off-*], defaults: {queue: false, suspend: false, shutdownAfterJobFinishes: false, submitter: false}}
  - namespaceSelector: {matchLabels: {tier: research}}
    contact: "Ask in #ml-platform."
    limits: {maxResources: {nvidia.com/gpu: 4}}
    custom:
    - id: owners-only
      expression: "!('owner' in namespaceObject.metadata.annotations) || namespaceObject.metadata.annotations.owner in request.userInfo.groups"
      message: only the namespace's owners may run Ray here
  - {namespaceSelector: {matchLabels: {tier: research}}, expires: 2020-01-01, mode: audit}
  exceptions:
  - {limits: {maxResources: {nvidia.com/gpu: 12}}, objects: [{namespace: team-*, name: paper}], reason: a deadline, expires: 2999-01-01}
  custom:
  - id: no-repeated-arguments
    expression: groups.all(g, g.template.?spec.?containers.orValue([]).all(c, c.?args.orValue([]).all(a, c.args.exists_one(b, a == b))))
    message: an argument is repeated
webhook:
  namespaceSelector:
    matchExpressions: [{key: ` + unguarded + `, operator: DoesNotExist}]
`

// unguarded is the label of a namespace that raygate has not been rolled out to.
const unguarded = "test.raygate.io/unguarded"

// Tests that change Kueue's CRDs or the policy do not call t.Parallel, and so run while the others wait.
var (
	kube    *cluster.Cluster
	raygate *gate.Gate
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(c *cluster.Cluster) (err error) {
		kube = c
		if err := c.InstallKueueCRDs("v1beta2"); err != nil {
			return err
		}
		if err := errors.Join(c.InstallOpenCRD(state.NodePools.Descriptor), c.InstallOpenCRD(state.PeerAuthentications.Descriptor)); err != nil {
			return err
		}
		raygate, err = gate.Install(context.Background(), c, values)
		return err
	})
}

var set = fixture.Set

// Edits that several tests share.
var (
	queued     = set(fixture.QueueLabel, "batch")
	suspended  = set("spec.suspend", "true")
	shutsDown  = set("spec.shutdownAfterJobFinishes", "true")
	mismatched = set(fixture.WorkerContainer+".image", "rayproject/ray:2.51.0")
	// oldSubmitter draws a warning, and nothing else.
	oldSubmitter = set("spec.submitterPodTemplate", "{spec: {restartPolicy: Never, containers: [{name: submit, image: 'rayproject/ray:2.51.0'}]}}")
	// bareSubmitter lacks the image and the restart policy.
	bareSubmitter = set("spec.submitterPodTemplate", "{spec: {containers: [{name: submit}]}}")
)

const (
	mismatchRule  = "version-worker-mismatch"
	submitterRule = "version-submitter-mismatch"
	noQueueRule   = "kueue-queue-required"
)

func namespace(t *testing.T, prefix string) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix + "-"}}
	require.NoError(t, kube.Client.Create(t.Context(), ns))
	return ns.Name
}

func addQueue(t *testing.T, namespace, name string, edits ...fixture.Edit) {
	t.Helper()
	require.NoError(t, kube.ApplyObjects(t.Context(), namespace, fixture.Queue("v1beta2", namespace, name, edits...)...))
	raygate.AwaitQueue(t, namespace, name)
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, process.Patience, 100*time.Millisecond)
}

// dryRun returns the answer on a new object, and the object as it would be stored.
func dryRun(t *testing.T, object *fixture.Object) (gate.Answer, *fixture.Object) {
	object = object.DeepCopy()
	return gate.Create(t, kube.Account, object, client.DryRunAll), object
}

// content is the part of an object that a webhook may change, apart from the name.
type content struct {
	Labels, Annotations map[string]string
	Spec                any
}

func contentOf(object *fixture.Object) content {
	return content{object.GetLabels(), object.GetAnnotations(), object.Object["spec"]}
}

// unmutated returns what the API server stores of an object without raygate, which leaves kube-system alone.
func unmutated(t *testing.T, object *fixture.Object) content {
	t.Helper()
	answer, stored := dryRun(t, fixture.With(object, set("metadata.namespace", metav1.NamespaceSystem)))
	require.NoError(t, answer.Err)
	require.Empty(t, answer.Changes)
	return contentOf(stored)
}

// patch sends a JSON merge patch, and leaves the result in the object.
func patch(t *testing.T, object *fixture.Object, text string) gate.Answer {
	return gate.Ask(t.Context(), func(ctx context.Context) error {
		return kube.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(text)))
	})
}

// update sends an edited copy of a stored object, and keeps the result if it is admitted.
func update(t *testing.T, object *fixture.Object, edits ...fixture.Edit) gate.Answer {
	edited := fixture.With(object, edits...)
	answer := gate.Ask(t.Context(), func(ctx context.Context) error { return kube.Client.Update(ctx, edited) })
	if answer.Err == nil {
		*object = *edited
	}
	return answer
}
