//go:build e2e

package why

import (
	"fmt"
	"strings"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/test/internal/fixture"
)

const (
	queueLabel = "metadata.labels[kueue.x-k8s.io/queue-name]"
	jobHead    = "spec.rayClusterSpec.headGroupSpec.template.spec"
	jobWorker  = "spec.rayClusterSpec.workerGroupSpecs[0].template.spec"
	ownWorker  = "spec.workerGroupSpecs[0].template.spec"
	resources  = ".containers[0].resources"
)

// state is one way to be stuck. Its object is named "sample".
type state struct {
	name, kind string
	bringAbout func(s space)
	want
}

// check asks as a tenant, and as an administrator.
func check(t *testing.T, states []state) {
	t.Parallel()
	for _, state := range states {
		t.Run(state.name, func(t *testing.T) {
			t.Parallel()
			s, object := newSpace(t, "why"), strings.ToLower(state.kind)+"/sample"
			state.bringAbout(s)
			s.expect(tenant, object, state.want)
			s.expect(kube.Account, object, state.want)
			if testing.Verbose() {
				t.Log("\n" + s.run(t, tenant, "-n", s.name, object).stdout)
			}
		})
	}
}

func TestStuckInKueue(t *testing.T) {
	check(t, []state{
		{"quota that others use", "RayJob", func(s space) {
			s.addQueue(localQueue)
			s.create(fixture.RayJob, named("first"), queued, gpus(3))
			s.scheduled(workers, 2)
			s.create(fixture.RayJob, queued, gpus(2))
		}, want{state: "waiting", cause: "quota-short", field: queueLabel, short: "2 nvidia.com/gpu", says: "is short of 2 nvidia.com/gpu"}},

		{"quota that is too small", "RayJob", func(s space) {
			s.addQueue(localQueue)
			s.create(fixture.RayJob, queued, gpus(6))
		}, want{state: "blocked", cause: "quota-never", field: queueLabel, short: "4 nvidia.com/gpu", says: "can never admit it", rule: "kueue-over-quota"}},

		{"a missing queue", "RayCluster", func(s space) {
			s.addQueue(localQueue)
			s.create(fixture.RayCluster, set(fixture.QueueLabel, "bacth"))
		}, want{state: "blocked", cause: "queue-missing", field: queueLabel, says: "LocalQueue bacth doesn't exist", rule: "kueue-queue-missing"}},

		{"a stopped queue", "RayService", func(s space) {
			s.addQueue(localQueue, set("spec.stopPolicy", "Hold"))
			s.create(fixture.RayService, queued)
		}, want{state: "blocked", cause: "queue-stopped", field: queueLabel, says: "LocalQueue batch is inactive", rule: "kueue-queue-stopped"}},

		{"a service that is resumed without its cluster", "RayService", func(s space) {
			s.addQueue(localQueue, set("spec.stopPolicy", "Hold"))
			s.create(fixture.RayService, queued)
			s.eventually(func(t *assert.CollectT) {
				var clusters rayv1.RayClusterList
				require.NoError(t, kube.Client.List(s.t.Context(), &clusters, client.InNamespace(s.name)))
				assert.NotEmpty(t, clusters.Items)
			})
			s.addQueue(localQueue, set("spec.stopPolicy", "None"))
		}, want{state: "blocked", cause: "suspended", field: queueLabel, says: "is still suspended", rule: "kueue-service-never-resumed"}},

		{"a missing flavor", "RayJob", func(s space) {
			s.addQueue(clusterQueue, set("spec.resourceGroups[0].flavors[0].name", "gone"))
			s.create(fixture.RayJob, queued)
		}, want{state: "blocked", cause: "queue-inactive", field: queueLabel, says: "is inactive", rule: "kueue-flavor-missing"}},

		{"a namespace that the queue does not select", "RayJob", func(s space) {
			s.addQueue(clusterQueue, set("spec.namespaceSelector", "{matchLabels: {team: other}}"))
			s.create(fixture.RayJob, queued)
		}, want{state: "blocked", cause: "queue-namespace", field: queueLabel, says: "doesn't match ClusterQueue selector", rule: "kueue-namespace-not-selected"}},

		{"a resource without quota", "RayJob", func(s space) {
			s.addQueue(localQueue)
			s.create(fixture.RayJob, queued, set(fixture.WorkerContainer+".resources.limits[amd.com/gpu]", "1"))
		}, want{state: "blocked", cause: "resource-not-covered", field: jobWorker + resources, says: "no quota for amd.com/gpu", rule: "kueue-resource-not-covered"}},

		{"a selector that no flavor has", "RayJob", func(s space) {
			s.addQueue(flavor)
			s.create(fixture.RayJob, queued, set(fixture.WorkerPod+".nodeSelector.pool", "a100"))
		}, want{state: "blocked", cause: "flavor-mismatch", field: jobWorker + ".nodeSelector", adminField: jobWorker + ".nodeSelector.pool", says: `suits group "workers"`, rule: "kueue-flavor-mismatch"}},

		{"an admission check", "RayJob", func(s space) {
			s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: %s}, spec: {controllerName: example.com/budget}}`, s.name)
			admissionCheck := &kueueapi.AdmissionCheck{}
			admissionCheck.Name = s.name
			require.NoError(s.t, kube.Client.Status().Patch(s.t.Context(), admissionCheck, merge(`{"status": {"conditions": [
				{"type": "Active", "status": "True", "reason": "Active", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)))
			s.addQueue(clusterQueue, set("spec.admissionChecksStrategy.admissionChecks", "[{name: "+s.name+"}]"))
			s.create(fixture.RayJob, queued, gpus(1))
		}, want{state: "waiting", cause: "admission-check", says: "waits for admission check", idle: 2}},

		{"a deactivated Workload", "RayCluster", func(s space) {
			s.addQueue(localQueue)
			s.create(fixture.RayCluster, queued, gpus(6))
			s.eventually(func(t *assert.CollectT) {
				var workloads kueueapi.WorkloadList
				require.NoError(t, kube.Client.List(s.t.Context(), &workloads, client.InNamespace(s.name)))
				require.Len(t, workloads.Items, 1)
				require.NoError(t, kube.Client.Patch(s.t.Context(), &workloads.Items[0], merge(`{"spec": {"active": false}}`)))
			})
		}, want{state: "blocked", cause: "workload-deactivated", says: "kubectl patch workload"}},

		{"more pod sets than a Workload holds", "RayJob", func(s space) {
			s.addQueue(localQueue)
			s.create(fixture.RayJob, queued, fixture.Groups(7))
		}, want{state: "blocked", cause: "not-queued", field: "spec.rayClusterSpec.workerGroupSpecs", says: "pod sets", rule: "kueue-too-many-podsets"}},
	})
}

func TestStuckBeforeThePodsHaveNodes(t *testing.T) {
	check(t, []state{
		{"a spec that KubeRay refuses", "RayJob", func(s space) {
			s.create(fixture.RayJob, set("spec.shutdownAfterJobFinishes", "false"), set("spec.ttlSecondsAfterFinished", "60"))
		}, want{state: "blocked", cause: "invalid", field: "spec.ttlSecondsAfterFinished", says: "create it again", rule: "job-ttl-without-shutdown"}},

		{"a spec that KubeRay refuses in an event", "RayCluster", func(s space) {
			s.create(fixture.RayCluster, set(fixture.Workers+".minReplicas", "9"))
		}, want{state: "blocked", cause: "invalid", field: "spec.workerGroupSpecs[0].minReplicas", says: "The RayCluster spec is invalid", rule: "replicas-bounds"}},

		{"a schedule that does not parse", "RayCronJob", func(s space) {
			s.create(fixture.RayCronJob, set("spec.schedule", "daily"))
		}, want{state: "blocked", cause: "invalid", field: "spec.schedule", says: "creates no jobs", rule: "cron-schedule"}},

		{"a scheduled job without its queue", "RayCronJob", func(s space) {
			cron := s.create(fixture.RayCronJob, set("spec.schedule", `"0 0 1 1 *"`), set("spec.jobTemplate."+fixture.QueueLabel, "batch"))
			// The schedule's last time then lies after the last job.
			require.NoError(s.t, kube.Client.Status().Patch(s.t.Context(), cron, merge(`{"status": {"lastScheduleTime": "2020-06-01T00:00:00Z"}}`)))
		}, want{state: "blocked", cause: "queue-missing", field: "spec.jobTemplate." + queueLabel, says: "RayJob sample-", rule: "kueue-queue-missing"}},

		{"suspended outside any queue", "RayCluster", func(s space) {
			s.create(fixture.RayCluster, set("spec.suspend", "true"))
		}, want{state: "blocked", cause: "suspended", field: "spec.suspend", says: "no queue will resume it"}},

		{"a selected cluster that does not exist", "RayJob", func(s space) {
			s.create(fixture.RayJob, fixture.Remove("spec.rayClusterSpec"), set("spec.clusterSelector", "{ray.io/cluster: gone}"))
		}, want{state: "blocked", cause: "cluster-missing", field: "spec.clusterSelector[ray.io/cluster]", says: "It must be created manually", rule: "job-cluster-not-found"}},

		{"Pod Security", "RayJob", func(s space) {
			s.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: baseline}}}`, s.name)
			s.create(fixture.RayJob, set(fixture.HeadPod+".hostNetwork", "true"))
		}, want{state: "blocked", cause: "pod-refused", field: jobHead, says: "violates PodSecurity", rule: "namespace-pod-security"}},

		{"a missing ServiceAccount", "RayCluster", func(s space) {
			s.create(fixture.RayCluster, set(fixture.WorkerPod+".serviceAccountName", "trainer"))
		}, want{state: "blocked", cause: "pod-refused", field: ownWorker + ".serviceAccountName", says: `serviceaccount "trainer" not found`, rule: "missing-service-account"}},

		{"a ResourceQuota that is too small", "RayCluster", func(s space) {
			s.limitGPUs(3)
			s.create(fixture.RayCluster, gpus(2))
		}, want{state: "blocked", cause: "namespace-quota", field: ownWorker + resources, says: "can never hold", idle: 2, rule: "namespace-quota"}},

		{"a ResourceQuota that others use", "RayCluster", func(s space) {
			s.limitGPUs(7)
			s.create(fixture.RayCluster, named("first"), gpus(3))
			s.scheduled(workers, 2)
			s.create(fixture.RayCluster, gpus(3))
		}, want{state: "waiting", cause: "namespace-quota", field: ownWorker + resources, short: "2 requests.nvidia.com/gpu", says: "exceeded quota"}},

		{"a pod that is larger than any node", "RayJob", func(s space) {
			s.create(fixture.RayJob, gpus(16))
		}, want{state: "blocked", cause: "no-node", field: jobWorker + resources, says: "Insufficient nvidia.com/gpu", rule: "nodes-none-fits"}},

		{"pods that do not fit together", "RayJob", func(s space) {
			s.create(fixture.RayJob, gpus(5))
		}, want{state: "blocked", cause: "no-node", field: jobWorker + resources, adminField: "spec.rayClusterSpec.workerGroupSpecs[0].replicas", idle: 5, rule: "nodes-too-few",
			says: "Insufficient nvidia.com/gpu", tenantSees: "waiting nodes-full"}},

		{"nodes that others fill", "RayJob", func(s space) {
			s.create(fixture.RayCluster, named("first"), gpus(2))
			s.scheduled(workers, 2)
			s.create(fixture.RayJob, gpus(3))
		}, want{state: "waiting", cause: "nodes-full", field: jobWorker + resources, says: "1 of its 2 pods", idle: 3}},

		{"a missing claim", "RayCluster", func(s space) {
			s.create(fixture.RayCluster, set(fixture.WorkerPod+".volumes", "[{name: data, persistentVolumeClaim: {claimName: data}}]"))
		}, want{state: "blocked", cause: "volume", field: ownWorker + ".volumes[0].persistentVolumeClaim.claimName", says: `"data" not found`, rule: "missing-claim"}},
	})
}

// limitGPUs waits until the controller manager has counted the ResourceQuota.
func (s space) limitGPUs(n int) {
	s.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: gpus}, spec: {hard: {requests.nvidia.com/gpu: "%d"}}}`, n)
	s.eventually(func(t *assert.CollectT) {
		var quota corev1.ResourceQuota
		require.NoError(t, kube.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.name, Name: "gpus"}, &quota))
		assert.NotEmpty(t, quota.Status.Used)
	})
}

func TestStuckOnTheNodes(t *testing.T) {
	check(t, []state{
		{"an image that cannot be pulled", "RayJob", func(s space) {
			s.addQueue(localQueue)
			s.create(fixture.RayJob, queued, gpus(4))
			s.report(head, 1, waiting("ray", "ImagePullBackOff", "Back-off pulling image"))
		}, want{state: "blocked", cause: "image-pull", field: jobHead + ".containers[0].image", says: fixture.Image, idle: 8}},

		{"a missing ConfigMap", "RayCluster", func(s space) {
			s.create(fixture.RayCluster, set(fixture.WorkerContainer+".envFrom", "[{configMapRef: {name: settings}}]"))
			s.report(workers, 2, waiting("ray", "CreateContainerConfigError", `configmap "settings" not found`))
		}, want{state: "blocked", cause: "container-config", field: ownWorker + ".containers[0].envFrom[0].configMapRef.name", says: `configmap "settings" not found`, rule: "missing-config"}},

		{"workers of another Ray version", "RayJob", func(s space) {
			s.create(fixture.RayJob, set(fixture.WorkerContainer+".image", "rayproject/ray:2.51.0"))
			s.report(head, 1, ready)
			s.report(workers, 2, crashLoop("Error", 1))
		}, want{state: "blocked", cause: "crash", field: jobWorker + ".containers[0].image", says: "exit code 1", rule: "version-worker-mismatch"}},

		{"a head that runs out of memory", "RayService", func(s space) {
			s.create(fixture.RayService)
			s.report(head, 1, crashLoop("OOMKilled", 137))
		}, want{state: "blocked", cause: "out-of-memory", field: "spec.rayClusterConfig.headGroupSpec.template.spec" + resources + ".limits.memory", says: "its limit is 4Gi"}},
	})
}

func TestStuckWithAReadyCluster(t *testing.T) {
	submitterWith := func(spec string) fixture.Edit {
		return set("spec.submitterPodTemplate.spec", fmt.Sprintf("{restartPolicy: Never, %s containers: [{name: submit, image: %q}]}", spec, fixture.Image))
	}
	overHTTP := func(status string) fixture.Edit {
		return func(o *fixture.Object) {
			set("spec.submissionMode", "HTTPMode")(o)
			set("spec.jobId", status)(o)
		}
	}
	check(t, []state{
		{"a submitter whose pod is refused", "RayJob", func(s space) {
			s.create(fixture.RayJob, gpus(2), submitterWith("serviceAccountName: submitter,"))
			s.start()
		}, want{state: "blocked", cause: "pod-refused", field: "spec.submitterPodTemplate.spec.serviceAccountName", says: "the pods of the submitter", idle: 4, rule: "missing-service-account"}},

		{"a submitter whose Job is refused", "RayJob", func(s space) {
			s.create(fixture.RayJob, submitterWith(""), set("spec.submitterPodTemplate.spec.restartPolicy", "Always"))
			s.start()
		}, want{state: "blocked", cause: "child-refused", field: "spec.submitterPodTemplate.spec.restartPolicy", says: "Failed to create new Kubernetes Job", rule: "pod-restart-policy"}},

		{"a submitter whose image cannot be pulled", "RayJob", func(s space) {
			s.create(fixture.RayJob, submitterWith(""))
			s.start()
			s.report(submitter, 1, waiting("submit", "ErrImagePull", "unauthorized"))
		}, want{state: "blocked", cause: "image-pull", field: "spec.submitterPodTemplate.spec.containers[0].image", says: "unauthorized"}},

		{"an interactive job that nobody submits", "RayJob", func(s space) {
			s.create(fixture.RayJob, gpus(1), set("spec.submissionMode", "InteractiveMode"), fixture.Remove("spec.entrypoint"))
			s.start()
		}, want{state: "blocked", cause: "awaiting-submission", field: "spec.jobId", says: "InteractiveMode", idle: 2}},

		{"an entrypoint that fits no pod", "RayJob", func(s space) {
			s.create(fixture.RayJob, overHTTP("PENDING"), gpus(1), set("spec.entrypointNumGpus", "2"))
			s.start()
		}, want{state: "blocked", cause: "job-pending", field: "spec.entrypointNumGpus", says: "the mock's job is PENDING", idle: 2, rule: "entrypoint-fits-no-node"}},

		{"a job that failed", "RayJob", func(s space) {
			s.create(fixture.RayJob, overHTTP("FAILED"))
			s.start()
		}, want{state: "failed", cause: "job-failed", says: "the mock's job is FAILED"}},

		{"a finished job that keeps its cluster", "RayJob", func(s space) {
			s.create(fixture.RayJob, overHTTP("SUCCEEDED"), gpus(4), set("spec.shutdownAfterJobFinishes", "false"))
			s.start()
		}, want{state: "blocked", cause: "cluster-left-running", field: "spec.shutdownAfterJobFinishes", says: "its cluster still runs", idle: 8, rule: "lifecycle-cluster-left-running"}},

		{"a Serve application that does not import", "RayService", func(s space) {
			s.create(fixture.RayService, gpus(1))
			s.start()
		}, want{state: "blocked", cause: "serve-failed", field: "spec.serveConfigV2", says: "ModuleNotFoundError", idle: 2}},

		{"a job that runs", "RayJob", func(s space) {
			s.create(fixture.RayJob, overHTTP("RUNNING"), gpus(4))
			s.start()
		}, want{state: "running", says: "Ray runs the job"}},

		{"a cluster that has lost its workers", "RayCluster", func(s space) {
			s.create(fixture.RayCluster, gpus(1))
			s.start()
			s.eventually(func(t *assert.CollectT) {
				r, _ := s.ask(t, tenant, "-n", s.name, "raycluster/sample")
				assert.Equal(t, "running", r.Objects[0].State)
				assert.Equal(t, "ready", r.Objects[0].Chain[0].Status)
			})
			s.report(workers, 2, crashLoop("OOMKilled", 137))
		}, want{state: "degraded", cause: "out-of-memory", field: ownWorker + resources + ".limits.memory", says: "2 of its 2 pods", idle: 2}},
	})
}
