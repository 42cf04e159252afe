package container

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
)

// Kubernetes accepts 900m of memory, and rounds it up to one byte.
var containerUnitSlip = check.Rule{
	ID:       "container-unit-slip",
	Severity: finding.Warning,
	Summary:  "An amount of memory or storage has no unit, or has m, which means thousandths of a byte.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, pod := range obj.UsedPods() {
			spec := &pod.Spec
			for i := range spec.InitContainers {
				checkUnits(report, &spec.InitContainers[i].Resources, func() finding.Path { return pod.Path.Child("spec.initContainers").Index(i) })
			}
			for i := range spec.Containers {
				checkUnits(report, &spec.Containers[i].Resources, func() finding.Path { return pod.Path.Child("spec.containers").Index(i) })
			}
			for i := range spec.Volumes {
				if dir := spec.Volumes[i].EmptyDir; dir != nil && dir.SizeLimit != nil && quantity.UnitSlip(*dir.SizeLimit) != "" {
					reportUnit(report, pod.Path.Child("spec.volumes").Index(i).Child("emptyDir.sizeLimit"), *dir.SizeLimit)
				}
			}
		}
		if obj.OwnsCluster() && obj.Cluster.Autoscaling() && obj.Cluster.AutoscalerOptions != nil && obj.Cluster.AutoscalerOptions.Resources != nil {
			checkUnits(report, obj.Cluster.AutoscalerOptions.Resources, func() finding.Path { return obj.Cluster.Path.Child("autoscalerOptions") })
		}
	},
}

func checkUnits(report *check.Reporter, resources *corev1.ResourceRequirements, container func() finding.Path) {
	for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		if limit := resources.Limits[name]; quantity.UnitSlip(limit) != "" {
			reportUnit(report, container().Child("resources.limits").Key(string(name)), limit)
		}
		// A request of 1 is a known way to ask for next to nothing, which the limit would otherwise replace.
		if request := resources.Requests[name]; quantity.UnitSlip(request) != "" && request.CmpInt64(1) != 0 {
			reportUnit(report, container().Child("resources.requests").Key(string(name)), request)
		}
	}
}

func reportUnit(report *check.Reporter, field finding.Path, amount resource.Quantity) {
	f := report.At(field, "%s", quantity.UnitSlip(amount)).Fix("write the unit as Mi or Gi")
	if number, ok := strings.CutSuffix(quantity.Text(amount), "m"); ok {
		f.Fix("write %sMi", number)
	}
}
