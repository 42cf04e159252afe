package object

import (
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var specMissing = check.Rule{
	ID:            "spec-missing",
	Severity:      finding.Error,
	Summary:       "The CRDs accept an object without a spec.",
	KubeRayErrors: []string{"should have at least one container", "one of RayClusterSpec or ClusterSelector"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Cluster == nil && obj.Job == nil {
			report.At("spec", "the %s has no spec, so KubeRay has nothing to run", obj.Kind).Fix("add a spec")
		}
	},
}

// The API server cuts generateName to 58 characters, and adds 5.
const (
	maxGeneratedPrefix = 58
	generatedSuffix    = "xxxxx"
)

var maxNameLength = map[string]int{
	workload.RayCluster: utils.MaxRayClusterNameLength,
	workload.RayJob:     utils.MaxRayJobNameLength,
	workload.RayService: utils.MaxRayServiceNameLength,
	workload.RayCronJob: utils.MaxRayCronJobNameLength,
}

// maxUncheckedLength holds where KubeRay does not check names. A RayCluster's name must fit in a label, that of a
// job's or service's cluster is 17 characters longer than its parent's, and that of a scheduled job 6.
var maxUncheckedLength = map[string]int{workload.RayCluster: 63, workload.RayJob: 46, workload.RayService: 46, workload.RayCronJob: 41}

// objectName returns the object's name, the field that the user wrote it in, and that field's value. A generated
// name gives the same answer before and after the API server has filled it in.
func objectName(obj *facts.Object) (name string, field finding.Path, written string) {
	prefix := obj.Meta.GenerateName[:min(len(obj.Meta.GenerateName), maxGeneratedPrefix)]
	suffix, generated := strings.CutPrefix(obj.Meta.Name, prefix)
	if prefix != "" && (obj.Meta.Name == "" || generated && len(suffix) == len(generatedSuffix)) {
		return prefix + generatedSuffix, "metadata.generateName", obj.Meta.GenerateName
	}
	return obj.Meta.Name, "metadata.name", obj.Meta.Name
}

var nameTooLong = check.Rule{
	ID:            "name-too-long",
	Severity:      finding.Error,
	Summary:       "KubeRay takes names of at most 53 characters for a RayCluster, 47 for a RayJob or RayService, and 36 for a RayCronJob.",
	KubeRayErrors: []string{"name should be no more than"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		name, field, written := objectName(obj)
		checked := platform.NamesChecked
		if obj.Cron != nil {
			checked = platform.CronJobNameChecked
		}
		if most := maxNameLength[obj.Kind]; len(name) > most {
			report.At(field, "%s makes a name of %d characters, and KubeRay refuses a %s with more than %d", check.Quote(written), len(name), obj.Kind, most).
				Fix("shorten it by %d", len(name)-most).With(checked)
		}
		if most := maxUncheckedLength[obj.Kind]; len(name) > most {
			report.At(field, "%s makes a name of %d characters, and what KubeRay makes from a %s with more than %d is refused", check.Quote(written), len(name), obj.Kind, most).
				Fix("shorten it by %d", len(name)-most).Without(checked)
		}
	},
}

// KubeRay names Services after the object, so it wants a DNS-1035 label where Kubernetes would take more.
var nameInvalid = check.Rule{
	ID:            "name-invalid",
	Severity:      finding.Error,
	Summary:       "The name must be a DNS-1035 label, since Services are named after it.",
	KubeRayErrors: []string{"name should be a valid DNS1035 label"},
	Check: func(obj *facts.Object, report *check.Reporter) {
		if name, field, written := objectName(obj); name != "" && (name[0] < 'a' || !dnsCharacters(name)) {
			f := report.At(field, "%s does not make a valid Service name, so KubeRay refuses it", check.Quote(written)).
				Fix("start with a letter, end with a letter or digit, and use only lower-case letters, digits and '-'")
			// An operator that does not check the name replaces a leading digit, and needs no Service name where one is given.
			if dnsCharacters(name) || obj.Kind == workload.RayCluster && obj.Cluster != nil && ptr.Deref(obj.Cluster.HeadGroupSpec.HeadService, corev1.Service{}).Name != "" {
				f.With(platform.NamesChecked)
			}
		}
	},
}

// dnsCharacters reports whether a name is spelt like a DNS label, whatever its length.
func dnsCharacters(name string) bool {
	return name != "" && strings.Trim(name, "-") == name && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

var apiDeprecatedVersion = check.Rule{
	ID:       "api-deprecated-version",
	Severity: finding.Warning,
	Summary:  "ray.io/v1alpha1 is on its way out.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.APIVersion == workload.APIGroup+"/v1alpha1" {
			report.At("apiVersion", "ray.io/v1alpha1 is deprecated, and KubeRay 1.9 stops serving it").Fix("use ray.io/v1").Repair("ray.io/v1")
		}
	},
}
