package job

import (
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
)

var jobNoCluster = check.Rule{
	ID:            "job-no-cluster",
	Severity:      finding.Error,
	Summary:       "A job needs a cluster spec or a selector.",
	KubeRayErrors: []string{"one of RayClusterSpec or ClusterSelector"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Cluster == nil && !obj.SelectsCluster() {
			report.At(obj.Job.Path.Child("rayClusterSpec"), "the job has neither rayClusterSpec nor clusterSelector, so KubeRay refuses it").Fix("add one of them")
		}
	},
}

var jobSelectorInvalid = check.Rule{
	ID:            "job-selector-invalid",
	Severity:      finding.Error,
	Summary:       "clusterSelector takes a cluster's name under ray.io/cluster.",
	KubeRayErrors: []string{"cluster name in ClusterSelector"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.SelectsCluster() && obj.Job.SelectedCluster() == "" {
			report.At(obj.Job.Path.Child("clusterSelector"), "the selector has no %s key with a name, so KubeRay refuses the job", utils.RayJobClusterSelectorKey).
				Fix("write %s: NAME; other labels select nothing", utils.RayJobClusterSelectorKey)
		}
	},
}

var jobClusterNotFound = check.Rule{
	ID:       "job-cluster-not-found",
	Severity: finding.Warning,
	Summary:  "The selected RayCluster does not exist. Offline, this needs some RayCluster in the input.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		name := obj.Job.SelectedCluster()
		if name == "" {
			return
		}
		field := obj.Job.Path.Child("clusterSelector").Key(utils.RayJobClusterSelectorKey)
		report.IfUnreadable(field, state.RayClusters.Descriptor)
		if head, known := state.RayClusters.Get(obj.State(), obj.Meta.Namespace, name); known && head == nil {
			report.At(field, "there is no RayCluster %s in namespace %s, so the job waits for one", check.Quote(name), check.Quote(obj.Meta.Namespace)).Fix("correct the name, or create the cluster")
		}
	},
}

var jobClusterSpecUnused = check.Rule{
	ID:       "job-cluster-spec-unused",
	Severity: finding.Warning,
	Summary:  "A job has both a cluster spec and a selector.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.SelectsCluster() && obj.Cluster != nil && obj.QueueLabel() == "" {
			report.At(obj.Cluster.Path, "clusterSelector wins over rayClusterSpec, so this cluster is never created").Fix("remove one of them")
		}
	},
}
