//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// podRules matches the rules whose errors say that the API server will refuse a Pod, Job or Service of KubeRay's.
var podRules = regexp.MustCompile(`^(pod-.*|group-name-invalid|ports-duplicate|service-(port-)?invalid|submitter-no-(image|restart-policy))$`)

// The rules' own examples run here in warn mode. The operator must be refused for the bad one, and not for the good one.
func TestPredictedPodFailuresHappen(t *testing.T) {
	t.Parallel()
	for i, example := range catalog.Examples() {
		// A RayService's own Service and a RayCronJob's pods come too late, and a warning predicts no refusal.
		if !podRules.MatchString(example.Rule) || queueable[example.Kind] == nil || example.Finds[0].Severity == finding.Warning {
			continue
		}
		for name, bad := range map[string]bool{"bad": true, "good": false} {
			t.Run(fmt.Sprintf("%s#%d-%s", example.Rule, i, name), func(t *testing.T) {
				t.Parallel()
				s := newSpace(t, map[bool]string{false: "warn", true: "warn-unmutated"}[example.NoMutate], nil)
				objects, err := cluster.Decode(example.Object(bad))
				require.NoError(t, err)
				objects[0].SetNamespace(s.name)
				answer := gate.Create(t, kube.Account, objects[0])
				require.NoError(t, answer.Err)
				if bad {
					require.Contains(t, answer.Rules(), example.Rule)
				}

				submits := fixture.Get(objects[0], "spec.submissionMode") == "K8sJobMode"
				assert.Equal(t, bad, s.awaitOutcome(submits) != "")
			})
		}
	}
}

// awaitOutcome returns why KubeRay cannot make one of the object's parts, or "" once it has made them all.
func (s space) awaitOutcome(submits bool) (refusal string) {
	s.t.Helper()
	s.eventually(func(t *assert.CollectT) {
		var events corev1.EventList
		s.list(t, &events)
		for _, event := range events.Items {
			if strings.HasPrefix(event.Reason, "FailedToCreate") && strings.Contains(event.Message, "is invalid") {
				refusal = event.Message
				return
			}
		}
		// An event of more than 1,024 characters is lost, but a pod's refusal is in the status too.
		status := s.rayCluster(t).Status
		if failure := meta.FindStatusCondition(status.Conditions, string(rayv1.RayClusterReplicaFailure)); failure != nil && strings.Contains(failure.Message, "is invalid") {
			refusal = failure.Message
			return
		}
		require.NotEmpty(t, status.Head.ServiceName)
		require.Equal(t, 1+int(status.DesiredWorkerReplicas), len(s.pods(t))) //nolint:testifylint // Len would print every pod.
		if submits {
			s.startPods(t)
			var jobs batchv1.JobList
			if s.list(t, &jobs); len(jobs.Items) == 0 {
				// The operator does not get as far as the API server with a submitter that has no container.
				panics := linesWith(strings.Join(linesWith(operator.Logs(), s.name), ""), "Observed a panic")
				require.NotEmpty(t, panics, "there is no submitter yet")
				refusal = "the operator panics"
			}
		}
	})
	s.t.Log(refusal)
	return refusal
}
