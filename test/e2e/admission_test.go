//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

var queueable = map[string]fixture.Builder{"RayJob": fixture.RayJob, "RayCluster": fixture.RayCluster}

func TestBareObjectsRunInEitherWebhookOrder(t *testing.T) {
	t.Parallel()
	for _, order := range []struct {
		first, queue string
		// Kueue labels an object itself if a queue is named default, which shows which webhook ran first.
		raygateLabels bool
	}{
		{"raygate", "batch", true},
		{"raygate", "default", true},
		{"kueue", "batch", true},
		{"kueue", "default", false},
	} {
		for kind, build := range queueable {
			t.Run(fmt.Sprintf("%s first/queue %s/%s", order.first, order.queue, kind), func(t *testing.T) {
				t.Parallel()
				s := newSpace(t, "order", map[string]map[string]string{"kueue": {kueueFirst: "true"}}[order.first])
				if order.queue == "default" {
					s.addQueue("default")
				} else {
					s.addQueue(order.queue, fixture.MarkDefault)
				}

				object := build(s.name)
				answer := gate.Create(t, kube.Account, object)
				require.NoError(t, answer.Err)
				assert.Empty(t, answer.Findings)
				assert.Equal(t, order.raygateLabels, strings.Contains(strings.Join(answer.Changes, "\n"), kueue.QueueLabel))
				assert.Equal(t, order.queue, fixture.Get(object, fixture.QueueLabel))
				assert.Equal(t, true, fixture.Get(object, "spec.suspend"))

				s.awaitRunning(kind, 2)
				for _, pod := range s.pods(t) {
					assert.Equal(t, "shared", pod.Spec.NodeSelector["pool"], "the flavor's selector on %s", pod.Name)
				}
			})
		}
	}
}

// Kueue's defaulter turns an unsuspended object without rayStartParams into one that the CRD refuses.
// It has nothing to change once raygate has set suspend, which is why raygate's configuration sorts first.
func TestRaygateGoingFirstSavesObjectsWithoutStartParams(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"raygate", "kueue"} {
		for kind, build := range queueable {
			t.Run(first+" first/"+kind, func(t *testing.T) {
				t.Parallel()
				s := newSpace(t, "params", map[string]map[string]string{"kueue": {kueueFirst: "true"}}[first])
				s.addQueue("batch")
				object := build(s.name, queued, fixture.Remove("cluster.headGroupSpec.rayStartParams"), fixture.Remove(fixture.Workers+".rayStartParams"))
				answer := gate.Create(t, kube.Account, object)
				if first == "kueue" {
					require.ErrorContains(t, answer.Err, `rayStartParams: Invalid value: "null"`)
					assert.False(t, answer.Denied)
					return
				}
				require.NoError(t, answer.Err)
				s.awaitRunning(kind, 2)
			})
		}
	}
}

func TestJobRunsToItsEndAndFreesItsQuota(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "finish", nil)
	s.addQueue("batch", fixture.MarkDefault)
	job := fixture.RayJob(s.name, set("spec.submitterPodTemplate", "{spec: {containers: [{name: submit}]}}"))
	require.NoError(t, gate.Create(t, kube.Account, job).Err)
	s.awaitRunning("RayJob", 2)
	s.startPods(t)

	// The API server would refuse this Job without the image and restart policy that raygate filled in.
	var submitter batchv1.Job
	s.eventually(func(t *assert.CollectT) {
		require.NoError(t, kube.Client.Get(s.t.Context(), client.ObjectKeyFromObject(job), &submitter))
	})
	assert.Equal(t, fixture.Image, submitter.Spec.Template.Spec.Containers[0].Image)
	assert.NotEqual(t, new(true), submitter.Spec.Suspend)

	require.NoError(t, kube.Client.Status().Patch(t.Context(), &submitter, merge(`{"status": {"startTime": %[1]q, "completionTime": %[1]q,
		"succeeded": 1, "conditions": [{"type": "SuccessCriteriaMet", "status": "True"},
		{"type": "Complete", "status": "True", "lastTransitionTime": %[1]q}]}}`, time.Now().UTC().Format(time.RFC3339))))
	s.eventually(func(t *assert.CollectT) {
		assert.Equal(t, "Complete", fixture.Get(s.current(t, job), "status.jobDeploymentStatus"))
		assert.True(t, meta.IsStatusConditionTrue(s.workload(t).Status.Conditions, kueueapi.WorkloadFinished))
		var clusters rayv1.RayClusterList
		s.list(t, &clusters)
		assert.Empty(t, clusters.Items)
	})
}

func TestScheduledJobIsQueued(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "strict", nil)
	s.addQueue("batch", fixture.MarkDefault)
	cron := fixture.RayCronJob(s.name, set("spec.schedule", `"@every 2s"`))
	require.NoError(t, gate.Create(t, kube.Account, cron).Err)

	var jobs rayv1.RayJobList
	s.eventually(func(t *assert.CollectT) {
		s.list(t, &jobs)
		assert.NotEmpty(t, jobs.Items)
	})
	require.NoError(t, kube.Client.Delete(t.Context(), cron))
	assert.Equal(t, "batch", jobs.Items[0].Labels[kueue.QueueLabel])
	assert.True(t, jobs.Items[0].Spec.ShutdownAfterJobFinishes)
	s.eventually(func(t *assert.CollectT) {
		var clusters rayv1.RayClusterList
		s.list(t, &clusters)
		assert.NotEmpty(t, clusters.Items)
	})
}

// This KubeRay resumes no queued service by itself. test/releases shows that for each release.
func TestAServiceNeedsAQueueWhereThePolicyAsks(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "services", nil)
	s.addQueue("batch", fixture.MarkDefault)
	assert.Equal(t, []string{"kueue-queue-required"}, gate.Create(t, kube.Account, fixture.RayService(s.name)).Rules())

	answer := gate.Create(t, kube.Account, fixture.RayService(s.name, fixture.Set(fixture.QueueLabel, "batch")))
	require.NoError(t, answer.Err)
	assert.Equal(t, []string{"kueue-service-never-resumed"}, answer.Rules())
	s.eventually(func(t *assert.CollectT) {
		require.True(t, meta.IsStatusConditionTrue(s.workload(t).Status.Conditions, kueueapi.WorkloadAdmitted))
		// This is the finding's fix.
		require.NoError(t, kube.Client.Patch(s.t.Context(), s.rayCluster(t), merge(`{"spec": {"suspend": false}}`)))
		assert.Len(t, s.pods(t), 3)
	})
}
