package policy

import (
	"cmp"
	"fmt"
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
	"raygate.io/raygate/pkg/policy"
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
		var submitter corev1.ResourceList
		if template, path := obj.Job.Submitter(); template != nil {
			submitter = beyondDefaultSubmitter(&template.Spec)
			if quantity.Add(total, submitter, 1); !obj.OwnsCluster() {
				field = path
			}
		}
		total = byLimit(total, limits)
		for _, name := range quantity.Exceeding(total, limits) {
			amount, sum := total[name], arithmetic(resourceTerms(obj, submitter, name))
			f := report.At(field, "the cluster can use %s %s at its largest %s, and the policy allows %s", check.Amount(amount), name, sum, check.Amount(limits[name].DeepCopy())).
				Fix("lower the replicas, maxReplicas or the pods' resources")
			overLimit(obj, f, policy.MaxResource(name), string(name), amount.AsApproximateFloat64())
		}
		for name := range ordered.Entries(limits) {
			if limitsDevices(name) {
				reportClaims(obj, report, name)
				break
			}
		}
	},
}

// resourceTerms returns what each group and the submitter add to one limit.
func resourceTerms(obj *facts.Object, submitter corev1.ResourceList, limit corev1.ResourceName) (terms []term) {
	if obj.OwnsCluster() {
		for i, g := range obj.Groups() {
			each, pods := matching(obj.LargestPods()[i], limit), obj.Cluster.MostPods(g)
			total := each.DeepCopy()
			total.Mul(pods)
			text := check.Amount(each) + " in " + check.GroupName(g)
			if pods > 1 {
				text = fmt.Sprintf("%d pods × %s", pods, text)
			}
			terms = append(terms, term{total, text})
		}
	}
	extra := matching(submitter, limit)
	return append(terms, term{extra, check.Amount(extra) + " in the submitter"})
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
		amounts[limit] = matching(total, limit)
	}
	return amounts
}

func matching(amounts corev1.ResourceList, limit corev1.ResourceName) (sum resource.Quantity) {
	for name, amount := range ordered.Entries(amounts) {
		if matches, _ := path.Match(string(limit), string(name)); matches {
			sum.Add(amount)
		}
	}
	return sum
}

// limitsDevices reports whether a limit is on extended resources, whose names have a domain.
func limitsDevices(limit corev1.ResourceName) bool { return strings.Contains(string(limit), "/") }

// reportClaims reports the devices that pods get through dynamic resource allocation. Which and how many they are
// is written in other objects, which the tenant can replace at any time.
func reportClaims(obj *facts.Object, report *check.Reporter, limit corev1.ResourceName) {
	for i, pod := range obj.UsedPods() {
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
		for j, claim := range pod.Spec.ResourceClaims {
			source := cmp.Or(ptr.Deref(claim.ResourceClaimTemplateName, ""), ptr.Deref(claim.ResourceClaimName, ""))
			uncounted(pod.Path.Child("spec.resourceClaims").Index(j), "resource claim "+check.Quote(source), 1)
		}
		var amounts corev1.ResourceList
		if pod.Group != nil {
			amounts = obj.LargestPods()[i] // The groups' pods come first.
		} else {
			amounts = facts.Largest(&pod.Spec)
		}
		for name, amount := range ordered.Entries(amounts) {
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
