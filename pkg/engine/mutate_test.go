package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Changes, as the catalogue writes them.
const (
	noShutdown   = "job.shutdownAfterJobFinishes: null"
	labelled     = "metadata.labels: {kueue.x-k8s.io/queue-name: mine}"
	selector     = "job.rayClusterSpec: null, job.clusterSelector: {ray.io/cluster: shared}"
	bareTemplate = "job.submitterPodTemplate.spec.containers: [{name: submit}]"
	pullSecret   = "headPod.imagePullSecrets: [{name: registry}]"
)

func ownedBy(kind string) string {
	return "metadata.ownerReferences: [{apiVersion: ray.io/v1, kind: " + kind + ", name: parent, uid: u, controller: true}]"
}

func TestMutations(t *testing.T) {
	const (
		named     = "{kind: LocalQueue, metadata: {name: default, namespace: ml}}"
		annotated = "{kind: LocalQueue, metadata: {name: chosen, namespace: ml, annotations: {kueue.x-k8s.io/default-queue: 'True'}}}"
		shared    = "{kind: RayCluster, metadata: {name: shared, namespace: ml}, spec: {headGroupSpec: {template: {spec: {containers: [{image: 'shared:1'}]}}}}}"
		mapped    = "kueue: {queues: {ml: mapped}}"
		resources = "resources: {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: '1', memory: 1Gi}}"

		queuedServices = "kueue: {queueServices: true, queues: {ml: mapped}}\n"
	)
	queue := func(name string) string {
		return "{metadata: {labels: {kueue.x-k8s.io/queue-name: " + name + "}}, spec: {suspend: true}}"
	}
	for name, tc := range map[string]struct {
		kind, changes, policy string
		standIns              []string
		withoutKueue          bool
		want                  string
	}{
		"nothing to do":             {kind: "RayJob", want: "{}"},
		"own label wins":            {kind: "RayJob", changes: labelled, policy: mapped, want: "spec: {suspend: true}"},
		"policy before LocalQueues": {kind: "RayCluster", policy: mapped, standIns: []string{annotated}, want: queue("mapped")},
		"annotated before named":    {kind: "RayJob", standIns: []string{named, annotated}, want: queue("chosen")},
		"named before fallback":     {kind: "RayJob", policy: "kueue: {whenNoQueue: fallback, fallbackQueue: f}", standIns: []string{named}, want: queue("default")},
		"fallback":                  {kind: "RayJob", policy: "kueue: {whenNoQueue: fallback, fallbackQueue: f}", want: queue("f")},
		"other labels stay":         {kind: "RayJob", changes: "metadata.labels: {team: a}", policy: mapped, want: queue("mapped")},
		"an empty label is none":    {kind: "RayJob", changes: "metadata.labels: {kueue.x-k8s.io/queue-name: ''}", policy: mapped, want: queue("mapped")},
		"for Volcano":               {kind: "RayJob", changes: "metadata.labels: {ray.io/scheduler-name: volcano}", policy: mapped, want: "{}"},
		"for YuniKorn":              {kind: "RayJob", changes: "metadata.labels: {yunikorn.apache.org/queue: root.a}", policy: mapped, want: "{}"},
		"for KAI":                   {kind: "RayCluster", changes: "metadata.labels: {kai.scheduler/queue: a}", policy: mapped, want: "{}"},
		"no integration":            {kind: "RayJob", policy: "kueue: {queues: {default: d}, integrations: [ray.io/raycluster]}", want: "{}"},
		"no integration, labelled":  {kind: "RayJob", changes: labelled, policy: "kueue: {integrations: [batch/job]}", want: "{}"},
		"unmanaged namespace": {kind: "RayJob", changes: labelled,
			policy: "kueue: {managedJobsNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: other}}}", want: "{}"},
		"in an AppWrapper": {kind: "RayJob", policy: mapped, want: "{}",
			changes: "metadata.ownerReferences: [{apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, name: a, uid: u, controller: true}]"},
		"DeleteNone":                   {kind: "RayJob", changes: noShutdown + ", spec.deletionPolicy: DeleteNone", want: "{}"},
		"no metadata":                  {kind: "RayJob", changes: "metadata: null", policy: "kueue: {queues: {default: d}}", want: queue("d")},
		"no spec":                      {kind: "RayCluster", changes: "spec: null", policy: mapped, want: "{}"},
		"suspend false is overwritten": {kind: "RayCluster", changes: labelled + ", spec.suspend: false", want: "spec: {suspend: true}"},
		"without Kueue":                {kind: "RayJob", changes: labelled + "," + noShutdown, withoutKueue: true, want: "spec: {shutdownAfterJobFinishes: true}"},
		"without Kueue, no label":      {kind: "RayCluster", policy: mapped, withoutKueue: true, want: "{}"},
		"selector":                     {kind: "RayJob", changes: selector + "," + noShutdown, policy: mapped, want: "{}"},
		"selector beside a spec":       {kind: "RayJob", changes: labelled + ", job.clusterSelector: {a: b}", want: "{}"},
		"child cluster":                {kind: "RayCluster", changes: labelled + "," + ownedBy("RayService"), want: "{}"},
		"cluster of another owner":     {kind: "RayCluster", changes: labelled + "," + ownedBy("Pipeline"), want: "spec: {suspend: true}"},
		"RayService":                   {kind: "RayService", changes: labelled, want: "{}"},
		"RayCronJob":                   {kind: "RayCronJob", changes: bareTemplate, policy: mapped, want: "{}"},
		"explicit false stays":         {kind: "RayJob", changes: "job.shutdownAfterJobFinishes: false", want: "{}"},
		"deletionStrategy":             {kind: "RayJob", changes: noShutdown + ", job.deletionStrategy: {}", want: "{}"},
		"keep-cluster":                 {kind: "RayJob", changes: noShutdown + ", metadata.annotations: {raygate.io/keep-cluster: 'true'}", want: "{}"},
		"unqueued job of a RayCronJob": {kind: "RayJob", changes: noShutdown + "," + ownedBy("RayCronJob"), want: "{}"},
		"queued job of a RayCronJob":   {kind: "RayJob", changes: noShutdown + "," + labelled + "," + ownedBy("RayCronJob"), want: "spec: {suspend: true, shutdownAfterJobFinishes: true}"},
		"submitter outside K8sJobMode": {kind: "RayJob", changes: bareTemplate + ", job.submissionMode: HTTPMode", want: "{}"},
		"submitter without containers": {kind: "RayJob", changes: "job.submitterPodTemplate: {}", want: "{}"},
		"queued service": {
			kind: "RayService", policy: queuedServices + "kuberay: {version: '1.6'}",
			want: "{metadata: {labels: {kueue.x-k8s.io/queue-name: mapped}}, spec: {rayClusterConfig: {suspend: true}}}",
		},
		"service under an older KubeRay": {
			kind: "RayService", policy: queuedServices + "kuberay: {version: '1.6.0'}", want: "{}",
		},
		"service under a newer KubeRay": {
			kind: "RayService", policy: queuedServices + "kuberay: {version: '1.7'}", want: "{}",
		},
		"all turned off": {
			kind: "RayJob", changes: noShutdown + "," + bareTemplate, want: "{}",
			policy: mapped + "\ndefaults: {queue: false, suspend: false, shutdownAfterJobFinishes: false, submitter: false}",
		},
		"suspend turned off": {kind: "RayJob", changes: labelled, policy: "defaults: {suspend: false}", want: "{}"},
		"submitter images": {
			kind: "RayJob", changes: "job.submitterPodTemplate.spec: {containers: [{name: a}, {name: b, image: own}], initContainers: [{name: c, image: ''}]}",
			want: `spec: {submitterPodTemplate: {spec: {restartPolicy: Never, initContainers: [{name: c, image: "rayproject/ray:2.54.0"}],
				containers: [{name: a, image: "rayproject/ray:2.54.0"}, {name: b, image: own}]}}}`,
		},
		"selected cluster's image": {
			kind: "RayJob", changes: selector + "," + bareTemplate + ", job.submitterPodTemplate.spec.restartPolicy: OnFailure", standIns: []string{shared},
			want: "spec: {submitterPodTemplate: {spec: {containers: [{name: submit, image: 'shared:1'}]}}}",
		},
		"template for the policy's image": {
			kind: "RayJob", policy: "defaults: {submitterImage: 'small:1'}",
			want: "spec: {submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: ray-job-submitter, image: 'small:1', " + resources + "}]}}}",
		},
		"template for pull secrets": {
			kind: "RayJob", changes: pullSecret,
			want: `spec: {submitterPodTemplate: {spec: {restartPolicy: Never, imagePullSecrets: [{name: registry}],
				containers: [{name: ray-job-submitter, image: "rayproject/ray:2.54.0", ` + resources + "}]}}}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e, req := newEngine(t, tc.policy, tc.standIns...), object(t, tc.kind, tc.changes)
			e.Store.SetKueue(!tc.withoutKueue, 0)
			assert.JSONEq(t, string(toJSON(t, tc.want)), difference(t, e, req))
			assert.Empty(t, e.Mutate(update(req, req)), "an update gets no defaults")
		})
	}
}

func TestAnUpdateKeepsTheStoredSubmitter(t *testing.T) {
	e := newEngine(t, "kueue: {queues: {ml: batch}}")
	stored := object(t, "RayJob", "job.submitterPodTemplate.spec: {restartPolicy: OnFailure, containers: [{name: a, image: 'a:1'}, {name: b, image: 'b:1'}]}")
	updated := update(stored, object(t, "RayJob", noShutdown, "job.submitterPodTemplate.spec.containers: [{name: b, image: 'b:2'}, {name: a}, {name: new}]"))
	want := "spec: {submitterPodTemplate: {spec: {restartPolicy: OnFailure, containers: [{name: b, image: 'b:2'}, {name: a, image: 'a:1'}, {name: new}]}}}"
	assert.JSONEq(t, string(toJSON(t, want)), difference(t, e, updated))
	assert.Empty(t, newEngine(t, "defaults: {submitter: false}").Mutate(updated))
}
