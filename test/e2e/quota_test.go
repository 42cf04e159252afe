//go:build e2e

package e2e

import (
	"context"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// patchCluster changes the job's RayCluster as a user would, and returns raygate's answer.
func (s space) patchCluster(text string) gate.Answer {
	return gate.Ask(s.t.Context(), func(ctx context.Context) error {
		return kube.Client.Patch(ctx, s.rayCluster(s.t), client.RawPatch(types.JSONPatchType, []byte(text)))
	})
}

func (s space) auditRules() string {
	output, _ := exec.CommandContext(s.t.Context(), raygate.Binary, "audit", "--kubeconfig", kube.Kubeconfig, "-n", s.name).CombinedOutput()
	return string(output)
}

const scaleToFive = `[{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 5}]`

// Where each route is only a warning, it shows that the pods do start without quota.
func TestRoutesRoundTheQuota(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		rule string
		// take is called when a job with two workers runs.
		take func(s space, job *fixture.Object) gate.Answer
		pods int
	}{
		"scaling the job's cluster": {"kueue-cluster-outgrows-parent", func(s space, _ *fixture.Object) gate.Answer { return s.patchCluster(scaleToFive) }, 6},
		"borrowing the job's admission": {"kueue-borrowed-owner", func(s space, job *fixture.Object) gate.Answer {
			owned := fixture.OwnedBy("RayJob", job.GetName(), job.GetUID())
			return gate.Create(s.t, kube.Account, fixture.RayCluster(s.name, set("metadata.name", "piggyback"), queued, owned))
		}, 6},
		"minReplicas above replicas": {"kueue-workers-outside-quota", func(s space, _ *fixture.Object) gate.Answer {
			return gate.Create(s.t, kube.Account, fixture.RayCluster(s.name, queued, set(fixture.Workers+".replicas", "0"), set(fixture.Workers+".minReplicas", "5")))
		}, 9},
	} {
		for _, prefix := range []string{"strict", "lenient"} {
			t.Run(name+"/"+prefix, func(t *testing.T) {
				t.Parallel()
				s := newSpace(t, prefix, nil)
				s.addQueue("batch")
				job := fixture.RayJob(s.name, queued)
				require.NoError(t, gate.Create(t, kube.Account, job).Err)
				s.awaitRunning("RayJob", 2)

				answer := tc.take(s, job)
				assert.Equal(t, []string{tc.rule}, answer.Rules())
				if assert.Equal(t, prefix == "strict", answer.Denied); answer.Denied {
					return
				}
				s.eventually(func(t *assert.CollectT) {
					var pods corev1.PodList
					s.list(t, &pods)
					assert.Len(t, pods.Items, tc.pods)
				})
				assert.Contains(t, s.auditRules(), "warning: "+tc.rule)
			})
		}
	}
}

func TestElasticJobStillAutoscales(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "strict", nil)
	s.addQueue("batch")
	job := fixture.RayJob(s.name, queued, set("cluster.enableInTreeAutoscaling", "true"), set("metadata.annotations[kueue.x-k8s.io/elastic-job]", `"true"`))
	require.NoError(t, gate.Create(t, kube.Account, job).Err)
	s.eventually(func(t *assert.CollectT) { assert.Len(t, s.pods(t), 3) })

	assert.Equal(t, gate.Answer{}, s.patchCluster(scaleToFive))
	s.eventually(func(t *assert.CollectT) { assert.Len(t, s.pods(t), 6) })

	ungated := s.patchCluster(`[{"op": "remove", "path": "/spec/workerGroupSpecs/0/template/spec/schedulingGates"}]`)
	assert.ErrorContains(t, ungated.Err, "vraycluster.kb.io", "Kueue keeps the gate at which new pods wait for quota")
}
