package faults

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kubeclient "raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/watch"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/test/internal/process"
)

func installKueue(t *testing.T, version string) {
	t.Helper()
	t.Cleanup(func() { assert.NoError(t, kube.RemoveKueueCRDs(context.Background())) })
	require.NoError(t, kube.InstallKueueCRDs(version))
}

func defaultQueue(version, name string) string {
	return fmt.Sprintf(`{apiVersion: kueue.x-k8s.io/%s, kind: LocalQueue, spec: {clusterQueue: shared},
  metadata: {name: %s, annotations: {kueue.x-k8s.io/default-queue: "true"}}}`, version, name)
}

func (r *replica) awaitQueue(t *testing.T, namespace, queue string) {
	t.Helper()
	r.until(t, "objects get queue "+queue, func() bool {
		return strings.Contains(string(r.ask(t, "/mutate", namespace, rayCluster()).Patch), `"`+queue+`"`)
	})
}

func TestKueueComesAndGoes(t *testing.T) {
	r, namespace := serve(t).ready(t), kube.Namespace(t)
	labelled := strings.Replace(rayCluster(), `"name": "c"`, `"name": "c", "labels": {"kueue.x-k8s.io/queue-name": "q"}`, 1)
	suspends := func() bool {
		return strings.Contains(string(r.ask(t, "/mutate", namespace, labelled).Patch), "/spec/suspend")
	}
	assert.False(t, suspends(), "nothing would resume it")
	for _, version := range []string{"v1beta1", "v1beta2"} {
		t.Run(version, func(t *testing.T) {
			installKueue(t, version)
			require.NoError(t, kube.Apply(t.Context(), namespace, defaultQueue(version, "queue-"+version)))
			r.awaitQueue(t, namespace, "queue-"+version)
			assert.True(t, suspends())
		})
		r.until(t, "Kueue is seen to be gone", func() bool { return !suspends() })
		assert.Empty(t, r.ask(t, "/mutate", namespace, rayCluster()).Patch)
		r.await(t, "/readyz", "200 ok")
	}
}

func TestLosingTheAPIServer(t *testing.T) {
	installKueue(t, "v1beta2")
	namespace, policyDir := kube.Namespace(t), t.TempDir()
	require.NoError(t, kube.Apply(t.Context(), namespace, defaultQueue("v1beta2", "old")))
	project(t, policyDir, policyIn("enforce"))
	r := pod(t, freeAddress(t), policyDir).ready(t)
	r.client = trusting(t, string(certSecret(t).Data["ca.crt"]))
	keepsAQueue := func() error {
		time.Sleep(10 * time.Millisecond) // The API server needs the processor to start.
		a, err := r.post(r.client, "/mutate", strings.NewReader(review(namespace, rayCluster())))
		if err == nil && !strings.Contains(string(a.Patch), "queue-name") {
			return fmt.Errorf("the queue is forgotten: %s", a.Patch)
		}
		return err
	}
	underLoad(t, func() {
		kube.StopAPIServer()
		r.await(t, "/metrics", `raygate_cache_current{resource="localqueues"} 0`)
		r.await(t, "/readyz", "200 ok")
		late := serve(t)
		late.await(t, "/readyz", "503 waiting for the first list of customresourcedefinitions, localqueues")

		require.NoError(t, kube.StartAPIServer())
		assert.Contains(t, string(late.ready(t).ask(t, "/mutate", namespace, rayCluster()).Patch), `"old"`)
		require.NoError(t, kube.Apply(t.Context(), namespace, defaultQueue("v1beta2", "new")))
		r.awaitQueue(t, namespace, "new")
		r.await(t, "/metrics", `raygate_cache_current{resource="localqueues"} 1`)
	}, keepsAQueue)
}

// watched returns a store that is ready, and follows the cluster until the test ends.
func watched(t *testing.T, config *rest.Config) *inventory.Store {
	t.Helper()
	store := &inventory.Store{}
	watcher, err := watch.New(config, store, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	go watcher.Run(t.Context())
	eventually(t, func() bool { return watcher.Ready() == nil })
	return store
}

func loaded(t *testing.T, config *rest.Config) *inventory.Store {
	t.Helper()
	store := &inventory.Store{}
	reader, err := kubeclient.New(config)
	require.NoError(t, err)
	require.NoError(t, watch.Load(t.Context(), reader, store, watch.Scope{}))
	return store
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, process.Patience, 20*time.Millisecond)
}

func TestTheChartsAccountSeesEveryKind(t *testing.T) {
	installKueue(t, "v1beta2")
	live, namespace := watched(t, account.Config), kube.Namespace(t)
	require.NoError(t, kube.Apply(t.Context(), namespace, strings.Join([]string{
		rayCluster(), defaultQueue("v1beta2", "q"),
		"{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: shared}, spec: {cohortName: all}}",
		"{apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: all}}",
		"{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: standard}}",
	}, "\n---\n")))
	for _, store := range []*inventory.Store{live, loaded(t, account.Config)} {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.Equal(t, 8, store.MaxPodSets())
			assert.Equal(t, "q", store.DefaultQueue(namespace))
			assert.False(t, store.FlavorMissing("standard"))
			assert.True(t, store.FlavorMissing("other"))
			labels, _ := store.NamespaceLabels(namespace)
			assert.NotNil(t, labels)
			head, _ := store.Head(namespace, "c")
			assert.Equal(t, &inventory.Head{Image: "rayproject/ray:2.54.0"}, head)
			queue, _ := store.ClusterQueue("shared")
			require.NotNil(t, queue)
			assert.Len(t, store.Lenders(queue), 1)
		}, process.Patience, 20*time.Millisecond)
	}

	output, err := kube.Kubectl(t.Context(), "", "patch", "crd", "workloads.kueue.x-k8s.io", "--type=json", "--patch",
		`[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/podSets/maxItems", "value": 7}]`)
	require.NoError(t, err, output)
	output, err = kube.Kubectl(t.Context(), "", "delete", "localqueue", "q", "--namespace", namespace)
	require.NoError(t, err, output)
	eventually(t, func() bool { return live.MaxPodSets() == 7 && live.DefaultQueue(namespace) == "" })
}

func TestMissingPermissions(t *testing.T) {
	nobody, err := kube.User("nobody")
	require.NoError(t, err)
	for _, store := range []*inventory.Store{watched(t, nobody.Config), loaded(t, nobody.Config)} {
		assert.True(t, store.KueueAbsent())
		require.NoError(t, store.Fault(inventory.LocalQueue), "what is not installed is no fault")
		assert.True(t, apierrors.IsForbidden(store.Fault(inventory.RayCluster)))
	}

	installKueue(t, "v1beta2")
	live := watched(t, nobody.Config)
	for _, store := range []*inventory.Store{live, loaded(t, nobody.Config)} {
		assert.False(t, store.KueueAbsent())
		require.ErrorContains(t, store.Fault(inventory.LocalQueue), `cannot list resource "localqueues"`)
	}

	output, err := kube.Kubectl(t.Context(), "", "create", "clusterrolebinding", "nobody", "--clusterrole=raygate", "--user=nobody")
	require.NoError(t, err, output)
	eventually(t, func() bool { return live.Fault(inventory.LocalQueue) == nil && live.MaxPodSets() == 8 })
}

func TestWithoutTheRayCRDs(t *testing.T) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKey{Name: "rayclusters.ray.io"}, crd))
	output, err := kube.Kubectl(t.Context(), "", "delete", "crd", crd.Name)
	require.NoError(t, err, output)
	store := watched(t, account.Config)
	known := func() bool {
		_, known := store.Head("default", "c")
		return known
	}
	assert.False(t, known())
	assert.NoError(t, store.Fault(inventory.RayCluster))

	crd.ObjectMeta = metav1.ObjectMeta{Name: crd.Name}
	require.NoError(t, kube.InstallCRDs([]*apiextensionsv1.CustomResourceDefinition{crd}))
	eventually(t, known)
}
