package policy

import (
	"cmp"
	"math"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var limitResources = check.Rule{
	ID:       "limit-resources",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "The cluster at its largest is above limits.maxResources, or asks for devices in a way that cannot be counted.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		limits := obj.Policy().Limits.MaxResources
		if len(limits) == 0 {
			return
		}
		total, field := corev1.ResourceList{}, obj.PassedPath
		if obj.OwnsCluster() {
			total, field = obj.TotalResources(obj.Cluster.MostPods), obj.Cluster.Path
		}
		if template, path := obj.Job.Submitter(); template != nil {
			if quantity.Add(total, beyondDefaultSubmitter(&template.Spec), 1); !obj.OwnsCluster() {
				field = path
			}
		}
		total = byLimit(total, limits)
		for _, name := range quantity.Exceeding(total, limits) {
			amount, most := total[name], limits[name].DeepCopy()
			report.At(field, "the cluster can use %s %s at its largest, and the policy allows %s", plainly(amount), name, &most).
				Fix("lower the replicas, maxReplicas or the pods' resources").WithAmount(string(name), amount.AsApproximateFloat64())
		}
		for name := range ordered.Entries(limits) {
			if limitsDevices(name) {
				reportClaims(obj, report, name)
				break
			}
		}
	},
}

// beyondDefaultSubmitter returns what a submitter can use above KubeRay's own. That much is no part of the cluster,
// and Kueue and raygate write it into jobs themselves.
func beyondDefaultSubmitter(spec *corev1.PodSpec) corev1.ResourceList {
	amounts := facts.Largest(spec)
	quantity.Add(amounts, workload.DefaultSubmitter("").Resources.Limits, -1)
	return quantity.Max(amounts)
}

// byLimit returns the amount to hold against each limit. For a pattern, that is the sum of what it matches.
func byLimit(total, limits corev1.ResourceList) corev1.ResourceList {
	amounts := corev1.ResourceList{}
	for limit := range limits {
		var sum resource.Quantity
		for name, amount := range ordered.Entries(total) {
			if matches, _ := path.Match(string(limit), string(name)); matches {
				sum.Add(amount)
			}
		}
		amounts[limit] = sum
	}
	return amounts
}

// limitsDevices reports whether a limit is on extended resources, whose names have a domain.
func limitsDevices(limit corev1.ResourceName) bool { return strings.Contains(string(limit), "/") }

// reportClaims reports the devices that pods get through dynamic resource allocation. Which and how many they are
// is written in other objects, which the tenant can replace at any time.
func reportClaims(obj *facts.Object, report *check.Reporter, limit corev1.ResourceName) {
	for _, pod := range obj.UsedPods() {
		pods := int64(1)
		if pod.Group != nil {
			pods = obj.Cluster.MostPods(*pod.Group)
		}
		if pods == 0 {
			continue
		}
		uncounted := func(field finding.Path, what string, amount float64) {
			report.At(field, "the devices of %s cannot be counted, so the policy's limit on %s cannot be checked", what, limit).
				Fix("ask for the devices by their resource name under resources.limits, or ask for an exception").WithAmount(what, amount*float64(pods))
		}
		for i, claim := range pod.Spec.ResourceClaims {
			source := cmp.Or(ptr.Deref(claim.ResourceClaimTemplateName, ""), ptr.Deref(claim.ResourceClaimName, ""))
			uncounted(pod.Path.Child("spec.resourceClaims").Index(i), "resource claim "+check.Quote(source), 1)
		}
		for name, amount := range ordered.Entries(facts.Largest(&pod.Spec)) {
			if class, ok := strings.CutPrefix(string(name), resourcev1.ResourceDeviceClassPrefix); ok && !amount.IsZero() && !hasLimit(obj, name) {
				uncounted(pod.Path.Child("spec"), "device class "+check.Quote(class), amount.AsApproximateFloat64())
			}
		}
	}
}

func hasLimit(obj *facts.Object, name corev1.ResourceName) bool {
	for limit := range obj.Policy().Limits.MaxResources {
		if matches, _ := path.Match(string(limit), string(name)); matches {
			return true
		}
	}
	return false
}

// plainly writes a sum. Quantity.String drops the suffix of amounts beyond exa.
func plainly(amount resource.Quantity) string {
	if amount.CmpInt64(math.MaxInt64) >= 0 {
		return amount.AsDec().String()
	}
	return amount.String()
}
