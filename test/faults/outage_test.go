package faults

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/tools"
)

// refusedInOutage is how the API server refuses an update that needs a raygate that is down.
const refusedInOutage = `failed calling webhook "user-update.validate.raygate.io"`

// setWebhooks applies the webhook configurations as the chart renders them with other values.
func setWebhooks(ctx context.Context, args ...string) error {
	manifests, err := helm(ctx, "template", append(args, "--show-only", "templates/webhooks.yaml")...)
	if err != nil {
		return err
	}
	return kube.Apply(ctx, "", manifests)
}

// grant returns a ServiceAccount that has a ClusterRole in one namespace, or with "" in all.
func grant(t *testing.T, namespace, name, role, scope string) *cluster.Account {
	t.Helper()
	binding := "ClusterRoleBinding"
	if scope != "" {
		binding = "RoleBinding"
	}
	require.NoError(t, kube.Apply(t.Context(), scope, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s-%s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s},
  subjects: [{kind: ServiceAccount, namespace: %[2]s, name: %[3]s}]}`, binding, namespace, name, role)))
	a, err := kube.ServiceAccount(namespace, name)
	require.NoError(t, err)
	return a
}

// upstreamRole installs a controller's own ClusterRole under the name that its installation gives it.
func upstreamRole(t *testing.T, module, file, name string) string {
	t.Helper()
	dir, err := tools.ModuleDir(module)
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(dir, file))
	require.NoError(t, err)
	roles, err := cluster.Decode(string(text))
	require.NoError(t, err)
	require.Len(t, roles, 1)
	roles[0].SetName(name)
	require.NoError(t, kube.ApplyObjects(t.Context(), "", roles...))
	return name
}

// store creates an object in the gated namespace, with two finalizers.
func store(t *testing.T, name, manifest string) *unstructured.Unstructured {
	t.Helper()
	objects, err := cluster.Decode(manifest)
	require.NoError(t, err)
	object := objects[0]
	object.SetName(name)
	object.SetNamespace(gated)
	object.SetFinalizers([]string{"example.com/a", "example.com/b"})
	eventually(t, func() bool { return kube.Client.Create(t.Context(), object) == nil })
	t.Cleanup(func() {
		ctx := context.Background()
		assert.NoError(t, kube.Client.Delete(ctx, object))
		assert.NoError(t, kube.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))))
	})
	return object
}

func autoscaling(groups int) string {
	return strings.NewReplacer(`"spec": {"headGroupSpec"`, `"spec": {"enableInTreeAutoscaling": true, "headGroupSpec"`, `"maxReplicas": 1`, `"maxReplicas": 5`).
		Replace(rayCluster(slices.Repeat([]string{"rayproject/ray:2.54.0"}, groups)...))
}

// add is one operation of a JSON patch. It replaces a field that exists.
func add(path, value string) string {
	return fmt.Sprintf(`{"op": "add", "path": %q, "value": %s}`, path, value)
}

func remove(path string) string { return fmt.Sprintf(`{"op": "remove", "path": %q}`, path) }

func tryPatch(ctx context.Context, from *cluster.Account, object *unstructured.Unstructured, operations string) error {
	return from.Client.Patch(ctx, object.DeepCopy(), client.RawPatch(types.JSONPatchType, []byte("["+operations+"]")), client.DryRunAll)
}

func TestFailClosedForUsers(t *testing.T) {
	ctx := t.Context()
	t.Cleanup(func() { assert.NoError(t, setWebhooks(context.Background())) })
	operatorRole := upstreamRole(t, cluster.KubeRayModule, "config/rbac/role.yaml", "kuberay-operator")
	var (
		operator  = grant(t, "default", "kuberay-operator", operatorRole, "")
		kueue     = grant(t, "queues", "manager", upstreamRole(t, cluster.KueueModule, "config/components/rbac/role.yaml", "kueue-manager-role"), "")
		listed    = grant(t, "ops", "listed", operatorRole, gated)
		collector = grant(t, "kube-system", "generic-garbage-collector", "system:controller:generic-garbage-collector", "")
		gitOps    = grant(t, "gitops", "sync", "cluster-admin", "")
		// The tenant has taken the operator's name and role, but only in its own namespace. Ray's autoscaler is no different.
		tenant = grant(t, gated, "kuberay-operator", operatorRole, gated)
		admin  = kube.Account
	)

	require.NoError(t, setWebhooks(ctx, "--set", "webhook.failurePolicy.create=Ignore"))
	fixed := store(t, "fixed", strings.Replace(autoscaling(2), `"enableInTreeAutoscaling": true,`, "", 1))
	scaling, widest, tooWide := store(t, "scaling", autoscaling(2)), store(t, "widest", autoscaling(100)), store(t, "too-wide", autoscaling(101))
	headOnly, deleted := store(t, "head-only", autoscaling(0)), store(t, "deleted", autoscaling(1))
	job := store(t, "job", `{apiVersion: ray.io/v1, kind: RayJob, spec: {entrypoint: "true", clusterSelector: {ray.io/cluster: fixed}}}`)
	bare := store(t, "bare", `{apiVersion: ray.io/v1, kind: RayJob}`)
	require.NoError(t, kube.Client.Delete(ctx, deleted))

	const group = "/spec/workerGroupSpecs/0"
	var (
		image    = add(group+"/template/spec/containers/0/image", `"`+olderImage+`"`)
		scale    = add(group+"/replicas", "5")
		owner    = add("/metadata/ownerReferences", `[{"apiVersion": "ray.io/v1", "kind": "RayJob", "name": "job", "uid": "1"}]`)
		finalize = remove("/metadata/finalizers/0")
	)
	require.NoError(t, tryPatch(ctx, admin, fixed, image), "updates fail open by default")

	require.NoError(t, setWebhooks(ctx, "--set", "webhook.failClosedForUsers=true", "--set", "policy.kuberay.operatorAccounts={ops/listed}"))
	eventually(t, func() bool { return tryPatch(ctx, admin, fixed, image) != nil })
	cases := []struct {
		name   string
		from   *cluster.Account
		object *unstructured.Unstructured
		patch  string
		passes bool
	}{
		{"KubeRay, wherever it is installed", operator, fixed, image + "," + owner, true},
		{"Kueue, wherever it is installed", kueue, job, add("/spec/suspend", "true"), true},
		{"Kueue, on the widest cluster", kueue, widest, image, true},
		{"an account that the policy lists", listed, fixed, image, true},
		{"the garbage collector", collector, fixed, owner, true},
		{"a tenant under the operator's name", tenant, fixed, image, false},
		{"a GitOps tool", gitOps, fixed, image, false},
		{"an administrator", admin, fixed, image, false},

		{"a job's spec", tenant, job, add("/spec/entrypoint", `"false"`), false},
		{"a first spec", tenant, bare, add("/spec", "{}"), false},
		{"the queue label", tenant, job, add("/metadata/labels", `{"kueue.x-k8s.io/queue-name": "q"}`), false},
		{"the resize annotation", tenant, fixed, add("/metadata/annotations", `{"ray.io/ippr": "{}"}`), false},
		{"an owner", tenant, fixed, owner, false},

		{"a finalizer", tenant, fixed, finalize, true},
		{"a finalizer where there is no spec", tenant, bare, finalize, true},
		{"a finalizer of a deleted object", tenant, deleted, finalize, true},
		{"the last finalizer, with any change", tenant, deleted, remove("/metadata/finalizers") + "," + image, true},
		{"a change beside a finalizer that is not the last", tenant, deleted, finalize + "," + image, false},
		{"a change beside the last finalizer of a live object", tenant, fixed, remove("/metadata/finalizers") + "," + image, false},

		{"autoscaling up", tenant, scaling, scale, true},
		{"autoscaling down", tenant, scaling, add(group+"/replicas", "0") + "," + add(group+"/scaleStrategy", `{"workersToDelete": ["w"]}`), true},
		{"autoscaling the widest cluster", tenant, widest, add("/spec/workerGroupSpecs/99/replicas", "5"), true},
		{"suspending an idle cluster", tenant, headOnly, add("/spec/idleSuspend", "true"), true},
		{"any other idleSuspend", tenant, headOnly, add("/spec/idleSuspend", "false"), false},
		{"scaling a wider cluster", tenant, tooWide, scale, false},
		{"scaling past maxReplicas", tenant, scaling, add("/spec/workerGroupSpecs/1/replicas", "6"), false},
		{"raising maxReplicas", tenant, scaling, add(group+"/maxReplicas", "6"), false},
		{"scaling with another image", tenant, scaling, scale + "," + image, false},
		{"scaling with a label", tenant, scaling, scale + "," + add("/metadata/labels", `{"a": "b"}`), false},
		{"scaling with a new field of a group", tenant, scaling, scale + "," + add(group+"/idleTimeoutSeconds", "1"), false},
		{"scaling with a new field", tenant, scaling, scale + "," + add("/spec/rayVersion", `"2.54.0"`), false},
		{"scaling without a field", tenant, scaling, scale + "," + remove("/spec/enableInTreeAutoscaling"), false},
		{"removing a group", tenant, scaling, remove("/spec/workerGroupSpecs/1"), false},
		{"scaling a cluster that does not autoscale", tenant, fixed, scale, false},
		{"scaling from outside the namespace", gitOps, scaling, scale, false},
		{"a GitOps tool, at the greatest cost", grant(t, gated, "sync", "cluster-admin", ""), widest, add("/spec/workerGroupSpecs/99/replicas", "6"), false},
	}
	// The last grant is in force once its account can read.
	eventually(t, func() bool {
		return cases[len(cases)-1].from.Client.Get(ctx, client.ObjectKeyFromObject(fixed), fixed.DeepCopy()) == nil
	})

	t.Run("raygate is down", func(t *testing.T) {
		for _, c := range cases {
			if err := tryPatch(ctx, c.from, c.object, c.patch); c.passes {
				assert.NoError(t, err, c.name)
			} else {
				assert.ErrorContains(t, err, refusedInOutage, c.name)
			}
		}
	})
	t.Run("raygate is up", func(t *testing.T) {
		policyDir := t.TempDir()
		project(t, policyDir, policyIn("enforce"))
		r := pod(t, serviceAddress, policyDir).ready(t)
		require.NoError(t, r.WaitFor(func() error { return tryPatch(ctx, admin, fixed, scale) }))
		require.ErrorContains(t, tryPatch(ctx, tenant, fixed, image), "[version-worker-mismatch]")
		require.NoError(t, tryPatch(ctx, operator, fixed, image))

		// Whichever webhook an update meets, raygate judges it once.
		for _, c := range cases {
			before := r.validations(t)
			if err := tryPatch(ctx, c.from, c.object, c.patch); err != nil {
				require.ErrorContains(t, err, "denied the request", c.name)
			}
			assert.Equal(t, before+1, r.validations(t), c.name)
		}
	})
}

// validations returns how many requests the validating webhook has answered.
func (r *replica) validations(t *testing.T) (count int) {
	t.Helper()
	page, err := r.page("/metrics")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(page, `raygate_admission_duration_seconds_count{webhook="validate"} `)
	_, err = fmt.Sscan(rest, &count)
	require.NoError(t, err)
	return count
}

// releasedRole is the ClusterRole of the first release, as an installation without the chart may have copied it.
const releasedRole = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: by-hand}, rules: [
  {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [workloads.kueue.x-k8s.io], verbs: [list, watch]},
  {apiGroups: [kueue.x-k8s.io], resources: [localqueues, clusterqueues, cohorts, resourceflavors], verbs: [list, watch]},
  {apiGroups: [""], resources: [namespaces], verbs: [list, watch]},
  {apiGroups: [ray.io], resources: [rayclusters], verbs: [list, watch]}]}`

func TestTheReleasedPermissionsAreEnough(t *testing.T) {
	require.NoError(t, kube.Apply(t.Context(), "", releasedRole))
	r := serve(t, "--kubeconfig="+grant(t, releaseNamespace, "by-hand", "by-hand", "").Kubeconfig).ready(t)
	r.await(t, "/metrics", `raygate_cache_current{resource="rayclusters"} 1`)
	for _, resource := range []string{"clusterrolebindings", "rayjobs", "rayservices"} {
		r.await(t, "/metrics", `raygate_cache_current{resource="`+resource+`"} 0`)
		assert.Regexp(t, `cannot read; going on without.*`+resource, r.Logs())
	}
	valid := r.ask(t, "/validate", "default", rayCluster())
	assert.True(t, valid.Allowed)
	assert.NotContains(t, strings.Join(valid.Warnings, "\n"), "internal-error")
	assert.False(t, r.ask(t, "/validate", "default", rayCluster(olderImage)).Allowed)
}
