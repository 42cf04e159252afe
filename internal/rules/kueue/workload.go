package kueue

import (
	"k8s.io/utils/ptr"
	kueueapi "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// Kueue's own webhook forgets the submitter, so one group too many is admitted and then waits for ever.
var kueueTooManyPodsets = check.Rule{
	ID:       "kueue-too-many-podsets",
	Severity: finding.Error,
	Summary:  "The head, each worker group and a K8sJobMode submitter are a pod set each, and a Workload holds only so many.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		most, whose := maxPodSets(obj)
		unlessNewer := ""
		if obj.Platform().Kueue.Assumed && obj.Policy().Kueue.MaxPodSets == nil && obj.State().Kueue().MaxPodSets == 0 {
			unlessNewer = "; Kueue takes more from 0.18 on, so if you run that, say so with --kueue or the policy's kueue.version"
		}
		others, with := 1, "the head"
		if kueue.HasSubmitter(obj.Workload) {
			others, with = 2, "the head and the submitter"
		}
		if groups := len(obj.Cluster.Workers()); groups+others > most {
			report.UnderQueue(obj.Cluster.Path.Child("workerGroupSpecs"), "%d worker groups with %s make %d pod sets, and %s takes at most %d", groups, with, groups+others, whose, most).
				Fix("merge groups, to at most %d%s", max(0, most-others), unlessNewer).WithAmount("pod sets", float64(groups+others))
		}
	},
}

// maxPodSets returns the limit, and names the Kueue that has it.
func maxPodSets(obj *facts.Object) (int, string) {
	on, stated, ofCRD := obj.Platform(), obj.Policy().Kueue.MaxPodSets, obj.State().Kueue().MaxPodSets
	switch {
	case stated != nil:
		return *stated, "Kueue"
	case on.Kueue.Stated || ofCRD == 0 && !on.Kueue.Assumed:
		return on.MaxPodSets(), on.Kueue.Name()
	case ofCRD != 0:
		if !on.Kueue.Assumed {
			return ofCRD, on.Kueue.Name()
		}
		return ofCRD, "Kueue"
	}
	return kueue.DefaultMaxPodSets, "Kueue"
}

var kueueAutoscalingNotElastic = check.Rule{
	ID:       "kueue-autoscaling-not-elastic",
	Severity: finding.Error,
	Summary:  "Only an elastic object may autoscale under a queue.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.Cluster.Autoscaling() {
			return
		}
		field, elastic := obj.Cluster.Path.Child("enableInTreeAutoscaling"), platform.ElasticRayCluster
		if obj.Job != nil {
			elastic = platform.ElasticRayJob
		}
		switch on, certain := obj.Platform().ElasticGateOn(); {
		case !obj.Platform().Has(elastic):
			report.UnderQueue(field, "Kueue refuses autoscaling under a queue").Fix("turn autoscaling off, or upgrade Kueue").Without(elastic)
		case obj.Passed.Annotations[kueue.ElasticAnnotation] != "true":
			report.UnderQueue(field, "Kueue refuses autoscaling on an object that is not elastic").
				Fix(`turn autoscaling off, or annotate the object with %s: "true"`, kueue.ElasticAnnotation)
		case !on && certain:
			report.UnderQueue(field, "Kueue's feature gate %s is off, so it refuses autoscaling even on an elastic object", platform.ElasticGate).
				Fix("turn autoscaling off, or have the gate turned on")
		case !on:
			report.UnderQueue(field, "an elastic object needs Kueue's feature gate %s, which is off by default", platform.ElasticGate).
				Fix("if Kueue has it on, say so under the policy's kueue.featureGates").WarnIf(true).Without(platform.ElasticByDefault)
		case obj.Kind == workload.RayCluster && ptr.Deref(obj.Cluster.ManagedBy, "") == kueueapi.MultiKueueControllerName:
			report.UnderQueue(field, "Kueue refuses autoscaling on an elastic RayCluster under MultiKueue").Fix("turn autoscaling off").With(platform.ElasticMultiKueueRefused)
		}
	},
}

// Kueue names each pod set after its group, in lower case.
var kueueGroupName = check.Rule{
	ID:       "kueue-group-name",
	Severity: finding.Error,
	Summary:  "A group's name must be free, and valid, as a pod set's name.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		taken := map[string]string{kueue.HeadPodSet: ""}
		if kueue.HasSubmitter(obj.Workload) {
			taken[kueue.SubmitterPodSet] = ""
		}
		for _, g := range obj.Cluster.Workers() {
			name := kueue.PodSetName(g.Name)
			// Two groups of the very same name have their own rule.
			if other, clash := taken[name]; clash && other != g.Name {
				report.UnderQueue(g.Path.Child("groupName"), "Kueue already has a pod set named %s, so it refuses the group", check.Quote(name)).Fix("rename the group")
			} else if !kubename.DNSLabel(name) && kubename.Subdomain(name) && kubename.LabelValue(name) {
				report.UnderQueue(g.Path.Child("groupName"), "%s is not a valid pod set name, so Kueue never creates the Workload", check.Quote(g.Name)).Fix("leave out the dots")
			}
			taken[name] = g.Name
		}
	},
}

var kueueJobKeepsCluster = check.Rule{
	ID:        "kueue-job-keeps-cluster",
	Severity:  finding.Error,
	Defaulted: true,
	Summary:   "A queued job must shut its cluster down.",
	Applies:   facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Job == nil || obj.Job.ShutsDown {
			return
		}
		fix := "set shutdownAfterJobFinishes: true"
		if obj.Job.DeletionStrategy != nil {
			fix += ", and remove deletionStrategy"
		}
		report.UnderQueue(obj.Job.Path.Child("shutdownAfterJobFinishes"), "the job would keep its cluster after its quota is given back, so Kueue refuses it").Fix("%s", fix)
	},
}

// On a RayService, Kueue's switch is the cluster's suspend.
var kueueServiceSuspend = check.Rule{
	ID:       "kueue-service-suspend",
	Severity: finding.Warning,
	Summary:  "A queued RayService sets spec.suspend.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Service != nil && obj.Service.Suspend {
			report.At("spec.suspend", "Kueue never clears spec.suspend on a RayService, so it takes quota and does not start").Fix("use spec.rayClusterConfig.suspend instead")
		}
	},
}

// Kueue, up to 0.19 at least, clears only the suspend in the RayService, and most KubeRay releases do not pass that on
// to its cluster. The service does start if Kueue admits it before KubeRay has created the cluster.
var kueueServiceNeverResumed = check.Rule{
	ID:       "kueue-service-never-resumed",
	Severity: finding.Warning,
	Summary:  "A queued RayService gets a suspended cluster that neither KubeRay nor Kueue resumes.",
	Applies:  facts.Queued,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Service == nil {
			return
		}
		f := report.At(queuePath(obj), "Kueue resumes a RayService but not its cluster, so the service takes quota and starts no pod").
			Fix("remove the label, or set spec.suspend: false on the RayCluster once Kueue has admitted the service")
		if obj.Platform().Has(platform.ServiceSuspendPassedOn) {
			f.With(platform.ServiceClusterKeepsSuspend)
		} else {
			f.Without(platform.ServiceSuspendPassedOn)
		}
	},
}
