//go:build e2e

package releases

import (
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/release"
)

// compareQueuedService starts Kueue beside the operator, and checks that a RayService which had to wait for its
// quota gets pods unless raygate warns that it will not.
func (o *operator) compareQueuedService() {
	t, ctx := o.t, o.t.Context()
	manager, err := release.StartStackKueue(ctx, o.Cluster)
	require.NoError(t, err)
	namespace := o.Namespace(t)
	queueWith := func(stopPolicy string) error {
		objects := fixture.Queue("v1beta2", namespace, "batch")
		fixture.Set("spec.stopPolicy", stopPolicy)(objects[len(objects)-1])
		return o.ApplyObjects(ctx, namespace, objects...)
	}
	require.NoError(t, manager.WaitFor(func() error { return queueWith("Hold") }))

	service := fixture.RayService(namespace, fixture.Set(fixture.QueueLabel, "batch"), fixture.Set("cluster.suspend", "true"))
	warned := slices.ContainsFunc(judge(t, o.policy, service), func(f report.Finding) bool { return f.Rule == "kueue-service-never-resumed" })
	require.NoError(t, o.Client.Create(ctx, service))
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.NotEmpty(c, o.step()[namespace].clusters) }, 2*time.Minute, time.Second)

	require.NoError(t, queueWith("None"))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var workloads kueueapi.WorkloadList
		require.NoError(c, o.Client.List(ctx, &workloads, client.InNamespace(namespace)))
		require.Len(c, workloads.Items, 1)
		assert.True(c, meta.IsStatusConditionTrue(workloads.Items[0].Status.Conditions, kueueapi.WorkloadAdmitted))
	}, 2*time.Minute, time.Second)
	started := false
	await(func() int {
		if started = len(o.step()[namespace].pods) > 0; started || warned {
			return 0
		}
		return 1
	})
	assert.Equal(t, !warned, started, "whether the queued service got pods")
}
