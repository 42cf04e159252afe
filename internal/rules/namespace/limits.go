package namespace

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
)

var namespaceLimitRange = check.Rule{
	ID:       "namespace-limit-range",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A container or a pod is outside a LimitRange, once that has filled in its defaults.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for name, items := range state.LimitRanges.List(obj.State(), obj.Meta.Namespace) {
			for _, pod := range obj.CreatedPods() {
				for _, item := range *items {
					if !pod.Unsure && !report.Full() {
						checkLimitRange(report, pod, name, item)
					}
				}
			}
		}
	},
}

func checkLimitRange(report *check.Reporter, pod *podspec.Pod, name string, item corev1.LimitRangeItem) {
	refused := func(field finding.Path, who, fault string) *check.Finding {
		return report.At(field, "%s %s of LimitRange %s, so the pod is refused", who, fault, check.Quote(name)).Fix("set resources within the range")
	}
	if item.Type == corev1.LimitTypePod && !pod.Cleanup {
		// The overhead of a RuntimeClass is not held against the range.
		bare := pod.Pod
		bare.Spec.Overhead = nil
		total := corev1.ResourceRequirements{
			Requests: podresource.PodRequests(&bare, podresource.PodResourcesOptions{}), Limits: podresource.PodLimits(&bare, podresource.PodResourcesOptions{}),
		}
		if fault := outside(total, item); fault != "" {
			refused(pod.ResourcesField(), "a pod of "+pod.Role, fault)
		}
	}
	for c, origin := range pod.Containers() {
		if item.Type != corev1.LimitTypeContainer || pod.Cleanup && !origin.Added {
			continue
		}
		if fault := cmp.Or(aboveDefaultLimit(c.Resources, item), outside(c.Resources, item)); fault != "" {
			if f := refused(pod.Field(origin, "resources"), containerName(pod, c, origin), fault); origin.Path == "" {
				// KubeRay adds its init container unless the operator is told not to, which cannot be seen.
				f.Fix("have the range widened, since KubeRay sets these resources itself").WarnIf(pod.Cleanup || c.Name == podspec.InitContainer)
			}
		}
	}
}

func containerName(pod *podspec.Pod, c *corev1.Container, origin podspec.Origin) string {
	switch {
	case pod.Cleanup:
		return pod.Role
	case origin.Added:
		return fmt.Sprintf("KubeRay's container %s in %s", check.Quote(c.Name), pod.Role)
	}
	return fmt.Sprintf("container %s of %s", check.Quote(c.Name), pod.Role)
}

func aboveDefaultLimit(r corev1.ResourceRequirements, item corev1.LimitRangeItem) string {
	for name, limit := range ordered.Entries(item.Default) {
		if quantity.Compare(r.Limits[name], limit) == 0 && quantity.Compare(r.Requests[name], limit) > 0 {
			return fmt.Sprintf("requests %s %s, above the default limit %s", quantity.Text(r.Requests[name]), check.Quote(name), quantity.Text(limit))
		}
	}
	return ""
}

// outside describes the first bound that resources break, or is empty.
func outside(r corev1.ResourceRequirements, item corev1.LimitRangeItem) string {
	for name, least := range ordered.Entries(item.Min) {
		if quantity.Compare(r.Requests[name], least) < 0 {
			return fmt.Sprintf("requests %s %s, below the minimum %s", quantity.Text(r.Requests[name]), check.Quote(name), quantity.Text(least))
		}
	}
	for name, most := range ordered.Entries(item.Max) {
		if !facts.Has(r.Limits, name) {
			return fmt.Sprintf("has no %s limit to hold against the maximum %s", check.Quote(name), quantity.Text(most))
		}
		if amount := quantity.Max(r.Limits, r.Requests)[name]; quantity.Compare(amount, most) > 0 {
			return fmt.Sprintf("may use %s %s, above the maximum %s", quantity.Text(amount), check.Quote(name), quantity.Text(most))
		}
	}
	for name, ratio := range ordered.Entries(item.MaxLimitRequestRatio) {
		request, limit := r.Requests[name], r.Limits[name]
		if request.IsZero() || limit.IsZero() || limit.AsApproximateFloat64() > request.AsApproximateFloat64()*ratio.AsApproximateFloat64()*(1+1e-9) {
			return fmt.Sprintf("has a %s request of %s and a limit of %s, outside the ratio %s", check.Quote(name), quantity.Text(request), quantity.Text(limit), quantity.Text(ratio))
		}
	}
	return ""
}
