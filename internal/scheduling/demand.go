package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/state"
)

// demand is what a pod asks of a node, with one choice of Kueue's flavors.
type demand struct {
	selector    map[string]string
	terms       []corev1.NodeSelectorTerm
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []corev1.Toleration
}

func demandOf(spec *corev1.PodSpec, flavors ...*state.Flavor) demand {
	d := demand{selector: spec.NodeSelector, tolerations: slices.Clip(spec.Tolerations)}
	for _, flavor := range flavors {
		d.selector, d.tolerations = labels.Merge(flavor.NodeLabels, d.selector), append(d.tolerations, flavor.Tolerations...)
	}
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		d.terms = a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	d.affinity = nodeaffinity.NewRequiredNodeAffinity(d.selector, spec.Affinity)
	return d
}

// keys adds the labels that the demand looks at. A node's name goes with its host name.
func (d demand) keys(into sets.Set[string]) {
	for key := range d.selector {
		into.Insert(key)
	}
	for _, term := range d.terms {
		for _, r := range term.MatchExpressions {
			into.Insert(r.Key)
		}
		if len(term.MatchFields) > 0 {
			into.Insert(corev1.LabelHostname)
		}
	}
}

// size measures the work of holding the demand against one node.
func (d demand) size() int {
	size := 1 + len(d.selector) + len(d.tolerations)
	for _, term := range d.terms {
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			size += 1 + len(r.Values)
		}
	}
	return size
}

func (d demand) selects(p *Pool) bool {
	if !p.declared {
		ok, err := d.affinity.Match(p.node)
		return ok || err != nil
	}
	return d.missingLabel(p) == "" && (len(d.terms) == 0 || slices.ContainsFunc(d.terms, func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool { return !p.mayMeet(r) })
	}))
}

// missingLabel returns the first key of the node selector that a pool does not meet.
func (d demand) missingLabel(p *Pool) string {
	for key, value := range ordered.Entries(d.selector) {
		r := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
		if own, ok := p.node.Labels[key]; p.declared && !p.mayMeet(r) || !p.declared && (!ok || own != value) {
			return key
		}
	}
	return ""
}

func (d demand) untolerated(taints []corev1.Taint) (corev1.Taint, bool) {
	return schedulinghelpers.FindMatchingUntoleratedTaint(klog.Background(), taints, d.tolerations, func(t *corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectPreferNoSchedule
	}, true)
}
