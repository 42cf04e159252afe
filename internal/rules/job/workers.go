package job

import (
	"regexp"
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// countsNodes matches the options of programs that compare their needs with the cluster once, as they start, such as verl.
var countsNodes = regexp.MustCompile(`\bnnodes[= ]([2-9]|[1-9]\d)`)

// KubeRay submits a job once all the pods that replicas asks for are ready. A SidecarMode submitter waits only for the head.
var jobBeforeWorkers = check.Rule{
	ID:       "job-before-workers",
	Severity: finding.Warning,
	Summary:  "The job starts before its workers have joined, where it counts the nodes or needs their GPUs.",
	Applies:  func(obj *facts.Object) bool { return facts.Submitted(obj) && obj.OwnsCluster() },
	Check: func(obj *facts.Object, report *check.Reporter) {
		sidecar := obj.Job.SubmissionMode == rayv1.SidecarMode
		counts := strings.Contains(obj.Job.Entrypoint, "nnodes") && countsNodes.MatchString(obj.Job.Entrypoint)
		if !sidecar && !counts {
			return
		}
		// An entrypoint that asks for resources waits for a node that has them.
		waits := obj.Job.EntrypointNumGpus > 0 || obj.Job.EntrypointResources != ""
		switch field, workers := obj.Job.Path.Child("submissionMode"), obj.Workers(workload.Group.Pods); {
		case sidecar && workers > 0 && counts:
			report.At(field, "SidecarMode submits the job as soon as the head is up, so the entrypoint counts the nodes before the workers have joined").
				Fix("use K8sJobMode, which waits for the workers")
		case sidecar && !waits && slices.ContainsFunc(obj.Cluster.Workers(), startsWithGPUs):
			report.At(field, "SidecarMode submits the job as soon as the head is up, so it starts before the workers with GPUs have joined, and code that looks for GPUs finds none").
				Fix("use K8sJobMode, which waits for the workers, or have the code wait for them")
		case counts && workers == 0 && obj.Workers(obj.Cluster.MostPods) > 0:
			report.At(obj.Job.Path.Child("entrypoint"), "the entrypoint expects several nodes as it starts, and every group starts without workers, which the autoscaler adds only on demand").
				Fix("set replicas and minReplicas to the number of workers that it needs")
		}
	},
}

// Such pods are the slowest to come, with their large images and nodes that must often be added first.
func startsWithGPUs(g workload.Group) bool {
	if g.Ray() == nil || g.Pods() == 0 {
		return false
	}
	for name, amount := range g.Ray().Resources.Limits {
		if utils.IsGPUResourceKey(string(name)) && amount.Sign() > 0 {
			return true
		}
	}
	return false
}
