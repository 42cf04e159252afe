//go:build e2e

package releases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/release"
)

// Kueue runs with its default configuration, and raygate is told no more than that and the release.
func TestKueue(t *testing.T) {
	for _, version := range listed(*kueueFlag) {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			module, binary := program(t, "kueue", cluster.KueueModule, version)
			c, err := cluster.Start()
			require.NoError(t, err)
			t.Cleanup(c.Stop)
			manager, err := release.StartKueue(t.Context(), c, module, binary)
			require.NoError(t, err)
			require.NoError(t, manager.WaitFor(func() error { return c.ApplyObjects(t.Context(), "", fixture.Queue("v1beta2", "default", "probe")...) }))
			compareAdmissions(t, c, version)
		})
	}
}

// neverAdmitted matches the findings, of any severity, which say that Kueue refuses an object or keeps it waiting.
var neverAdmitted = regexp.MustCompile(`^kueue-(too-many-podsets|autoscaling-not-elastic|over-quota|resource-not-covered|label-invalid|selector-unmanaged|topology-.*)$`)

func compareAdmissions(t *testing.T, c *cluster.Cluster, version string) {
	trials := slices.DeleteFunc(trialsOf(t, func(e catalog.Example) bool {
		return dependsOn(e.Rule, platform.Kueue) && e.Kind != workload.RayCronJob
	}), func(tr *trial) bool { return !facts.Has(tr.object.GetLabels(), kueue.QueueLabel) })
	predicted, refusals := map[*trial][]string{}, map[*trial]error{}
	for _, tr := range trials {
		tr.object.SetNamespace(c.Namespace(t))
		queues := queuesOf(t, tr)
		require.NoError(t, c.ApplyObjects(t.Context(), "", queues...))
		for _, f := range judge(t, fmt.Sprintf("kueue: {version: %q}", version), append(queues, tr.object)...) {
			if neverAdmitted.MatchString(f.Rule) {
				predicted[tr] = append(predicted[tr], f.Message)
			}
		}
		// raygate would have done this. Without it, Kueue's own patch breaks a group that has no rayStartParams.
		if tr.object.GetKind() != workload.RayService && fixture.Get(tr.object, "spec.clusterSelector") == nil {
			fixture.Set("spec.suspend", "true")(tr.object)
		}
		refusals[tr] = c.Client.Create(t.Context(), tr.object)
	}
	admitted := map[string]bool{}
	await(func() int {
		var workloads kueueapi.WorkloadList
		require.NoError(t, c.Client.List(t.Context(), &workloads))
		for _, w := range workloads.Items {
			admitted[w.Namespace] = admitted[w.Namespace] || meta.IsStatusConditionTrue(w.Status.Conditions, kueueapi.WorkloadAdmitted)
		}
		return count(trials, func(tr *trial) bool {
			return predicted[tr] == nil && refusals[tr] == nil && !admitted[tr.object.GetNamespace()]
		})
	})
	for _, tr := range trials {
		assert.Equal(t, admitted[tr.object.GetNamespace()], predicted[tr] == nil, "%s: raygate says %v, and Kueue's webhook %v", tr.name, predicted[tr], refusals[tr])
	}
	t.Logf("%d objects, of which %d were predicted not to be admitted", len(trials), len(predicted))
}

// queuesOf returns an example's queues under names of its own, or else a queue with room.
func queuesOf(t *testing.T, tr *trial) []*fixture.Object {
	namespace := tr.object.GetNamespace()
	var own []*fixture.Object
	for _, manifest := range tr.example.StandIns(tr.bad) {
		manifest = regexp.MustCompile(`\b(shared|lender|all)\b`).ReplaceAllString(manifest, namespace+"-$1")
		objects, err := cluster.Decode(strings.ReplaceAll(manifest, "namespace: "+catalog.Namespace, "namespace: "+namespace))
		require.NoError(t, err)
		if objects[0].GroupVersionKind().Group == kueue.APIGroup {
			own = append(own, objects[0])
		}
	}
	if own == nil {
		name := tr.object.GetLabels()[kueue.QueueLabel]
		if !kubename.Subdomain(name) {
			name = "batch"
		}
		return fixture.Queue("v1beta2", namespace, name)
	}
	flavors, err := cluster.Decode("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: standard}}\n---\n" +
		"{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}}")
	require.NoError(t, err)
	return append(flavors, own...)
}
