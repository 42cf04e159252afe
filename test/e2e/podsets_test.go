//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// usage is one pod set's pods, and what they take from the quota in all, in thousandths.
type usage struct {
	Name  string
	Count int64
	Milli map[corev1.ResourceName]int64
}

func newUsage(name string, count int64, resources corev1.ResourceList, times int64) usage {
	u := usage{name, count, map[corev1.ResourceName]int64{}}
	for resource, amount := range resources {
		if total := amount.MilliValue() * times; total != 0 {
			u.Milli[resource] = total
		}
	}
	return u
}

func TestPodSetsEqualThoseOfTheRealWorkload(t *testing.T) {
	t.Parallel()
	container := func(name, extra string) string {
		return fmt.Sprintf("{name: %s, image: busybox:1.37, %s}", name, extra)
	}
	redis := set("cluster.gcsFaultToleranceOptions", "{redisAddress: 'redis:6379'}")
	for name, tc := range map[string]struct {
		build fixture.Builder
		edits []fixture.Edit
		// sidecar is the autoscaler's share, which raygate counts as Kueue does from 0.19 and this Kueue does not.
		sidecar map[corev1.ResourceName]int64
	}{
		"cluster":           {build: fixture.RayCluster},
		"service":           {build: fixture.RayService},
		"default submitter": {build: fixture.RayJob},
		"own submitter": {build: fixture.RayJob, edits: []fixture.Edit{
			set("spec.submitterPodTemplate", "{spec: {containers: [{name: submit, resources: {limits: {cpu: 250m}}}]}}")}},
		"submitter added for pull secrets": {build: fixture.RayJob, edits: []fixture.Edit{set(fixture.HeadPod+".imagePullSecrets", "[{name: registry}]")}},
		"submitter as a sidecar":           {build: fixture.RayJob, edits: []fixture.Edit{set("spec.submissionMode", "SidecarMode")}},
		"no submitter":                     {build: fixture.RayJob, edits: []fixture.Edit{set("spec.submissionMode", "HTTPMode")}},
		"most groups of a job":             {build: fixture.RayJob, edits: []fixture.Edit{fixture.Groups(6)}},
		"most groups of a cluster":         {build: fixture.RayCluster, edits: []fixture.Edit{fixture.Groups(7)}},
		"several hosts":                    {build: fixture.RayCluster, edits: []fixture.Edit{set(fixture.Workers+".numOfHosts", "4")}},
		"replicas left out":                {build: fixture.RayCluster, edits: []fixture.Edit{fixture.Remove(fixture.Workers + ".replicas")}},
		"replicas above the maximum":       {build: fixture.RayCluster, edits: []fixture.Edit{set(fixture.Workers+".replicas", "7")}},
		"suspended group":                  {build: fixture.RayCluster, edits: []fixture.Edit{set(fixture.Workers+".suspend", "true")}},
		"capitals in a group's name":       {build: fixture.RayCluster, edits: []fixture.Edit{set(fixture.Workers+".groupName", "BigWorkers")}},
		"limits only, with GPUs": {build: fixture.RayCluster, edits: []fixture.Edit{
			set(fixture.WorkerContainer+".resources", "{limits: {cpu: 1500m, memory: 6G, nvidia.com/gpu: 2}}")}},
		"init containers and sidecars": {build: fixture.RayCluster, edits: []fixture.Edit{
			set(fixture.WorkerPod+".containers[1]", container("logs", "resources: {requests: {cpu: 100m, memory: 1Gi}}")),
			set(fixture.WorkerPod+".initContainers[0]", container("proxy", "restartPolicy: Always, resources: {requests: {cpu: 200m, memory: 1Gi}}")),
			set(fixture.WorkerPod+".initContainers[1]", container("fetch", "resources: {limits: {cpu: 3}}"))}},
		"pod-level resources": {build: fixture.RayCluster, edits: []fixture.Edit{set(fixture.WorkerPod+".resources", "{requests: {cpu: 3, memory: 6Gi}}")}},
		"pod-level limits":    {build: fixture.RayCluster, edits: []fixture.Edit{set(fixture.WorkerPod+".resources", "{limits: {cpu: 3, memory: 6Gi}}")}},
		"Redis clean-up above the head's requests": {build: fixture.RayCluster, edits: []fixture.Edit{
			redis, set(fixture.HeadPod+".containers[0].resources.requests.cpu", "100m")}},
		"Redis clean-up and a head with limits only": {build: fixture.RayCluster, edits: []fixture.Edit{
			redis, fixture.Remove(fixture.HeadPod + ".containers[0].resources.requests")}},
		"autoscaler": {
			build:   fixture.RayCluster,
			edits:   []fixture.Edit{set("spec.enableInTreeAutoscaling", "true"), set("metadata.annotations["+kueue.ElasticAnnotation+"]", `"true"`)},
			sidecar: map[corev1.ResourceName]int64{corev1.ResourceCPU: 500, corev1.ResourceMemory: 512 << 20 * 1000},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t, "sums", nil)
			s.addQueue("batch")
			object := fixture.With(tc.build(s.name, queued), tc.edits...)
			require.NoError(t, gate.Create(t, kube.Account, object).Err)

			reserved := s.reserved()
			for resource, amount := range tc.sidecar {
				reserved[0].Milli[resource] += amount
			}
			assert.Equal(t, reserved, predicted(t, object))
		})
	}
}

// reserved waits for Kueue to admit the Workload, and returns what it charged to the queue.
func (s space) reserved() (sets []usage) {
	s.t.Helper()
	s.eventually(func(t *assert.CollectT) {
		status := s.workload(t).Status
		require.NotNil(t, status.Admission, "conditions: %v", status.Conditions)
		for _, assigned := range status.Admission.PodSetAssignments {
			sets = append(sets, newUsage(string(assigned.Name), int64(*assigned.Count), assigned.ResourceUsage, 1))
		}
	})
	return sets
}

func predicted(t *testing.T, object *fixture.Object) (sets []usage) {
	t.Helper()
	data, err := object.MarshalJSON()
	require.NoError(t, err)
	view, err := workload.Decode(object.GetAPIVersion(), object.GetKind(), data)
	require.NoError(t, err)
	for _, podSet := range kueue.PodSets(view) {
		sets = append(sets, newUsage(podSet.Name, podSet.Count, podSet.Requests, podSet.Count))
	}
	return sets
}

func TestPodSetLimitFollowsTheWorkloadCRD(t *testing.T) {
	s := newSpace(t, "limit", nil)
	s.addQueue("batch")
	// With its head and submitter, this job has nine pod sets.
	job := fixture.RayJob(s.name, queued, fixture.Groups(7))
	awaitRules := func(rules ...string) {
		s.eventually(func(c *assert.CollectT) {
			assert.ElementsMatch(c, rules, gate.Create(t, kube.Account, job.DeepCopy(), client.DryRunAll).Rules())
		})
	}
	awaitRules("kueue-too-many-podsets")

	shipped := setPodSetLimit(t, 10)
	defer func() {
		setPodSetLimit(t, shipped)
		job.SetName("another")
		awaitRules("kueue-too-many-podsets")
	}()
	awaitRules()
	require.NoError(t, gate.Create(t, kube.Account, job.DeepCopy()).Err)
	assert.Len(t, s.reserved(), 9)
	assert.EqualValues(t, kueue.DefaultMaxPodSets, shipped)
}

// setPodSetLimit edits the Workload CRD as a newer Kueue would, and returns the limit that it had.
func setPodSetLimit(t *testing.T, limit int64) (before int64) {
	t.Helper()
	require.NoError(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := kube.Client.Get(t.Context(), client.ObjectKey{Name: "workloads." + kueue.APIGroup}, &crd); err != nil {
			return err
		}
		for _, version := range crd.Spec.Versions {
			root := version.Schema.OpenAPIV3Schema
			maxItems := root.Properties["spec"].Properties["podSets"].MaxItems
			before, *maxItems = *maxItems, limit
			*root.Properties["status"].Properties["admission"].Properties["podSetAssignments"].MaxItems = limit
		}
		return kube.Client.Update(t.Context(), &crd)
	}))
	return before
}
