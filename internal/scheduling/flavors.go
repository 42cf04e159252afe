package scheduling

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/kueue"
)

// FlavorChoice is the flavors that one of a ClusterQueue's resource groups has for a pod.
type FlavorChoice struct {
	// Usable holds those that Kueue can assign. It is nil if some flavor is not in view.
	Usable []*state.Flavor
	// Resource is one that the pod needs from the group. Where no flavor is usable, Mismatch says why of the first.
	Resource corev1.ResourceName
	Mismatch *Lack
}

// Flavors returns a choice for each resource group that a pod asks for.
func Flavors(pod *podspec.Pod, queue *kueue.ClusterQueue, cluster *state.Snapshot) []FlavorChoice {
	var choices []FlavorChoice
	for _, group := range queue.Groups {
		i := slices.IndexFunc(group.CoveredResources, func(name corev1.ResourceName) bool { return pod.Requests.Name(name, resource.DecimalSI).Sign() > 0 })
		if i < 0 {
			continue
		}
		choice := FlavorChoice{Resource: group.CoveredResources[i]}
		for _, quotas := range group.Flavors {
			flavor, _ := state.ResourceFlavors.Get(cluster, "", string(quotas.Name))
			if flavor == nil {
				choice = FlavorChoice{}
				break
			}
			if lack := flavorMismatch(pod, string(quotas.Name), flavor); lack == nil {
				choice.Usable = append(choice.Usable, flavor)
			} else if choice.Mismatch == nil {
				choice.Mismatch = lack
			}
		}
		if choice.Usable != nil {
			choice.Mismatch = nil
		}
		choices = append(choices, choice)
	}
	return choices
}

// flavorMismatch judges the template as Kueue does: before any toleration is added for a device or a RuntimeClass,
// and on only the labels that the flavor has.
func flavorMismatch(pod *podspec.Pod, name string, flavor *state.Flavor) *Lack {
	d := demandOf(&corev1.PodSpec{NodeSelector: pod.Template.NodeSelector, Affinity: pod.Template.Affinity, Tolerations: pod.Template.Tolerations}, flavor)
	name = "flavor " + finding.Quote(name)
	if taint, found := d.untolerated(flavor.NodeTaints); found {
		return taintLack(pod, name, taint)
	}
	for key, value := range ordered.Entries(flavor.NodeLabels) {
		if d.selector[key] != value {
			return &Lack{pod.Path.Child("spec.nodeSelector").Key(key), fmt.Sprintf("%s has the label %s", name, finding.Quote(key+"="+value)), "change or remove the selector"}
		}
	}
	if len(d.terms) > 0 && !slices.ContainsFunc(d.terms, func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			_, has := flavor.NodeLabels[r.Key]
			return has && !meets(r, flavor.NodeLabels)
		})
	}) {
		return affinityLack(pod, name)
	}
	return nil
}
