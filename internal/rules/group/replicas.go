package group

import (
	"math"
	"slices"

	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var replicasBounds = check.Rule{
	ID:            "replicas-bounds",
	Severity:      finding.Error,
	Summary:       "minReplicas and maxReplicas must not be negative, and must be in order.",
	KubeRayErrors: []string{"has negative m", "greater than maxReplicas"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Cluster.Workers() {
			least, most := *g.Worker.MinReplicas, *g.Worker.MaxReplicas
			if least < 0 {
				report.At(g.Path.Child("minReplicas"), "minReplicas is %d, so KubeRay refuses the spec", least).Fix("use 0 or more").With(platform.ReplicaBoundsChecked)
			}
			if most < 0 {
				report.At(g.Path.Child("maxReplicas"), "maxReplicas is %d, so KubeRay refuses the spec", most).Fix("use 0 or more").With(platform.ReplicaBoundsChecked)
			} else if least > most {
				report.At(g.Path.Child("minReplicas"), "minReplicas %d is above maxReplicas %d, so KubeRay creates no pods", least, most).
					Fix("lower minReplicas or raise maxReplicas").With(platform.ReplicaBoundsChecked)
			}
			// An operator that does not check the bounds tries to delete pods that do not exist, unless the autoscaler does the deleting.
			if wanted := min(max(*g.Worker.Replicas, least), most); wanted < 0 && obj.OwnsCluster() && !obj.Cluster.Autoscaling() && !ptr.Deref(g.Worker.Suspend, false) {
				report.At(g.Path, "replicas and its bounds ask for %d pods, on which the operator panics", wanted).Fix("use 0 or more").Without(platform.ReplicaBoundsChecked)
			} else if least > most {
				report.At(g.Path.Child("minReplicas"), "minReplicas %d is above maxReplicas %d, so KubeRay starts only the latter", least, most).
					Fix("lower minReplicas or raise maxReplicas").WarnIf(true).Without(platform.ReplicaBoundsChecked)
			}
		}
	},
}

var replicasClamped = check.Rule{
	ID:       "replicas-clamped",
	Severity: finding.Warning,
	Summary:  "KubeRay silently holds replicas between minReplicas and maxReplicas.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Cluster.Workers() {
			replicas, least, most := *g.Worker.Replicas, *g.Worker.MinReplicas, *g.Worker.MaxReplicas
			switch {
			case least > most || least < 0 || ptr.Deref(g.Worker.Suspend, false):
			case replicas > most:
				report.At(g.Path.Child("replicas"), "replicas is %d but KubeRay starts only maxReplicas, %d", replicas, most).Fix("raise maxReplicas or lower replicas")
			// 0 is also what an unset replicas defaults to.
			case replicas < least && replicas != 0 && !facts.Queued(obj):
				report.At(g.Path.Child("replicas"), "replicas is %d but KubeRay starts minReplicas, %d", replicas, least).Fix("raise replicas or lower minReplicas")
			}
		}
	},
}

// Nobody is there to scale a job's or a service's cluster by hand.
var replicasZero = check.Rule{
	ID:       "replicas-zero",
	Severity: finding.Warning,
	Summary:  "A job or a service has worker groups, but no replicas and no autoscaler to add any.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Kind == workload.RayCluster || obj.Cluster.Autoscaling() || obj.Workers(workload.Group.Pods) > 0 {
			return
		}
		for _, g := range obj.Cluster.Workers() {
			if most := *g.Worker.MaxReplicas; most > 0 && most < math.MaxInt32 && !ptr.Deref(g.Worker.Suspend, false) {
				report.At(g.Path.Child("replicas"), "replicas is 0 or unset and autoscaling is off, so no worker ever starts").
					Fix("set replicas, or enableInTreeAutoscaling: true")
			}
		}
	},
}

// Tasks and actors ask for a CPU unless they say otherwise.
var clusterNoCPUs = check.Rule{
	ID:       "cluster-no-cpus",
	Severity: finding.Warning,
	Summary:  "No node of the cluster offers Ray a CPU.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if number, ok := obj.Starts()[0].Number("num-cpus"); !ok || number != 0 || obj.Kind == workload.RayCluster && len(obj.Cluster.Workers()) > 0 {
			return
		}
		offersCPU := func(s facts.Start) bool {
			number, stated := s.Number("num-cpus")
			return obj.Cluster.MostPods(s.Group) > 0 && (!stated || number > 0)
		}
		if !slices.ContainsFunc(obj.Starts(), offersCPU) {
			report.At(obj.Cluster.Head().ParamPath("num-cpus"), "the head offers no CPU and no worker with one is ever started, so tasks wait for ever").
				Fix("%s, or remove num-cpus from the head", wayToWorkers(obj))
		}
	},
}

// wayToWorkers says what a cluster lacks to get workers with CPUs.
func wayToWorkers(obj *facts.Object) string {
	withCPUs := slices.DeleteFunc(slices.Clone(obj.Starts()[1:]), func(s facts.Start) bool {
		number, stated := s.Number("num-cpus")
		return stated && number <= 0
	})
	switch {
	case len(obj.Cluster.Workers()) == 0:
		return "add a worker group"
	case len(withCPUs) == 0:
		return "give a worker group a num-cpus above 0"
	case ptr.Deref(withCPUs[0].Worker.Suspend, false):
		return "resume " + check.GroupName(withCPUs[0].Group)
	case *withCPUs[0].Worker.MaxReplicas <= 0:
		return "raise the maxReplicas of " + check.GroupName(withCPUs[0].Group)
	}
	return "give " + check.GroupName(withCPUs[0].Group) + " replicas, turn autoscaling on"
}
