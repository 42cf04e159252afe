package kueue

import (
	"fmt"
	"slices"
	"time"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// The rules in this file find pods that run without quota. They are errors where the policy requires a queue.

var kueueWorkersOutsideQuota = check.Rule{
	ID:       "kueue-workers-outside-quota",
	Severity: finding.Warning,
	Policy:   true,
	Summary:  "replicas is below minReplicas, and Kueue counts only replicas. It is an error under whenNoQueue: deny.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Cluster.Workers() {
			// A KubeRay that does not check the bounds starts maxReplicas if that is below minReplicas.
			w, least := g.Worker, min(*g.Worker.MinReplicas, *g.Worker.MaxReplicas)
			if *w.Replicas < least && (least == *w.MinReplicas || !obj.Platform().Has(platform.ReplicaBoundsChecked)) && g.Pods() > 0 {
				report.UnderQueue(g.Path.Child("replicas"), "Kueue reserves quota for replicas, %d, but KubeRay starts minReplicas, %d, so workers run outside the quota", *w.Replicas, least).
					Fix("set replicas to %d", least).DenyIf(obj.QueueRequired()).WithAmount("workers", float64(g.Pods()-int64(max(0, *w.Replicas))*g.Hosts()))
			}
		}
	},
}

// kueueKinds are the kinds of other projects that Kueue takes for an object's parent, by API group.
var kueueKinds = map[string][]string{
	"":                         {"Pod"},
	"apps":                     {"Deployment", "ReplicaSet", "StatefulSet"},
	"batch":                    {"Job"},
	"jobset.x-k8s.io":          {"JobSet"},
	"leaderworkerset.x-k8s.io": {"LeaderWorkerSet"},
	"kubeflow.org":             {"MPIJob", "PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob"},
	"trainer.kubeflow.org":     {"TrainJob"},
	"sparkoperator.k8s.io":     {"SparkApplication"},
}

// Kueue makes no Workload for an object whose controller it manages, and lets it run once that is admitted.
var kueueBorrowedOwner = check.Rule{
	ID:       "kueue-borrowed-owner",
	Severity: finding.Warning,
	Policy:   true,
	Summary:  "The object names a job that did not make it as its controller, and so runs on that job's admission. It is an error under whenNoQueue: deny.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		owner := metav1.GetControllerOfNoCopy(obj.Meta)
		// A RayCronJob's own owner does not pass to its jobs.
		if owner == nil || obj.Cron != nil || !obj.HasKueue() || !borrowed(obj, owner) {
			return
		}
		report.At("metadata.ownerReferences", "%s %s is named as the controller, so Kueue reserves no quota for this object and lets it run once that one is admitted", check.OneLine(owner.Kind), check.Quote(owner.Name)).
			Fix("remove the owner reference, or its controller: true").DenyIf(obj.QueueRequired()).WithAmount(owner.Kind+"/"+owner.Name, float64(obj.Workers(obj.Cluster.MostPods)))
	},
}

func borrowed(obj *facts.Object, owner *metav1.OwnerReference) bool {
	switch group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group; {
	case obj.ChildCluster():
		parent, _ := obj.State().ParentOf(obj.Workload)
		if parent == nil {
			return obj.OwnerByUser()
		}
		// A RayService's last cluster leaves its status some time before KubeRay deletes it.
		replaced := owner.Kind == workload.RayService && !obj.OwnerByUser() && obj.Meta.Labels[utils.RayOriginatedFromCRNameLabelKey] == owner.Name
		return parent.Queued && !slices.Contains(parent.Clusters, obj.Meta.Name) && !replaced
	case group == workload.APIGroup:
		return owner.Kind != workload.RayCronJob
	case owner.Kind == "AppWrapper":
		// Where the AppWrapper is out of view, whoever wrote the manifest may well be describing its real child.
		_, inQueue := obj.State().Wrapped(obj.Workload)
		return obj.OwnerByUser() && inQueue
	default:
		// Whether Kueue manages this owner is not known, and mostly it does not.
		return obj.QueueRequired() && slices.Contains(kueueKinds[group], owner.Kind)
	}
}

var kueueClusterOutgrowsParent = check.Rule{
	ID:       "kueue-cluster-outgrows-parent",
	Severity: finding.Warning,
	Policy:   true,
	Summary:  "A queued job's or service's RayCluster has more or larger pods than Kueue has reserved for it. It is an error under whenNoQueue: deny.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.ChildCluster() || !obj.HasKueue() {
			return
		}
		parent, _ := obj.State().ParentOf(obj.Workload)
		if parent == nil || !parent.Queued || !slices.Contains(parent.Clusters, obj.Meta.Name) {
			return
		}
		outside := func(field finding.Path, format string, args ...any) *check.Finding {
			return report.At(field, "%s, so the rest runs outside the quota", fmt.Sprintf(format, args...)).
				Fix("change %s %s instead of its cluster", obj.Controller(), check.Quote(metav1.GetControllerOfNoCopy(obj.Meta).Name)).DenyIf(obj.QueueRequired())
		}
		unused, sets := slices.Clone(parent.Reserved), kueue.PodSets(obj.Workload)
		for i, g := range obj.Groups() {
			pods := obj.Cluster.MostPods(g)
			at := slices.IndexFunc(unused, func(r state.ReservedGroup) bool { return r.Name == g.Name })
			if pods == 0 {
				continue
			} else if at < 0 {
				outside(g.Path, "Kueue has reserved nothing for group %s", check.Quote(g.Name)).WithAmount("group", float64(pods))
				continue
			}
			reserved := unused[at]
			unused = slices.Delete(unused, at, at+1)
			// Kueue follows an elastic cluster, and holds each new pod at its scheduling gate until there is quota.
			if pods > reserved.Pods && !parent.Elastic {
				outside(g.Path.Child("replicas"), "group %s can have %d pods, and Kueue has reserved quota for %d", check.Quote(g.Name), pods, reserved.Pods).WithAmount("pods", float64(pods))
			}
			for name, amount := range ordered.Entries(sets[i].Requests) {
				if most := reserved.Requests[name].DeepCopy(); amount.Cmp(most) > 0 {
					outside(sets[i].Field, "each pod requests %s %s, and Kueue has reserved %s", &amount, check.OneLine(string(name)), &most).
						WithAmount(string(name), amount.AsApproximateFloat64()*float64(pods))
				}
			}
		}
	},
}

// longTTL leaves time to look at a failed job's dashboard.
const longTTL = time.Hour

var kueueLongTTL = check.Rule{
	ID:       "kueue-long-ttl",
	Severity: finding.Warning,
	Summary:  "A queued job keeps its cluster for over an hour after Kueue has given its quota to others.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if job := obj.Job; job != nil && job.ShutsDown && time.Duration(job.TTLSecondsAfterFinished)*time.Second > longTTL {
			report.UnderQueue(job.Path.Child("ttlSecondsAfterFinished"), "Kueue frees the quota when the job ends, but its pods hold their nodes for %d seconds more", job.TTLSecondsAfterFinished).
				Fix("lower it to at most %.0f", longTTL.Seconds()).SupersededBy = "limit-ttl"
		}
	},
}
