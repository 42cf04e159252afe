package version

import (
	"cmp"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// agreedVersion returns the Ray version of the cluster's images, if those that tell one all tell the same.
func agreedVersion(obj *facts.Object) rayversion.Version {
	_, reference := obj.ReferenceImage()
	for _, g := range obj.Groups() {
		if image := obj.Image(g.Image()); reference.Hinted || image.Guessed && !image.Hinted || image.Ray.Differs(reference.Ray) {
			return rayversion.Version{}
		}
	}
	return reference.Ray
}

// A worker's init container runs `ray health-check`, which fails for ever on any other Ray version than the head's.
var versionWorkerMismatch = check.Rule{
	ID:       "version-worker-mismatch",
	Severity: finding.Error,
	Summary:  "Every group must run the head's Ray version, down to the patch.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		first, reference := obj.ReferenceImage()
		mismatch := func(g, other workload.Group) {
			image, otherImage := obj.Image(g.Image()), obj.Image(other.Image())
			report.At(g.RayPath("image"), "%s runs Ray %s but %s runs %s, so its workers never join%s",
				check.GroupName(g), image.Ray, check.GroupName(other), otherImage.Ray, check.VersionsAsLocked(image, otherImage)).
				Fix("use the same Ray version in every group").WarnIf(image.Guessed || otherImage.Guessed || altered(g, image) || altered(other, otherImage))
		}
		for _, g := range obj.Groups() {
			switch {
			case !obj.Image(g.Image()).Ray.Differs(reference.Ray):
			case g.Worker == nil:
				mismatch(first, g)
			default:
				mismatch(g, first)
			}
		}
	},
}

// altered reports whether a group may run another Ray than the one that only the lock tells of.
func altered(g workload.Group, image facts.Image) bool {
	return image.RayFromLock && image.Tagged != image.Ray && facts.MayAlterImage(g)
}

var versionPythonMismatch = check.Rule{
	ID:       "version-python-mismatch",
	Severity: finding.Error,
	Summary:  "Every group must run the same Python. Where a tag states none, its default draws only a warning.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var first workload.Group
		var reference facts.Image
		python := func(image facts.Image) string { return cmp.Or(image.Python, image.DefaultPython()) }
		var hinted []workload.Group
		mismatch := func(g workload.Group, image facts.Image) {
			fix := "give every group's tag the same -py suffix"
			if image.FullPython != "" || reference.FullPython != "" {
				fix = "build every group's image on the same Python"
			}
			report.At(g.RayPath("image"), "%s runs Python %s but %s runs %s, so `ray start` refuses to join them%s",
				check.GroupName(g), python(image), check.GroupName(first), python(reference), pythonAsLocked(image, reference)).Fix("%s", fix).
				WarnIf(image.Python == "" || reference.Python == "" || image.Hinted || altered(g, image) || altered(first, reference))
		}
		for _, g := range obj.Groups() {
			image := obj.Image(g.Image())
			switch runs, wanted := python(image), python(reference); {
			case runs == "":
			case image.Hinted:
				hinted = append(hinted, g)
			case wanted == "" || reference.Python == "" && runs == wanted && image.Python != "":
				first, reference = g, image
			case runs == wanted:
			case image.Python != "" && reference.Python != "" || !image.Ray.Differs(reference.Ray):
				mismatch(g, image)
			}
		}
		// Hints come last, so that none becomes the reference for what is known.
		for _, g := range hinted {
			if image := obj.Image(g.Image()); python(reference) == "" {
				first, reference = g, image
			} else if python(image) != python(reference) {
				mismatch(g, image)
			}
		}
		checkPythonPatches(obj, report)
	},
}

var versionSubmitterMismatch = check.Rule{
	ID:       "version-submitter-mismatch",
	Severity: finding.Warning,
	Summary:  "The submitter runs another Ray version than the cluster.",
	Applies:  facts.IsJob,
	Check: func(obj *facts.Object, report *check.Reporter) {
		template, path := obj.Job.Submitter()
		if template == nil || len(template.Spec.Containers) == 0 || template.Spec.Containers[0].Image == obj.Head().Image {
			return
		}
		if image := obj.Image(template.Spec.Containers[0].Image); image.Ray.Differs(obj.Ray()) {
			report.At(path.Child("spec.containers[0].image"), "the submitter runs Ray %s but the cluster runs %s, and the job API promises nothing across releases%s",
				image.Ray, obj.Ray(), check.VersionsAsLocked(image, obj.Image(obj.Head().Image))).
				Fix("use the head's image")
		}
	},
}

var versionAutoscalerMismatch = check.Rule{
	ID:       "version-autoscaler-mismatch",
	Severity: finding.Warning,
	Summary:  "The autoscaler runs another Ray version than the cluster.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if ref := obj.Cluster.Autoscaler().Image; ref != obj.Cluster.Head().Image() && obj.Image(ref).Ray.Differs(obj.Ray()) {
			report.At(obj.Cluster.Path.Child("autoscalerOptions.image"), "the autoscaler runs Ray %s but the cluster runs %s, so it may fail Ray's version check and scale nothing%s",
				obj.Image(ref).Ray, obj.Ray(), check.VersionsAsLocked(obj.Image(ref), obj.Image(obj.Head().Image))).
				Fix("remove the image, so that the head's is used")
		}
	},
}

// KubeRay checks these against rayVersion, whatever the image holds.
var versionFeatureTooNew = check.Rule{
	ID:            "version-feature-too-new",
	Severity:      finding.Error,
	Summary:       "KubeRay allows token auth, labelRefs, group priorities and idle termination only from a certain rayVersion.",
	KubeRayErrors: []string{"RayVersion was not specified", "RayVersion format is invalid", "minimum Ray version is", "is unset or invalid", "requires Ray version", "should be Never or unset when using autoscaler V2"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		declared, agreed := obj.DeclaredRay(), rayversion.Version{}
		if obj.Cluster.RayVersion == "" {
			agreed = agreedVersion(obj)
		}
		eachVersionedFeature(obj, func(field finding.Path, feature string, since rayversion.Version) {
			if declared.AtLeast(since) {
				return
			}
			n := report.At(field, "%s needs rayVersion %s or later, but it is %s, so KubeRay refuses the spec", feature, since, check.Quote(obj.Cluster.RayVersion)).
				Fix("run Ray %s or later, and say so in rayVersion", since)
			if agreed.AtLeast(since) {
				n.Edit = &finding.Edit{Field: obj.Cluster.Path.Child("rayVersion"), Value: agreed.String()}
			}
		})
		for _, g := range obj.Groups() {
			if restartsUnderV2(obj, g) {
				report.At(g.Path.Child("template.spec.restartPolicy"), "under autoscaler v2, KubeRay refuses a restartPolicy other than Never").
					Fix("remove it").Without(platform.FlexibleRestartPolicy)
			}
		}
	},
}

func restartsUnderV2(obj *facts.Object, g workload.Group) bool {
	policy := g.Template.Spec.RestartPolicy
	return policy != "" && policy != corev1.RestartPolicyNever && obj.Cluster.Autoscaling() && utils.IsAutoscalingV2Enabled(obj.Cluster.RayClusterSpec)
}

// eachVersionedFeature visits the features in use that KubeRay allows only from a certain rayVersion.
func eachVersionedFeature(obj *facts.Object, need func(field finding.Path, feature string, since rayversion.Version)) {
	spec := obj.Cluster.RayClusterSpec
	switch {
	case !utils.IsAuthEnabled(spec):
	case utils.IsK8sAuthEnabled(spec.AuthOptions):
		need(obj.Cluster.Path.Child("authOptions.enableK8sTokenAuth"), "Kubernetes token auth", platform.RayKubernetesTokenAuth)
	default:
		need(obj.Cluster.Path.Child("authOptions.mode"), "token auth", platform.RayTokenAuth)
	}
	if spec.IdleTerminationOptions != nil {
		need(obj.Cluster.Path.Child("idleTerminationOptions"), "idle termination", platform.RayIdleTermination)
	}
	for _, g := range obj.Groups() {
		if g.Worker != nil && len(g.Worker.LabelRefs) > 0 {
			need(g.Path.Child("labelRefs"), "labelRefs", platform.RayLabelsFile)
		}
		if g.Worker != nil && ptr.Deref(g.Worker.Priority, 0) != 0 {
			need(g.Path.Child("priority"), "a group's priority", platform.RayGroupPriority)
		}
		if restartsUnderV2(obj, g) && obj.Platform().Has(platform.FlexibleRestartPolicy) {
			need(g.Path.Child("template.spec.restartPolicy"), "under autoscaler v2, a restartPolicy other than Never", platform.RayFlexibleRestartPolicy)
		}
	}
}
