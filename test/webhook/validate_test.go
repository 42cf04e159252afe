package webhook_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

func isStored(t *testing.T, object *fixture.Object) bool {
	t.Helper()
	err := kube.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object.DeepCopy())
	require.NoError(t, client.IgnoreNotFound(err))
	return err == nil
}

func TestEveryKindIsDeniedWithItsField(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	for cluster, build := range map[string]fixture.Builder{
		"spec": fixture.RayCluster, "spec.rayClusterSpec": fixture.RayJob,
		"spec.rayClusterConfig": fixture.RayService, "spec.jobTemplate.spec.rayClusterSpec": fixture.RayCronJob,
	} {
		object := build(ns, mismatched)
		t.Run(object.GetKind(), func(t *testing.T) {
			answer := gate.Create(t, kube.Account, object)
			assert.True(t, apierrors.IsForbidden(answer.Err), "got %v", answer.Err)
			require.ErrorContains(t, answer.Err, "["+mismatchRule+"] "+cluster+".workerGroupSpecs[0].template.spec.containers[0].image: ")
			require.ErrorContains(t, answer.Err, "2.51.0")
			require.ErrorContains(t, answer.Err, "fix: ")
			assert.False(t, isStored(t, object))
		})
	}
}

func TestModes(t *testing.T) {
	t.Parallel()
	type severities = map[string]finding.Severity
	for name, tc := range map[string]struct {
		prefix string
		edits  edits
		stored bool
		want   severities
	}{
		"clean":                      {"test", nil, true, severities{}},
		"a warning admits":           {"test", edits{oldSubmitter}, true, severities{submitterRule: finding.Warning}},
		"a denial keeps its warning": {"test", edits{oldSubmitter, mismatched}, false, severities{mismatchRule: finding.Error, submitterRule: finding.Warning}},
		"all errors come at once":    {"strict", edits{mismatched}, false, severities{mismatchRule: finding.Error, noQueueRule: finding.Error}},
		"warn mode":                  {"warn", edits{oldSubmitter, mismatched}, true, severities{mismatchRule: finding.Warning, submitterRule: finding.Warning}},
		"audit mode":                 {"audit", edits{oldSubmitter, mismatched}, true, severities{}},
		"the annotation silences only the warning": {"test", edits{oldSubmitter, mismatched,
			set("metadata.annotations[raygate.io/ignore]", mismatchRule+","+submitterRule)}, false, severities{mismatchRule: finding.Error}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job := fixture.RayJob(namespace(t, tc.prefix), tc.edits...)
			answer := gate.Create(t, kube.Account, job)
			got := severities{}
			for _, f := range answer.Findings {
				got[f.Rule] = f.Severity
			}
			assert.Equal(t, tc.want, got)
			assert.Len(t, answer.Findings, len(tc.want))
			assert.Equal(t, tc.stored, isStored(t, job))
		})
	}
}

func TestDenialSaysThatTheLabelWasInjected(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	const injected = "the namespace's default LocalQueue"
	answer, _ := dryRun(t, fixture.RayJob(ns, fixture.Groups(7)))
	require.ErrorContains(t, answer.Err, injected)
	answer, _ = dryRun(t, fixture.RayJob(ns, fixture.Groups(7), label("default")))
	require.True(t, answer.Denied)
	assert.NotContains(t, answer.Err.Error(), injected)
}

// None of these may fail the call to the webhook, or draw an internal error.
func TestObjectsWithMissingPartsGetAClearAnswer(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	for name, edit := range map[string]fixture.Edit{
		"no spec":              fixture.Remove("spec"),
		"empty spec":           set("spec", "{}"),
		"no head":              fixture.Remove("cluster.headGroupSpec"),
		"empty head template":  set("cluster.headGroupSpec.template", "{}"),
		"no head containers":   set(fixture.HeadPod+".containers", "[]"),
		"no worker containers": set(fixture.WorkerPod+".containers", "[]"),
		"mistyped groups":      set("cluster.workerGroupSpecs", "three"),
	} {
		for _, build := range []fixture.Builder{fixture.RayCluster, fixture.RayJob, fixture.RayService, fixture.RayCronJob} {
			object := build(ns, edit)
			t.Run(name+"/"+object.GetKind(), func(t *testing.T) {
				answer, _ := dryRun(t, object)
				assert.True(t, answer.Denied || apierrors.IsInvalid(answer.Err), "got %v", answer.Err)
				assert.NotContains(t, answer.Rules(), "internal-error", answer.Findings)
			})
		}
	}
}

func TestOnlyTheOperatorIsTrustedWithAnOwnerReference(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "strict")
	require.NoError(t, kube.Apply(t.Context(), ns, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: ray}, rules: [{apiGroups: [ray.io], resources: ["*"], verbs: [create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: ray},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ray}, subjects: [{kind: Group, name: "system:authenticated"}]}`))
	child := fixture.OwnedBy("RayJob", "parent", "1")
	for name, tc := range map[string]struct {
		namespace, account string
		object             *fixture.Object
		trusted            bool
	}{
		"operator":                          {"ray-system", "kuberay-operator", fixture.RayCluster(ns, child), true},
		"operator's other home":             {"kuberay-system", "kuberay-operator", fixture.RayCluster(ns, fixture.OwnedBy("RayService", "parent", "1")), true},
		"operator without a reference":      {"ray-system", "kuberay-operator", fixture.RayCluster(ns), false},
		"operator's name in a team's space": {ns, "kuberay-operator", fixture.RayCluster(ns, child), false},
		"user's cluster":                    {ns, "user", fixture.RayCluster(ns, child), false},
		"user's cluster of a service":       {ns, "user", fixture.RayCluster(ns, fixture.OwnedBy("RayService", "parent", "1")), false},
		"user's job":                        {ns, "user", fixture.RayJob(ns, fixture.OwnedBy("RayCronJob", "parent", "1")), false},
	} {
		t.Run(name, func(t *testing.T) {
			account, err := kube.ServiceAccount(tc.namespace, tc.account)
			require.NoError(t, err)
			var answer gate.Answer
			// The API server learns of the RoleBinding through a cache.
			eventually(t, func(c *assert.CollectT) {
				answer = gate.Ask(t.Context(), func(ctx context.Context) error {
					return account.Client.Create(ctx, fixture.With(tc.object, mismatched), client.DryRunAll)
				})
				assert.True(c, answer.Err == nil || answer.Denied, "got %v", answer.Err)
			})
			assert.Equal(t, !tc.trusted, answer.Denied)
			if !tc.trusted {
				assert.Subset(t, answer.Rules(), []string{mismatchRule, noQueueRule})
			}
		})
	}
}
