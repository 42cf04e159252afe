//go:build e2e

package e2e

import (
	"strings"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

type (
	edits = []fixture.Edit
	// outcome checks what became of an object, given the error of its creation.
	outcome func(s space, object *fixture.Object, err error)
)

// In warn mode raygate lets each object through, and Kueue must then do what the rule said it would.
func TestPredictedKueueFailuresHappen(t *testing.T) {
	t.Parallel()
	job, cluster := fixture.RayJob, fixture.RayCluster
	group := func(name string) fixture.Edit { return set(fixture.Workers+".groupName", name) }
	selector := set("spec.clusterSelector", "{ray.io/cluster: shared}")
	for _, tc := range []struct {
		rule  string
		build fixture.Builder
		edits edits
		// queue edits the flavor, the ClusterQueue or the LocalQueue, by kind.
		queue map[string]fixture.Edit
		then  outcome
	}{
		{"kueue-too-many-podsets", cluster, edits{fixture.Groups(8)}, nil, refusedByKueue("must have at most 7 items")},
		{"kueue-too-many-podsets", job, edits{fixture.Groups(7)}, nil, neverQueued("must have at most 8 items")},
		{"kueue-autoscaling-not-elastic", cluster, edits{set("spec.enableInTreeAutoscaling", "true")}, nil, refusedByKueue("enableInTreeAutoscaling")},
		{"kueue-group-name", cluster, edits{group("head")}, nil, refusedByKueue("reserved for the head group")},
		{"kueue-group-name", cluster, edits{group("Head")}, nil, neverQueued("Duplicate value")},
		{"kueue-group-name", job, edits{group("submitter")}, nil, neverQueued("Duplicate value")},
		{"kueue-group-name", cluster, edits{group("gpu.large")}, nil, neverQueued("spec.podSets[1].name")},
		{"kueue-job-keeps-cluster", job, edits{set("spec.shutdownAfterJobFinishes", "false")}, nil, refusedByKueue("shutdownAfterJobFinishes")},
		{"kueue-selector-with-cluster", job, edits{selector}, nil, refusedByKueue("should not use an existing cluster")},
		// Kueue manages no job with a selector, yet its webhook suspends one that has the label, or that it gives the label.
		{"job-suspend-with-selector", job, edits{selector, fixture.Remove("cluster")}, nil, failsValidation},
		{"job-suspend-with-selector", job, edits{selector, fixture.Remove("cluster"), fixture.Remove(fixture.QueueLabel)},
			map[string]fixture.Edit{"LocalQueue": set("metadata.name", "default")}, failsValidation},
		{"kueue-label-invalid", cluster, edits{set(fixture.QueueLabel, "Team_A")}, nil, refusedByKueue("queue-name")},
		{"kueue-label-invalid", job, edits{set("metadata.labels[kueue.x-k8s.io/max-exec-time-seconds]", "1h")}, nil, refusedByKueue("max-exec-time-seconds")},
		{"kueue-service-suspend", fixture.RayService, edits{set("spec.suspend", "true")}, nil, holdsQuotaWithoutPods},
		{"kueue-queue-missing", job, edits{set(fixture.QueueLabel, "typo")}, nil, waits("LocalQueue typo doesn't exist")},
		{"kueue-queue-missing", job, nil, map[string]fixture.Edit{"LocalQueue": set("spec.clusterQueue", "typo")}, waits("ClusterQueue typo doesn't exist")},
		{"kueue-queue-stopped", job, nil, map[string]fixture.Edit{"LocalQueue": set("spec.stopPolicy", "Hold")}, waits("LocalQueue batch is inactive")},
		{"kueue-queue-stopped", job, nil, map[string]fixture.Edit{"ClusterQueue": set("spec.stopPolicy", "Hold")}, waits("is inactive")},
		{"kueue-flavor-missing", job, nil, map[string]fixture.Edit{"ClusterQueue": set("spec.resourceGroups[0].flavors[0].name", "typo")}, waits("is inactive")},
		{"kueue-namespace-not-selected", job, nil, map[string]fixture.Edit{"ClusterQueue": fixture.Remove("spec.namespaceSelector")}, waits("namespace doesn't match")},
		{"kueue-resource-not-covered", job, edits{set(fixture.WorkerContainer+".resources.limits[google.com/tpu]", "4")}, nil, waits("google.com/tpu unavailable")},
		// The head and 19 workers fill the 20 CPUs, so it is the submitter that does not fit.
		{"kueue-over-quota", job, edits{set(fixture.Workers+".replicas", "19"), set(fixture.Workers+".maxReplicas", "19")}, nil, waits("insufficient quota for cpu")},
		{"kueue-over-quota", cluster, edits{set(fixture.Workers+".numOfHosts", "10")}, nil, waits("insufficient quota for cpu")},
		{"kueue-topology-unsupported", cluster, edits{set(fixture.Workers+".template.metadata.annotations[kueue.x-k8s.io/podset-required-topology]", "rack")}, nil,
			waits("does not support TopologyAwareScheduling")},
		{"kueue-workers-outside-quota", cluster, edits{fixture.Remove(fixture.Workers + ".replicas"), set(fixture.Workers+".minReplicas", "3")}, nil, runsUncharged(3)},
		{"kueue-no-requests", cluster, edits{fixture.Remove(fixture.WorkerContainer + ".resources")}, nil, runsUncharged(2)},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t, "warn", nil)
			for _, part := range fixture.Queue("v1beta2", s.name, "batch") {
				if edit := tc.queue[part.GetKind()]; edit != nil {
					edit(part)
				}
				require.NoError(t, kube.ApplyObjects(t.Context(), s.name, part))
			}
			object := fixture.With(tc.build(s.name, queued), tc.edits...)
			s.eventually(func(c *assert.CollectT) {
				assert.Contains(c, gate.Create(t, kube.Account, object.DeepCopy(), client.DryRunAll).Rules(), tc.rule)
			})
			answer := gate.Create(t, kube.Account, object)
			require.False(t, answer.Denied)
			tc.then(s, object, answer.Err)
		})
	}
}

func refusedByKueue(reason string) outcome {
	return func(s space, _ *fixture.Object, err error) {
		require.ErrorContains(s.t, err, `.kb.io" denied the request`)
		require.ErrorContains(s.t, err, reason)
	}
}

// neverQueued expects an admitted object whose Workload is refused, which only Kueue's log tells.
func neverQueued(reason string) outcome {
	return func(s space, object *fixture.Object, err error) {
		require.NoError(s.t, err)
		s.eventually(func(t *assert.CollectT) {
			assert.Contains(t, strings.Join(linesWith(manager.Logs(), s.name), ""), reason)
		})
		var workloads kueueapi.WorkloadList
		s.list(s.t, &workloads)
		assert.Empty(s.t, workloads.Items)
		assert.Equal(s.t, true, fixture.Get(s.current(s.t, object), "spec.suspend"))
	}
}

func waits(reason string) outcome {
	return func(s space, object *fixture.Object, err error) {
		require.NoError(s.t, err)
		s.eventually(func(t *assert.CollectT) {
			reserved := meta.FindStatusCondition(s.workload(t).Status.Conditions, kueueapi.WorkloadQuotaReserved)
			require.NotNil(t, reserved)
			assert.Contains(t, reserved.Message, reason)
		})
		assert.Equal(s.t, true, fixture.Get(s.current(s.t, object), "spec.suspend"))
	}
}

func failsValidation(s space, object *fixture.Object, err error) {
	require.NoError(s.t, err)
	s.eventually(func(t *assert.CollectT) {
		assert.EqualValues(t, rayv1.JobDeploymentStatusValidationFailed, fixture.Get(s.current(t, object), "status.jobDeploymentStatus"))
	})
	var workloads kueueapi.WorkloadList
	s.list(s.t, &workloads)
	assert.Empty(s.t, workloads.Items)
}

func holdsQuotaWithoutPods(s space, object *fixture.Object, err error) {
	require.NoError(s.t, err)
	assert.NotEmpty(s.t, s.reserved())
	s.eventually(func(t *assert.CollectT) {
		assert.Equal(t, false, fixture.Get(s.current(t, object), "spec.rayClusterConfig.suspend"), "Kueue has not resumed it yet")
	})
	assert.Equal(s.t, true, fixture.Get(s.current(s.t, object), "spec.suspend"))
	var pods corev1.PodList
	s.list(s.t, &pods)
	assert.Empty(s.t, pods.Items)
}

func runsUncharged(workers int) outcome {
	return func(s space, _ *fixture.Object, err error) {
		require.NoError(s.t, err)
		assert.Empty(s.t, s.reserved()[1].Milli)
		s.eventually(func(t *assert.CollectT) { assert.Len(t, s.pods(t), 1+workers) })
	}
}
