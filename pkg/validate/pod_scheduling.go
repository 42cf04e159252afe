package validate

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/kubename"
)

func (f forecast) tolerations(spec spot) {
	for i, t := range f.pod.Spec.Tolerations {
		at := spec.item("tolerations", i)
		f.optionallyNamed(at.field("key"), t.Key, "taint key", qualifiedForm)
		if f.among(at.field("effect"), string(t.Effect), "taint effect", "", "NoSchedule", "PreferNoSchedule", "NoExecute") &&
			t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
			f.refuse(at.field("tolerationSeconds").path(), "tolerationSeconds needs the effect NoExecute").fix("remove it, or change the effect")
		}
		switch {
		case t.Operator == corev1.TolerationOpLt || t.Operator == corev1.TolerationOpGt:
			f.refuse(at.field("operator").path(), "the operator "+q(t.Operator)+" is off in most clusters").
				fix("use Equal or Exists, unless the feature gate TaintTolerationComparisonOperators is on").doubtIf(true)
		case !f.among(at.field("operator"), string(t.Operator), "toleration operator", "", "Equal", "Exists"):
		case t.Operator == corev1.TolerationOpExists:
			if t.Value != "" {
				f.refuse(at.field("value").path(), "a toleration with the operator Exists has a value").fix("remove the value, or use Equal")
			}
		case t.Key == "":
			f.refuse(at.path(), "a toleration without a key needs the operator Exists").fix("add the taint's key, or operator: Exists")
		default:
			f.named(at.field("value"), t.Value, "taint value", labelValueForm)
		}
	}
}

const (
	affinityRequired  = "requiredDuringSchedulingIgnoredDuringExecution"
	affinityPreferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (f forecast) affinity(spec spot) {
	f.spread(&spec)
	a := f.pod.Spec.Affinity
	if a == nil {
		return
	}
	if a.NodeAffinity != nil {
		f.nodeAffinity(spec.field("affinity.nodeAffinity"), a.NodeAffinity)
	}
	if p := a.PodAffinity; p != nil {
		f.podAffinity(spec.field("affinity.podAffinity"), p.RequiredDuringSchedulingIgnoredDuringExecution, p.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if p := a.PodAntiAffinity; p != nil {
		f.podAffinity(spec.field("affinity.podAntiAffinity"), p.RequiredDuringSchedulingIgnoredDuringExecution, p.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

func (f forecast) nodeAffinity(at *spot, a *corev1.NodeAffinity) {
	if required := a.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		if len(required.NodeSelectorTerms) == 0 {
			f.refuse(at.field(affinityRequired).field("nodeSelectorTerms").path(), "the node affinity has no terms").fix("add a term, or remove the affinity")
		}
		for i, term := range required.NodeSelectorTerms {
			f.nodeTerm(at.field(affinityRequired).item("nodeSelectorTerms", i), term, true)
		}
	}
	for i, preferred := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		f.between(at.item(affinityPreferred, i).field("weight"), int64(preferred.Weight), "the weight", 1, 100)
		f.nodeTerm(at.item(affinityPreferred, i).field("preference"), preferred.Preference, false)
	}
}

func (f forecast) nodeTerm(term *spot, t corev1.NodeSelectorTerm, required bool) {
	for i, e := range t.MatchExpressions {
		at := term.item("matchExpressions", i)
		if f.among(at.field("operator"), string(e.Operator), "operator", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt") {
			f.operands(at, string(e.Operator), e.Values)
		}
		f.named(at.field("key"), e.Key, "label key", qualifiedForm)
		for j, value := range e.Values {
			if required && !kubename.LabelValue(value) {
				// Before Kubernetes 1.33 the pod is created, and cannot be scheduled by this term.
				f.misnamed(at.item("values", j).path(), value, "label value", kubename.LabelValueForm).doubtIf(true)
			}
		}
	}
	for i, e := range t.MatchFields {
		at := term.item("matchFields", i)
		f.among(at.field("key"), e.Key, "field of a node", "metadata.name")
		if f.among(at.field("operator"), string(e.Operator), "operator for a field", "In", "NotIn") && len(e.Values) != 1 {
			f.refuse(at.field("values").path(), "a field is matched against exactly one value").fix("write one term for each node")
		} else if len(e.Values) == 1 && e.Key == "metadata.name" {
			f.named(at.item("values", 0), e.Values[0], "node name", subdomainForm)
		}
	}
}

func (f forecast) operands(at *spot, operator string, values []string) {
	switch {
	case (operator == "In" || operator == "NotIn") && len(values) == 0:
		f.refuse(at.field("values").path(), "the operator "+operator+" has no values").fix("list them, or use Exists or DoesNotExist")
	case (operator == "Exists" || operator == "DoesNotExist") && len(values) > 0:
		f.refuse(at.field("values").path(), "the operator "+operator+" takes no values").fix("remove them, or use In or NotIn")
	case (operator == "Gt" || operator == "Lt") && len(values) != 1:
		f.refuse(at.field("values").path(), "the operator "+operator+" takes exactly one value").fix("give one number, in quotes")
	}
}

func (f forecast) podAffinity(at *spot, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
	for i := range required {
		f.podTerm(at.item(affinityRequired, i), &required[i])
	}
	for i := range preferred {
		f.between(at.item(affinityPreferred, i).field("weight"), int64(preferred[i].Weight), "the weight", 1, 100)
		f.podTerm(at.item(affinityPreferred, i).field("podAffinityTerm"), &preferred[i].PodAffinityTerm)
	}
}

func (f forecast) podTerm(at *spot, term *corev1.PodAffinityTerm) {
	f.named(at.field("topologyKey"), term.TopologyKey, "topology key", qualifiedForm)
	f.selector(at.field("labelSelector"), term.LabelSelector)
	f.selector(at.field("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		f.named(at.item("namespaces", i), namespace, "namespace", dnsLabelForm)
	}
}

func (f forecast) selector(selector *spot, s *metav1.LabelSelector) {
	if s == nil {
		return
	}
	f.labels(selector.field("matchLabels"), s.MatchLabels, nil)
	for i, e := range s.MatchExpressions {
		at := selector.item("matchExpressions", i)
		if f.among(at.field("operator"), string(e.Operator), "operator", "In", "NotIn", "Exists", "DoesNotExist") {
			f.operands(at, string(e.Operator), e.Values)
		}
		f.named(at.field("key"), e.Key, "label key", qualifiedForm)
		for j, value := range e.Values {
			f.named(at.item("values", j), value, "label value", labelValueForm)
		}
	}
}

func (f forecast) spread(spec *spot) {
	for i := range f.pod.Spec.TopologySpreadConstraints {
		s, at := &f.pod.Spec.TopologySpreadConstraints[i], spec.item("topologySpreadConstraints", i)
		f.between(at.field("maxSkew"), int64(s.MaxSkew), "maxSkew", 1, math.MaxInt32)
		f.need(at.field("topologyKey"), s.TopologyKey, "the topology key")
		f.among(at.field("whenUnsatisfiable"), string(s.WhenUnsatisfiable), "action", "DoNotSchedule", "ScheduleAnyway")
		f.selector(at.field("labelSelector"), s.LabelSelector)
		if s.MinDomains != nil && (*s.MinDomains <= 0 || s.WhenUnsatisfiable == corev1.ScheduleAnyway) {
			f.refuse(at.field("minDomains").path(), "minDomains must be positive, and goes only with DoNotSchedule").fix("remove it")
		}
	}
}
