package why

import (
	"cmp"
	"fmt"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/pkg/workload"
)

const serveConfigField = "spec.serveConfigV2"

func (q *inquiry) rayService() *Diagnosis {
	o, s := q.object, &q.object.service
	ready := cmp.Or(meta.FindStatusCondition(s.Conditions, string(rayv1.RayServiceReady)), &metav1.Condition{})
	switch {
	case ready.Reason == string(rayv1.RayServiceValidationFailed):
		return q.refusedByKubeRay(o.String(), ready.Message)
	case ready.Reason == string(rayv1.RayServiceInitializingTimeout):
		return diagnose(Failed, serveFailed, "KubeRay has given up waiting for it to serve").saw(o.String(), conditionText(ready)).
			at(q.spec.AnnotationPath(utils.RayServiceInitializingTimeoutAnnotation)).fix("create it again, and ask why while it starts")
	case q.spec.Service.Suspend:
		return suspendedBy("spec.suspend").because(q.finding("", "kueue-service-suspend"))
	}
	held := ptr.Deref(q.spec.Cluster.Suspend, false)
	if d := cmp.Or(q.queue(held), elsewhere(q.spec.Service.ManagedBy)); d != nil {
		return d
	} else if held {
		return suspendedBy(q.spec.Cluster.Path.Child("suspend"))
	}
	active, pending := &s.ActiveServiceStatus, &s.PendingServiceStatus
	if active.RayClusterName == "" && pending.RayClusterName == "" {
		return cmp.Or(q.invalidByEvent(o), q.untouched(o))
	}
	serves := ready.Status == metav1.ConditionTrue || s.NumServeEndpoints > 0
	switch {
	case !serves && active.RayClusterName == "":
		return cmp.Or(q.serving(pending), q.withoutEndpoints(ready))
	case !serves:
		return cmp.Or(q.serving(active), q.withoutEndpoints(ready))
	case pending.RayClusterName != "":
		d := cmp.Or(q.serving(pending), diagnose(Waiting, starting, "KubeRay has not moved the traffic yet"))
		d.Summary = "its upgrade has not finished: " + d.Summary
		return d.degraded()
	}
	if d := q.serving(active); d != nil && d.Cause != notVisible {
		return d.degraded()
	}
	return diagnose(Running, "", "it serves")
}

// serving returns what keeps one of a RayService's clusters from serving all its applications, or nil.
func (q *inquiry) serving(s *rayv1.RayServiceStatus) *Diagnosis {
	pods := q.childCluster(s.RayClusterName)
	apps := q.applications(s)
	// A worker turns ready only once Serve runs on it, so Serve's own word comes first.
	if pods != nil && (pods.Cause == notReady || pods.Cause == notVisible) && pods.State != Blocked {
		return cmp.Or(apps, pods)
	}
	return gravest(pods, apps)
}

// leftSuspended is the diagnosis for the cluster of a RayService that was resumed without it, or else nil.
func (q *inquiry) leftSuspended(cluster *rayObject) *Diagnosis {
	if spec, err := cluster.spec(); q.spec.Service == nil || err != nil || spec.Cluster == nil || !ptr.Deref(spec.Cluster.Suspend, false) {
		return nil
	}
	return diagnose(Blocked, suspended, "it was resumed, but %s is still suspended", cluster).
		because(q.finding("", "kueue-service-never-resumed")).fix("set spec.suspend: false on that RayCluster")
}

func (q *inquiry) applications(s *rayv1.RayServiceStatus) *Diagnosis {
	o := q.object
	if e := q.lastEvent(&o.metadata, string(utils.FailedToUpdateServeApplications)); e != nil && len(s.Applications) == 0 {
		return diagnose(Blocked, serveFailed, "KubeRay cannot hand the Serve config to Ray").at(serveConfigField).sawEvent(e).
			fix("correct what Ray names, or check that the operator can reach the dashboard").because(q.failure(serveConfigField, ""))
	}
	since := o.Created
	if cluster := q.objects[Ref{workload.RayCluster, o.Namespace, s.RayClusterName}]; cluster != nil {
		since = cluster.Created
	}
	var faults []*Diagnosis
	for name, app := range ordered.Entries(s.Applications) {
		var d *Diagnosis
		switch app.Status {
		case rayv1.ApplicationStatusEnum.RUNNING, rayv1.ApplicationStatusEnum.DELETING:
			continue
		case rayv1.ApplicationStatusEnum.DEPLOY_FAILED, rayv1.ApplicationStatusEnum.UNHEALTHY:
			d = diagnose(Blocked, serveFailed, "Serve reports application %q as %s", name, app.Status).fix("correct what Serve names")
		default:
			d = diagnose(q.patience(since, startPatience, Unknown), serveDeploying, "Serve reports application %q as %s", name, app.Status).
				fix("if this lasts, read the Serve controller's log in Ray's dashboard")
		}
		d.at(serveConfigField).saw(fmt.Sprintf("application %q", name), app.Message)
		for deployment, status := range ordered.Entries(app.Deployments) {
			d.saw(fmt.Sprintf("deployment %q", deployment), status.Message)
		}
		if d.Cause == serveFailed {
			d.because(q.failure(serveConfigField, ""))
		} else {
			d.blockedBy(q.finding(serveConfigField, "serve-replica-fits-no-node", "serve-exceeds-cluster"))
		}
		faults = append(faults, d)
	}
	return gravest(faults...)
}

func (q *inquiry) withoutEndpoints(ready *metav1.Condition) *Diagnosis {
	o := q.object
	d := diagnose(q.patience(cmp.Or(ready.LastTransitionTime.Time, o.Created), startPatience, Unknown), starting, "its pods are ready, and its Service has no endpoints").
		sawEvent(q.lastEvent(&o.metadata, "Failed")).fix("if this lasts, read the KubeRay operator's log")
	if d.State == Unknown {
		d.because(q.finding("", "ports-no-serve", "serve-port-mismatch", "serve-proxy-unready", "network-"))
	}
	return d
}
