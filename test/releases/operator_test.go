//go:build e2e

package releases

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/workload"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
)

// operator is one release of KubeRay on a cluster of its own, with stand-ins for the kubelet and for Ray's dashboard.
type operator struct {
	*cluster.Cluster
	t       *testing.T
	release platform.Release
	// policy describes it to raygate.
	policy string
	// submitted holds the namespaces whose dashboard was sent a job.
	submitted sync.Map

	process *process.Process
	restart func()
}

func startOperator(t *testing.T, version string) *operator {
	t.Helper()
	module, binary := program(t, "kuberay", cluster.KubeRayModule, version)
	c, err := cluster.StartWith(module)
	require.NoError(t, err)
	t.Cleanup(c.Stop)
	require.NoError(t, c.InstallGatewayCRDs())
	o := &operator{Cluster: c, t: t}
	o.release, _ = platform.ParseRelease(version)
	dashboard := httptest.NewServer(o.dashboard())
	t.Cleanup(dashboard.Close)
	health, err := process.FreeAddress()
	require.NoError(t, err)

	args := []string{"--metrics-addr=0", "--health-probe-bind-address=" + health, "--enable-leader-election=false", "--reconcile-concurrency=8"}
	var gates []string
	for gate, minor := range map[string]int{"RayJobDeletionPolicy": 3, "RayCronJob": 6} {
		if o.release.Minor >= minor {
			gates = append(gates, gate+": true")
		}
	}
	if len(gates) > 0 {
		args = append(args, "--feature-gates="+strings.ReplaceAll(strings.Join(gates, ","), ": ", "="))
	}
	o.policy = fmt.Sprintf("kuberay: {version: %q, featureGates: {%s}}", version, strings.Join(gates, ", "))
	env := []string{"KUBECONFIG=" + c.Kubeconfig, "HTTP_PROXY=" + dashboard.URL, "HTTPS_PROXY=" + dashboard.URL, "NO_PROXY=", "no_proxy="}
	o.restart = func() {
		if o.process != nil {
			o.process.Kill()
		}
		o.process, err = c.Scope.Start(env, binary, args...)
		require.NoError(t, err)
		require.NoError(t, o.process.WaitReady(health))
	}
	o.restart()
	t.Cleanup(func() {
		if _, crash, found := strings.Cut(o.process.Logs(), "\npanic: "); found && t.Failed() {
			t.Logf("the operator crashed: %.2000s", crash)
		}
	})
	return o
}

// dashboard answers for every Ray head, as the operator's HTTP proxy. A head's address is SERVICE.NAMESPACE.svc….
func (o *operator) dashboard() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/jobs/", http.NotFound)
	routes.HandleFunc("POST /api/jobs/", func(w http.ResponseWriter, r *http.Request) {
		o.submitted.Store(strings.Split(r.Host, ".")[1], true)
		fmt.Fprint(w, `{"job_id": "job"}`)
	})
	routes.HandleFunc("/api/serve/applications/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"applications": {"model": {"name": "model", "status": "RUNNING", "deployments": {}}}}`)
	})
	routes.HandleFunc("GET /-/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "success") })
	return routes
}

// create puts an object into a new namespace, beside the cluster that it may select.
func (o *operator) create(object *fixture.Object) error {
	object.SetNamespace(o.Namespace(o.t))
	if name, selects := fixture.Get(object, "spec.clusterSelector[ray.io/cluster]").(string); selects {
		selected := fixture.RayCluster(object.GetNamespace(), fixture.Set("metadata.name", name))
		require.NoError(o.t, o.Client.Create(o.t.Context(), selected))
	}
	return o.Client.Create(o.t.Context(), object.DeepCopy(), client.FieldValidation(metav1.FieldValidationStrict))
}

// parts is what KubeRay has made in one namespace.
type parts struct {
	clusters   []rayv1.RayCluster
	jobs       []rayv1.RayJob
	pods       []corev1.Pod
	services   []corev1.Service
	submitters []batchv1.Job
	submitted  bool
}

// step does what a kubelet and the clock would do next, and returns the parts by namespace.
func (o *operator) step() map[string]*parts {
	ctx := o.t.Context()
	var (
		namespaces corev1.NamespaceList
		clusters   rayv1.RayClusterList
		jobs       rayv1.RayJobList
		pods       corev1.PodList
		services   corev1.ServiceList
		submitters batchv1.JobList
	)
	for _, list := range []client.ObjectList{&namespaces, &clusters, &jobs, &pods, &services, &submitters} {
		require.NoError(o.t, o.Client.List(ctx, list))
	}
	all := map[string]*parts{}
	for _, namespace := range namespaces.Items {
		name := namespace.Name
		_, submitted := o.submitted.Load(name)
		all[name] = &parts{in(name, clusters.Items), in(name, jobs.Items), in(name, pods.Items), in(name, services.Items), in(name, submitters.Items), submitted}
	}
	for _, pod := range pods.Items {
		if pod.Status.Phase != corev1.PodRunning {
			o.patchStatus(&pod, `{"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}`)
		}
	}
	var crons rayv1.RayCronJobList
	if err := o.Client.List(ctx, &crons); !meta.IsNoMatchError(err) {
		require.NoError(o.t, err)
	}
	for _, cron := range crons.Items {
		if len(all[cron.Namespace].jobs) == 0 {
			o.patchStatus(&cron, fmt.Sprintf(`{"lastScheduleTime": %q}`, time.Now().Add(-25*time.Hour).Truncate(time.Hour).Format(time.RFC3339)))
		}
	}
	return all
}

func (o *operator) patchStatus(object client.Object, status string) {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`))
	require.NoError(o.t, client.IgnoreNotFound(o.Client.Status().Patch(o.t.Context(), object, patch)))
}

func in[T any, P interface {
	*T
	client.Object
}](namespace string, items []T) (found []T) {
	for i := range items {
		if P(&items[i]).GetNamespace() == namespace {
			found = append(found, items[i])
		}
	}
	return found
}

// missing names the first thing that KubeRay has not yet made for an object of a kind, or is empty once it would run.
func (p *parts) missing(kind string) string {
	switch {
	case len(p.clusters) == 0 || p.head() == nil:
		return "a head pod"
	case p.service("-head-svc") == nil && p.clusters[0].Status.Head.ServiceName == "":
		return "a head Service"
	case len(p.pods) <= int(p.clusters[0].Status.DesiredWorkerReplicas):
		return "workers"
	case kind == workload.RayService && !slices.ContainsFunc(p.services, serves):
		return "a serve Service"
	case (kind == workload.RayJob || kind == workload.RayCronJob) && !p.jobSubmitted():
		return "a submission"
	}
	return ""
}

func (p *parts) jobSubmitted() bool {
	return len(p.submitters) > 0 || p.submitted ||
		slices.ContainsFunc(p.head().Spec.Containers, func(c corev1.Container) bool { return c.Name == utils.SubmitterContainerName }) ||
		len(p.jobs) > 0 && p.jobs[0].Status.JobDeploymentStatus == rayv1.JobDeploymentStatusWaiting
}

func (p *parts) head() *corev1.Pod {
	if i := slices.IndexFunc(p.pods, func(pod corev1.Pod) bool { return pod.Labels[utils.RayNodeTypeLabelKey] == string(rayv1.HeadNode) }); i >= 0 {
		return &p.pods[i]
	}
	return nil
}

func (p *parts) service(suffix string) *corev1.Service {
	if i := slices.IndexFunc(p.services, func(s corev1.Service) bool { return strings.HasSuffix(s.Name, suffix) }); i >= 0 {
		return &p.services[i]
	}
	return nil
}

// serves goes by KubeRay's label, since a RayService may name its serve Service itself.
func serves(s corev1.Service) bool { return s.Labels[utils.RayClusterServingServiceLabelKey] != "" }
