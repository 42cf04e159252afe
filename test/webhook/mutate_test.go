package webhook_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

type edits = []fixture.Edit

// expectMutations checks the whole stored object: it must equal the sent one plus the wanted edits, each reported once.
func expectMutations(t *testing.T, sent *fixture.Object, want ...fixture.Edit) gate.Answer {
	t.Helper()
	stored := sent.DeepCopy()
	answer := gate.Create(t, kube.Account, stored)
	require.NoError(t, answer.Err)
	assert.Equal(t, unmutated(t, fixture.With(sent, want...)), contentOf(stored))
	assert.Len(t, answer.Changes, len(want))
	return answer
}

func label(queue string) fixture.Edit { return set(fixture.QueueLabel, queue) }

func TestQueueLabelAndSuspend(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		prefix string
		// queues says which of them are annotated as the default.
		queues     map[string]bool
		sent, want edits
	}{
		"no queue":                     {"test", nil, nil, nil},
		"a queue that is no default":   {"test", map[string]bool{"batch": false}, nil, nil},
		"named default":                {"test", map[string]bool{"default": false}, nil, edits{label("default"), suspended}},
		"annotated wins over named":    {"test", map[string]bool{"default": false, "gpu": true}, nil, edits{label("gpu"), suspended}},
		"own label wins":               {"test", map[string]bool{"batch": false, "gpu": true}, edits{queued}, edits{suspended}},
		"other labels stay":            {"test", map[string]bool{"gpu": true}, edits{set("metadata.labels.team", "ml")}, edits{label("gpu"), suspended}},
		"suspend false is overwritten": {"test", map[string]bool{"batch": false}, edits{queued, set("spec.suspend", "false")}, edits{suspended}},
		"already suspended":            {"test", map[string]bool{"batch": false}, edits{queued, suspended}, nil},
		"fallback":                     {"fallback", map[string]bool{"spare": false}, nil, edits{label("spare"), suspended}},
		"default wins over fallback":   {"fallback", map[string]bool{"gpu": true}, nil, edits{label("gpu"), suspended}},
		"default satisfies deny":       {"strict", map[string]bool{"gpu": true}, nil, edits{label("gpu"), suspended}},
		"mutations apply in warn mode": {"warn", map[string]bool{"gpu": true}, nil, edits{label("gpu"), suspended}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns := namespace(t, tc.prefix)
			for queue, annotated := range tc.queues {
				addQueue(t, ns, queue, map[bool]edits{true: {fixture.MarkDefault}}[annotated]...)
			}
			for _, object := range []*fixture.Object{fixture.RayCluster(ns), fixture.RayJob(ns, shutsDown)} {
				answer := expectMutations(t, fixture.With(object, tc.sent...), tc.want...)
				assert.Equal(t, map[string][]string{"fallback": {"kueue-fallback-queue"}}[name], answer.Rules())
			}
		})
	}
}

func TestPolicyQueueWinsOverTheNamespaceDefault(t *testing.T) {
	t.Parallel()
	require.NoError(t, kube.Apply(t.Context(), "", "{apiVersion: v1, kind: Namespace, metadata: {name: assigned}}"))
	addQueue(t, "assigned", "gpu", fixture.MarkDefault)
	addQueue(t, "assigned", "team")
	expectMutations(t, fixture.RayJob("assigned"), label("team"), suspended, shutsDown)
}

func TestJobDefaults(t *testing.T) {
	t.Parallel()
	const submitter = "spec.submitterPodTemplate.spec"
	never := set(submitter+".restartPolicy", "Never")
	image := func(list, image string) fixture.Edit { return set(submitter+"."+list+"[0].image", image) }
	added := func(image, extra string) fixture.Edit {
		return set(submitter, `{restartPolicy: Never, containers: [{name: ray-job-submitter, image: "`+image+`",
			resources: {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: "1", memory: 1Gi}}}], `+extra+`}`)
	}
	for name, tc := range map[string]struct {
		prefix     string
		sent, want edits
	}{
		"shutdown":                {"test", nil, edits{shutsDown}},
		"explicit false stays":    {"test", edits{set("spec.shutdownAfterJobFinishes", "false")}, nil},
		"keep-cluster annotation": {"test", edits{set("metadata.annotations[raygate.io/keep-cluster]", `"true"`)}, nil},
		"job of a cron job":       {"test", edits{fixture.OwnedBy("RayCronJob", "nightly", "1")}, nil},
		"deletion strategy": {"test", edits{
			set("spec.deletionStrategy", "{deletionRules: [{policy: DeleteCluster, condition: {jobStatus: SUCCEEDED}}]}")}, nil},
		"submitter's image and restart policy": {"test", edits{shutsDown, bareSubmitter}, edits{image("containers", fixture.Image), never}},
		"submitter's init container": {"test", edits{shutsDown, oldSubmitter, set(submitter+".initContainers", "[{name: wait}]")},
			edits{image("initContainers", fixture.Image)}},
		"submitter's own values stay": {"test", edits{shutsDown, oldSubmitter, set(submitter+".restartPolicy", "OnFailure")}, nil},
		"no submitter in HTTPMode":    {"image", edits{shutsDown, set("spec.submissionMode", "HTTPMode")}, nil},
		"policy's image in a template": {"image", edits{shutsDown, bareSubmitter},
			edits{image("containers", "registry.example.com/submitter:1"), never}},
		"template for the policy's image": {"image", edits{shutsDown}, edits{added("registry.example.com/submitter:1", "")}},
		"template for the head's pull secrets": {"test", edits{shutsDown, set(fixture.HeadPod+".imagePullSecrets", "[{name: registry}]")},
			edits{added(fixture.Image, "imagePullSecrets: [{name: registry}]")}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectMutations(t, fixture.RayJob(namespace(t, tc.prefix), tc.sent...), tc.want...)
		})
	}
}

func TestJobOnASelectedClusterGetsOnlyThatClustersImage(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	require.NoError(t, gate.Create(t, kube.Account, fixture.RayCluster(ns)).Err)
	job := fixture.RayJob(ns, fixture.Remove("cluster"), set("spec.clusterSelector", "{ray.io/cluster: sample}"), bareSubmitter)
	eventually(t, func(c *assert.CollectT) {
		answer, _ := dryRun(t, job)
		assert.NoError(c, answer.Err)
	})
	expectMutations(t, job,
		set("spec.submitterPodTemplate.spec.containers[0].image", fixture.Image), set("spec.submitterPodTemplate.spec.restartPolicy", "Never"))
}

func TestObjectsThatAreNeverMutated(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	for name, object := range map[string]*fixture.Object{
		"service":              fixture.RayService(ns),
		"cron job":             fixture.RayCronJob(ns),
		"cluster of a job":     fixture.RayCluster(ns, label("default"), fixture.OwnedBy("RayJob", "parent", "1")),
		"cluster of a service": fixture.RayCluster(ns, set("metadata.name", "served"), fixture.OwnedBy("RayService", "parent", "1")),
	} {
		t.Run(name, func(t *testing.T) { expectMutations(t, object) })
	}
}

func TestMutationsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "off")
	require.NoError(t, kube.ApplyObjects(t.Context(), ns, fixture.Queue("v1beta2", ns, "default")...))
	eventually(t, func(c *assert.CollectT) {
		answer, _ := dryRun(t, fixture.RayCluster(ns, label("default"), suspended))
		assert.Empty(c, answer.Findings)
	})
	expectMutations(t, fixture.RayJob(ns, set(fixture.HeadPod+".imagePullSecrets", "[{name: registry}]")))
	expectMutations(t, fixture.RayCluster(ns, label("default")))
}

func TestV1alpha1IsMutatedAndJudged(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	old := set("apiVersion", "ray.io/v1alpha1")
	expectMutations(t, fixture.RayJob(ns, old), label("default"), suspended, shutsDown)
	expectMutations(t, fixture.RayCluster(ns, old), label("default"), suspended)
	for _, build := range []fixture.Builder{fixture.RayJob, fixture.RayCluster, fixture.RayService} {
		answer, _ := dryRun(t, build(ns, old, mismatched))
		assert.True(t, answer.Denied)
		assert.Contains(t, answer.Rules(), mismatchRule)
	}
}
