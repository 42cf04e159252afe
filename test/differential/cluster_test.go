//go:build e2e

package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/internal/check"
	kubeclient "raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/internal/watch"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/validate"
	"raygate.io/raygate/pkg/workload"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/process"
)

// KubeRay's own builders make each scenario's pods, and the real API server, controller manager and scheduler get them.
func TestClusterRulesAgreeWithTheControlPlane(t *testing.T) {
	c, err := cluster.Start()
	require.NoError(t, err)
	t.Cleanup(c.Stop)
	require.NoError(t, c.StartControllers())
	scenarios := setUp(t, c)

	reader, err := kubeclient.New(c.Config)
	require.NoError(t, err)
	e := engine.Engine{Policy: policy.Default(), Store: &inventory.Store{}}
	require.NoError(t, watch.Load(t.Context(), reader, e.Store, watch.Scope{}))
	predictions, failures := map[string][]string{}, map[string]string{}
	for _, s := range scenarios {
		data, refused := schema.Builtin().Normalize(s.object.Object)
		require.Empty(t, refused)
		for _, f := range e.Check(engine.Request{APIVersion: "ray.io/v1", Kind: s.object.GetKind(), Object: data}, engine.Offline{NoMutate: true}).Findings {
			require.NotEqual(t, validate.InternalError, f.Rule, f.Message)
			if slices.ContainsFunc(rules.All, func(r check.Rule) bool { return r.ID == f.Rule && r.Cluster }) {
				predictions[s.name] = append(predictions[s.name], f.Message)
			}
		}
		if err := createPods(t, c, s, data); err != nil {
			failures[s.name] = err.Error()
		}
	}
	maps.Copy(failures, unscheduled(t, c))

	predicted := 0
	for _, s := range scenarios {
		switch {
		case failures[s.name] == "":
			assert.Empty(t, predictions[s.name], "all pods of %s were admitted and bound", s.name)
		case predictions[s.name] != nil:
			predicted++
		default:
			t.Logf("not predicted in %s: %.200s", s.name, failures[s.name])
		}
	}
	t.Logf("of %d objects, %d had a pod that was refused or not bound, and %d of those were predicted", len(scenarios), len(failures), predicted)
	assert.Greater(t, len(scenarios)-len(failures), len(scenarios)/10, "too few objects ran for the test to tell")
	assert.Greater(t, predicted, len(failures)*9/10)
}

// setUp puts the scenarios' context into the cluster, and waits for the controller manager.
func setUp(t *testing.T, c *cluster.Cluster) (scenarios []scenario) {
	ctx, d := t.Context(), dice{rand.New(rand.NewPCG(*seed, 1))}
	require.NoError(t, c.Apply(ctx, "", sharedContext))
	for i := range 300 * *scale {
		s := d.scenario(t, fmt.Sprint("s", i))
		require.NoError(t, c.Apply(ctx, "", strings.Join(s.context, "\n---\n")))
		for _, node := range s.nodes {
			require.NoError(t, c.AddNode(ctx, &node))
		}
		scenarios = append(scenarios, s)
	}
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		var quotas corev1.ResourceQuotaList
		require.NoError(t, c.Client.List(ctx, &quotas))
		assert.False(t, slices.ContainsFunc(quotas.Items, func(q corev1.ResourceQuota) bool { return len(q.Status.Used) == 0 }))
		assert.NoError(t, c.Client.Get(ctx, client.ObjectKey{Namespace: scenarios[len(scenarios)-1].name, Name: "default"}, &corev1.ServiceAccount{}))
	}, process.Patience, time.Second)
	return scenarios
}

// createPods stops at the first that is refused.
func createPods(t *testing.T, c *cluster.Cluster, s scenario, data []byte) error {
	w, err := workload.Decode("ray.io/v1", s.object.GetKind(), data)
	require.NoError(t, err)
	objects, err := children(t.Context(), w)
	require.NoError(t, err)
	for i, object := range objects {
		pod, isPod := object.(*corev1.Pod)
		if !isPod {
			continue
		}
		count, kind := int64(1), pod.Labels[utils.RayNodeTypeLabelKey]
		if kind == string(rayv1.WorkerNode) {
			count = w.Cluster.Workers()[0].Pods()
		} else if kind == string(rayv1.HeadNode) && w.Cluster.Autoscaling() && w.Cluster.Head().Template.Spec.ServiceAccountName == "" {
			// The operator makes this one.
			require.NoError(t, c.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: pod.Spec.ServiceAccountName}}))
		}
		for n := range count {
			pod := pod.DeepCopy()
			pod.Name = fmt.Sprintf("pod-%d-%d", i, n)
			if err := c.Client.Create(t.Context(), pod); err != nil {
				return err
			}
		}
	}
	return nil
}

// unscheduled waits for the scheduler's word on every pod, and returns its reasons by namespace.
func unscheduled(t *testing.T, c *cluster.Cluster) (reasons map[string]string) {
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		var pods corev1.PodList
		require.NoError(collect, c.Client.List(t.Context(), &pods, client.MatchingFields{"spec.nodeName": ""}))
		reasons = map[string]string{}
		for _, pod := range pods.Items {
			require.NotEmpty(collect, pod.Status.Conditions)
			reasons[pod.Namespace] = pod.Status.Conditions[0].Message
		}
	}, process.Patience, time.Second)
	return reasons
}
