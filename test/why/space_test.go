//go:build e2e

package why

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
)

var (
	set    = fixture.Set
	queued = set(fixture.QueueLabel, "batch")
)

func named(name string) fixture.Edit { return set("metadata.name", name) }

// gpus gives each of the two workers so many.
func gpus(n int) fixture.Edit {
	return set(fixture.WorkerContainer+".resources.limits[nvidia.com/gpu]", fmt.Sprint(n))
}

// space is one test's namespace, with a node of its own that has 8 GPUs.
type space struct {
	t    *testing.T
	name string
}

func newSpace(t *testing.T, prefix string) space {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix + "-"}}
	require.NoError(t, kube.Client.Create(t.Context(), namespace))
	s := space{t, namespace.Name}
	room := corev1.ResourceList{"cpu": resource.MustParse("64"), "memory": resource.MustParse("256Gi"), "nvidia.com/gpu": resource.MustParse("8"), "pods": resource.MustParse("110")}
	require.NoError(t, kube.AddNode(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: map[string]string{"space": s.name, "pool": "shared"}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}))
	for _, user := range []string{"tenant", "guest"} {
		s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}`, user)
	}
	s.await(&corev1.ServiceAccount{}, "default")
	return s
}

func (s space) eventually(check func(t *assert.CollectT)) {
	s.t.Helper()
	require.EventuallyWithT(s.t, check, *patience, time.Second)
}

func (s space) await(object client.Object, name string) {
	s.t.Helper()
	s.eventually(func(t *assert.CollectT) {
		assert.NoError(t, kube.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.name, Name: name}, object))
	})
}

func (s space) apply(format string, args ...any) {
	s.t.Helper()
	require.NoError(s.t, kube.Apply(s.t.Context(), s.name, fmt.Sprintf(format, args...)))
}

// create stores an object whose Ray pods go to the space's node.
func (s space) create(build fixture.Builder, edits ...fixture.Edit) *fixture.Object {
	s.t.Helper()
	object := build(s.name, set(fixture.HeadPod+".nodeSelector.space", s.name), set(fixture.WorkerPod+".nodeSelector.space", s.name))
	object = fixture.With(object, edits...)
	require.NoError(s.t, kube.Client.Create(s.t.Context(), object))
	return object
}

// The objects of fixture.Queue, in order.
const flavor, clusterQueue, localQueue = 0, 1, 2

// addQueue creates the LocalQueue "batch", with 8 GPUs behind it. The edits apply to one of its objects.
func (s space) addQueue(which int, edits ...fixture.Edit) {
	s.t.Helper()
	objects := fixture.Queue("v1beta2", s.name, "batch")
	objects[which] = fixture.With(objects[which], edits...)
	require.NoError(s.t, kube.ApplyObjects(s.t.Context(), s.name, objects...))
}

func merge(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

// The labels of the pods that a test reports on.
var (
	head      = client.MatchingLabels{"ray.io/node-type": "head"}
	workers   = client.MatchingLabels{"ray.io/node-type": "worker"}
	submitter = client.MatchingLabels{"batch.kubernetes.io/job-name": "sample"}
)

// scheduled waits until the scheduler has placed so many pods with the labels.
func (s space) scheduled(labels client.MatchingLabels, count int) []corev1.Pod {
	s.t.Helper()
	var pods corev1.PodList
	s.eventually(func(t *assert.CollectT) {
		require.NoError(t, kube.Client.List(s.t.Context(), &pods, client.InNamespace(s.name), labels, client.MatchingFieldsSelector{Selector: onANode}))
		assert.Equal(t, count, len(pods.Items), "scheduled pods with %v", labels) //nolint:testifylint // Len would print every pod.
	})
	return pods.Items
}

var onANode = fields.OneTermNotEqualSelector("spec.nodeName", "")

// report sets the status of pods, as a kubelet would.
func (s space) report(labels client.MatchingLabels, count int, status string) {
	s.t.Helper()
	for _, pod := range s.scheduled(labels, count) {
		require.NoError(s.t, kube.Client.Status().Patch(s.t.Context(), &pod, merge(`{"status": `+status+`}`)))
	}
}

const ready = `{"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}`

// start reports the head and two workers as ready.
func (s space) start() {
	s.t.Helper()
	s.report(head, 1, ready)
	s.report(workers, 2, ready)
}

func waiting(container, reason, message string) string {
	return fmt.Sprintf(`{"containerStatuses": [{"name": %q, "state": {"waiting": {"reason": %q, "message": %q}}}]}`, container, reason, message)
}

func crashLoop(reason string, exitCode int) string {
	return fmt.Sprintf(`{"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [{"name": "ray", "restartCount": 4,
		"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"reason": %q, "exitCode": %d}}}]}`, reason, exitCode)
}
