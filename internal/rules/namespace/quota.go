package namespace

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
)

var namespaceQuotaUnspecified = check.Rule{
	ID:       "namespace-quota-unspecified",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "Where a ResourceQuota bounds CPU or memory, every container must set that request or limit.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for name, quota := range state.ResourceQuotas.List(obj.State(), obj.Meta.Namespace) {
			for _, pod := range obj.CreatedPods() {
				if pod.Cleanup || pod.Spec.Resources != nil || !inScope(pod, quota) {
					continue
				}
				for c, origin := range pod.Containers() {
					if unset := unspecified(c, quota); unset != nil {
						report.At(pod.Field(origin, "resources"), "%s sets no %s, which ResourceQuota %s requires, so the pod is refused", containerName(pod, c, origin), strings.Join(unset, " or "), check.Quote(name)).
							Fix("set them")
					}
				}
			}
		}
	},
}

func unspecified(c *corev1.Container, quota *state.Quota) (unset []string) {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if (facts.Has(quota.Hard, name) || facts.Has(quota.Hard, "requests."+name)) && !facts.Has(c.Resources.Requests, name) {
			unset = append(unset, string(name)+" request")
		}
		if facts.Has(quota.Hard, "limits."+name) && !facts.Has(c.Resources.Limits, name) {
			unset = append(unset, string(name)+" limit")
		}
	}
	return unset
}

var namespaceQuota = check.Rule{
	ID:       "namespace-quota",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "The pods need more than a ResourceQuota allows, or than is left of it.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		// What is left says nothing about an object whose own pods are counted already, or that starts later.
		// The API server gives an object its UID before admission, and its resourceVersion only when it is stored.
		startsNow := !obj.IsUpdate() && obj.Meta.ResourceVersion == "" && !facts.Queued(obj) && obj.Cron == nil && !suspended(obj)
		for name, quota := range state.ResourceQuotas.List(obj.State(), obj.Meta.Namespace) {
			if pod, resource, needed := exceeds(obj, quota, 1, nil); pod != nil {
				report.At(pod.ResourcesField(), "the pods need %s %s, and ResourceQuota %s allows %s, so some are refused",
					quantity.Text(needed), check.Quote(resource), check.Quote(name), quantity.Text(quota.Hard[resource])).
					Fix("ask for less, or have the quota raised").WithAmount(name+" "+string(resource), needed.AsApproximateFloat64())
			} else if pod, resource, needed := exceeds(obj, quota, 1, quota.Used); pod != nil && startsNow {
				report.At(pod.ResourcesField(), "the pods need %s %s, and %s of the %s that ResourceQuota %s allows is in use, so some are refused for now",
					quantity.Text(needed), check.Quote(resource), quantity.Text(quota.Used[resource]), quantity.Text(quota.Hard[resource]), check.Quote(name)).
					Fix("ask for less, or wait for other pods to end")
			}
		}
	},
}

func suspended(obj *facts.Object) bool {
	return obj.Job != nil && obj.Job.Suspend || obj.Cluster != nil && ptr.Deref(obj.Cluster.Suspend, false)
}

var namespaceQuotaUpgrade = check.Rule{
	ID:       "namespace-quota-upgrade",
	Severity: finding.Warning,
	Cluster:  true,
	Summary:  "A ResourceQuota has no room for the second cluster that a RayService starts when it upgrades.",
	Applies:  (*facts.Object).UpgradesBesideItself,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for name, quota := range state.ResourceQuotas.List(obj.State(), obj.Meta.Namespace) {
			once, _, _ := exceeds(obj, quota, 1, nil)
			if pod, resource, needed := exceeds(obj, quota, 2, nil); pod != nil && once == nil {
				report.At("spec.upgradeStrategy", "two clusters need %s %s, and ResourceQuota %s allows %s, so an upgrade never finishes",
					quantity.Text(needed), check.Quote(resource), check.Quote(name), quantity.Text(quota.Hard[resource])).
					Fix("have the quota raised, or set upgradeStrategy.type: None and upgrade with downtime").WithAmount(name+" "+string(resource), needed.AsApproximateFloat64())
			}
		}
	},
}

// exceeds returns the first pod with which copies of the object pass a quota, or nil. It also returns the resource,
// and how much of it all the pods need.
func exceeds(obj *facts.Object, quota *state.Quota, copies int64, used corev1.ResourceList) (first *podspec.Pod, name corev1.ResourceName, needed resource.Quantity) {
	total := corev1.ResourceList{}
	for _, pod := range obj.CreatedPods() {
		if pod.Count == 0 || pod.Unsure || !inScope(pod, quota) {
			continue
		}
		quantity.Add(total, usage(pod), pod.Count*copies)
		for candidate, hard := range ordered.Entries(quota.Hard) {
			sum := total[candidate].DeepCopy()
			if asked := !sum.IsZero(); asked && first == nil {
				if sum.Add(used[candidate]); quantity.Compare(sum, hard) > 0 {
					first, name = pod, candidate
				}
			}
		}
	}
	return first, name, total[name]
}

// usage returns what one pod takes, under each name that a quota can have for it.
func usage(pod *podspec.Pod) corev1.ResourceList {
	one := *resource.NewQuantity(1, resource.DecimalSI)
	list := corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one}
	for name, amount := range pod.Requests {
		list[name], list["requests."+name] = amount, amount
	}
	for name, amount := range pod.Limits() {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
			list["limits."+name] = amount
		}
	}
	return list
}

func inScope(pod *podspec.Pod, quota *state.Quota) bool {
	return !slices.ContainsFunc(quota.Scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !matches(pod, scope) })
}

func matches(pod *podspec.Pod, scope corev1.ScopedResourceSelectorRequirement) bool {
	switch class := pod.Spec.PriorityClassName; scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return (pod.Spec.ActiveDeadlineSeconds != nil) == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		return bestEffort(pod) == (scope.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		listed := slices.Contains(scope.Values, class)
		return map[corev1.ScopeSelectorOperator]bool{
			corev1.ScopeSelectorOpIn: listed, corev1.ScopeSelectorOpNotIn: !listed,
			corev1.ScopeSelectorOpExists: class != "", corev1.ScopeSelectorOpDoesNotExist: class == "",
		}[scope.Operator]
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(pod.AffinityTerms(), func(term corev1.PodAffinityTerm) bool {
			return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
		})
	}
	return false
}

func bestEffort(pod *podspec.Pod) bool {
	for c := range pod.Containers() {
		if amounts := quantity.Max(c.Resources.Requests, c.Resources.Limits); !amounts.Cpu().IsZero() || !amounts.Memory().IsZero() {
			return false
		}
	}
	return pod.Spec.Resources == nil
}
