package why

import (
	"cmp"
	"fmt"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/workload"
)

func (q *inquiry) rayCluster() *Diagnosis {
	o, spec := q.object, q.spec.Cluster
	held := ptr.Deref(spec.Suspend, false)
	if d := cmp.Or(q.queue(held), elsewhere(spec.ManagedBy)); d != nil {
		return d
	} else if held {
		return suspendedBy("spec.suspend")
	} else if ptr.Deref(spec.IdleSuspend, false) {
		return diagnose(Blocked, suspended, "it was suspended for being idle").at("spec.idleSuspend").fix("set it to false")
	}
	d := q.podsOf(o)
	switch {
	case d == nil:
		return diagnose(Running, "", "all its pods are ready")
	// KubeRay sets the first when all pods are ready for the first time, and leaves it.
	case isTrue(o, rayv1.RayClusterProvisioned) && isTrue(o, rayv1.HeadPodReady):
		return d.degraded()
	default:
		return d
	}
}

func isTrue(cluster *rayObject, condition rayv1.RayClusterConditionType) bool {
	return meta.IsStatusConditionTrue(cluster.cluster.Conditions, string(condition))
}

// childCluster follows the RayCluster that a parent's status names. It returns nil if all its pods are ready.
func (q *inquiry) childCluster(name string) *Diagnosis {
	o := q.object
	if cluster := q.objects[Ref{workload.RayCluster, o.Namespace, name}]; cluster != nil {
		q.follow(cluster.Kind, cluster.Name, status(cluster))
		return cmp.Or(q.leftSuspended(cluster), q.podsOf(cluster))
	}
	if resource := plural(workload.RayCluster); q.hidden[resource] {
		return cannotSee(resource)
	}
	if e := q.lastEvent(&o.metadata, string(utils.FailedToCreateRayCluster)); e != nil {
		return q.refusal("its RayCluster", e)
	}
	return diagnose(q.patience(o.Created, controllerPatience, Unknown), clusterMissing, "KubeRay has not created its RayCluster").
		sawEvent(q.lastEvent(&o.metadata, "")).fix("if this lasts, read the KubeRay operator's log")
}

// podsOf returns the first thing that keeps a RayCluster's pods from being ready, or nil.
func (q *inquiry) podsOf(cluster *rayObject) *Diagnosis {
	spec, err := cluster.spec()
	if err != nil || spec.Cluster == nil {
		return diagnose(Unknown, invalid, "the spec of %s cannot be read", cluster)
	}
	if q.hidden[podsResource] {
		return q.podsByStatus(cluster)
	}
	byGroup := map[string][]*pod{}
	for _, p := range q.pods[cluster.key()] {
		if p.Meta.Deleted.IsZero() {
			put(byGroup, p.Meta.Labels[utils.RayNodeGroupLabelKey], p)
		}
	}
	var faults []*Diagnosis
	var missing *Diagnosis
	culprits := map[*Diagnosis]*pod{}
	for _, g := range spec.Groups() {
		pods, r := byGroup[g.Name], q.groupRole(g.Name)
		if d, p := q.firstPod(pods, r); d != nil {
			faults, culprits[d] = append(faults, d), p
		}
		// KubeRay stops at the first pod that it cannot create.
		if int64(len(pods)) < g.Pods() && missing == nil {
			missing = q.missingPods(cluster, r).saw(cluster.String(), fmt.Sprintf("%s has %d of %d pods", r.name, len(pods), g.Pods()))
			if missing.Cause != starting {
				faults = append([]*Diagnosis{missing}, faults...)
			}
		}
	}
	d := cmp.Or(gravest(faults...), missing)
	if p := culprits[d]; p != nil {
		q.follow("Pod", p.Meta.Name, string(p.Status.Phase))
	}
	return d
}

// missingPods says why KubeRay has not created all of a group's pods.
func (q *inquiry) missingPods(cluster *rayObject, r role) *Diagnosis {
	if d := q.creationFault(cluster, r); d != nil {
		return d
	}
	if cluster.cluster.LastUpdateTime == nil {
		return q.untouched(cluster)
	}
	if spec, _ := cluster.spec(); ptr.Deref(spec.Cluster.Suspend, false) {
		return diagnose(Blocked, suspended, "%s is suspended", cluster).at(q.spec.Cluster.Path.Child("suspend")).
			because(q.finding("", "job-cluster-suspended"))
	}
	return diagnose(q.patience(cluster.cluster.LastUpdateTime.Time, controllerPatience, Unknown), starting, "KubeRay has not created all pods of %s", r.name).
		fix("if this lasts, read the KubeRay operator's log")
}

// creationFault returns what KubeRay reports of a RayCluster that lacks pods, or nil.
func (q *inquiry) creationFault(cluster *rayObject, r role) *Diagnosis {
	if c := meta.FindStatusCondition(cluster.cluster.Conditions, string(rayv1.RayClusterReplicaFailure)); c != nil && isTrue(cluster, rayv1.RayClusterReplicaFailure) {
		return q.podRefusal(r, cluster.String(), c.Message)
	}
	// A cluster that has had all its pods is past the faults that its older events report.
	if isTrue(cluster, rayv1.RayClusterProvisioned) {
		return nil
	}
	switch e := q.lastEvent(&cluster.metadata, "FailedToCreate", string(utils.AutoscalerServiceAccountNotFound)); {
	case e == nil:
		return q.invalidByEvent(cluster)
	case e.Reason == string(utils.FailedToCreateHeadPod) || e.Reason == string(utils.FailedToCreateWorkerPod):
		return q.podRefusal(r, "event "+e.Reason+" of "+cluster.String(), e.Message)
	default:
		return q.refusal("an object that "+cluster.String()+" needs", e)
	}
}

// podsByStatus is podsOf for a caller who may not list pods.
func (q *inquiry) podsByStatus(cluster *rayObject) *Diagnosis {
	s := &cluster.cluster
	head := meta.FindStatusCondition(s.Conditions, string(rayv1.HeadPodReady))
	if status(cluster) == string(rayv1.Ready) && s.ReadyWorkerReplicas >= s.DesiredWorkerReplicas && (head == nil || isTrue(cluster, rayv1.HeadPodReady)) {
		return nil
	}
	if isTrue(cluster, rayv1.RayClusterReplicaFailure) || s.LastUpdateTime == nil {
		return q.missingPods(cluster, role{name: "the cluster", scope: q.spec.Cluster.Path})
	}
	d := cannotSee(podsResource).saw(cluster.String(), fmt.Sprintf("%d of %d workers are ready", s.ReadyWorkerReplicas, s.DesiredWorkerReplicas))
	if head != nil {
		d.saw(cluster.String(), conditionText(head))
	}
	return d
}
