package pod

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
)

var podTolerationInvalid = check.Rule{
	ID:       "pod-toleration-invalid",
	Severity: finding.Error,
	Summary:  "A toleration's key, operator, value and effect do not go together.",
	Check:    forEachPod(podCheck.tolerations),
}

func (c podCheck) tolerations(spec fieldpath.Path) {
	for i, t := range c.pod.Spec.Tolerations {
		at := spec.Item("tolerations", i)
		c.OptionalName(at.Child("key"), t.Key, "taint key", fieldcheck.QualifiedName)
		if c.OneOf(at.Child("effect"), string(t.Effect), "taint effect", "", "NoSchedule", "PreferNoSchedule", "NoExecute") &&
			t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
			c.Invalid(at.Child("tolerationSeconds").Field(), "tolerationSeconds needs the effect NoExecute").Fix("remove it, or change the effect")
		}
		switch {
		case t.Operator == corev1.TolerationOpLt || t.Operator == corev1.TolerationOpGt:
			c.Invalid(at.Child("operator").Field(), "the operator "+check.Quote(t.Operator)+" is off in most clusters").
				Fix("use Equal or Exists, unless the feature gate TaintTolerationComparisonOperators is on").WarnIf(true)
		case !c.OneOf(at.Child("operator"), string(t.Operator), "toleration operator", "", "Equal", "Exists"):
		case t.Operator == corev1.TolerationOpExists:
			if t.Value != "" {
				c.Invalid(at.Child("value").Field(), "a toleration with the operator Exists has a value").Fix("remove the value, or use Equal")
			}
		case t.Key == "":
			c.Invalid(at.Field(), "a toleration without a key needs the operator Exists").Fix("add the taint's key, or operator: Exists")
		default:
			c.Name(at.Child("value"), t.Value, "taint value", fieldcheck.LabelValue)
		}
	}
}

const (
	affinityRequired  = "requiredDuringSchedulingIgnoredDuringExecution"
	affinityPreferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

var podAffinityInvalid = check.Rule{
	ID:       "pod-affinity-invalid",
	Severity: finding.Error,
	Summary:  "An affinity term or a topology spread constraint is invalid.",
	Check:    forEachPod(podCheck.affinity),
}

func (c podCheck) affinity(spec fieldpath.Path) {
	c.spread(&spec)
	a := c.pod.Spec.Affinity
	if a == nil {
		return
	}
	if a.NodeAffinity != nil {
		c.nodeAffinity(spec.Child("affinity.nodeAffinity"), a.NodeAffinity)
	}
	if p := a.PodAffinity; p != nil {
		c.podAffinity(spec.Child("affinity.podAffinity"), p.RequiredDuringSchedulingIgnoredDuringExecution, p.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if p := a.PodAntiAffinity; p != nil {
		c.podAffinity(spec.Child("affinity.podAntiAffinity"), p.RequiredDuringSchedulingIgnoredDuringExecution, p.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

func (c podCheck) nodeAffinity(at *fieldpath.Path, a *corev1.NodeAffinity) {
	if required := a.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		if len(required.NodeSelectorTerms) == 0 {
			c.Invalid(at.Child(affinityRequired).Child("nodeSelectorTerms").Field(), "the node affinity has no terms").Fix("add a term, or remove the affinity")
		}
		for i, term := range required.NodeSelectorTerms {
			c.nodeTerm(at.Child(affinityRequired).Item("nodeSelectorTerms", i), term, true)
		}
	}
	for i, preferred := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		c.InRange(at.Item(affinityPreferred, i).Child("weight"), int64(preferred.Weight), "the weight", 1, 100)
		c.nodeTerm(at.Item(affinityPreferred, i).Child("preference"), preferred.Preference, false)
	}
}

func (c podCheck) nodeTerm(term *fieldpath.Path, t corev1.NodeSelectorTerm, required bool) {
	for i, e := range t.MatchExpressions {
		at := term.Item("matchExpressions", i)
		if c.OneOf(at.Child("operator"), string(e.Operator), "operator", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt") {
			c.operands(at, string(e.Operator), e.Values)
		}
		c.Name(at.Child("key"), e.Key, "label key", fieldcheck.QualifiedName)
		for j, value := range e.Values {
			if required && !kubename.LabelValue(value) {
				// Before Kubernetes 1.33 the pod is created, and cannot be scheduled by this term.
				c.InvalidName(at.Item("values", j).Field(), value, "label value", kubename.LabelValueForm).WarnIf(true)
			}
		}
	}
	for i, e := range t.MatchFields {
		at := term.Item("matchFields", i)
		c.OneOf(at.Child("key"), e.Key, "field of a node", "metadata.name")
		if c.OneOf(at.Child("operator"), string(e.Operator), "operator for a field", "In", "NotIn") && len(e.Values) != 1 {
			c.Invalid(at.Child("values").Field(), "a field is matched against exactly one value").Fix("write one term for each node")
		} else if len(e.Values) == 1 && e.Key == "metadata.name" {
			c.Name(at.Item("values", 0), e.Values[0], "node name", fieldcheck.Subdomain)
		}
	}
}

func (c podCheck) operands(at *fieldpath.Path, operator string, values []string) {
	switch {
	case (operator == "In" || operator == "NotIn") && len(values) == 0:
		c.Invalid(at.Child("values").Field(), "the operator "+operator+" has no values").Fix("list them, or use Exists or DoesNotExist")
	case (operator == "Exists" || operator == "DoesNotExist") && len(values) > 0:
		c.Invalid(at.Child("values").Field(), "the operator "+operator+" takes no values").Fix("remove them, or use In or NotIn")
	case (operator == "Gt" || operator == "Lt") && len(values) != 1:
		c.Invalid(at.Child("values").Field(), "the operator "+operator+" takes exactly one value").Fix("give one number, in quotes")
	}
}

func (c podCheck) podAffinity(at *fieldpath.Path, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
	for i := range required {
		c.podTerm(at.Item(affinityRequired, i), &required[i])
	}
	for i := range preferred {
		c.InRange(at.Item(affinityPreferred, i).Child("weight"), int64(preferred[i].Weight), "the weight", 1, 100)
		c.podTerm(at.Item(affinityPreferred, i).Child("podAffinityTerm"), &preferred[i].PodAffinityTerm)
	}
}

func (c podCheck) podTerm(at *fieldpath.Path, term *corev1.PodAffinityTerm) {
	c.Name(at.Child("topologyKey"), term.TopologyKey, "topology key", fieldcheck.QualifiedName)
	c.selector(at.Child("labelSelector"), term.LabelSelector)
	c.selector(at.Child("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		c.Name(at.Item("namespaces", i), namespace, "namespace", fieldcheck.DNSLabel)
	}
}

func (c podCheck) selector(selector *fieldpath.Path, s *metav1.LabelSelector) {
	if s == nil {
		return
	}
	c.Labels(selector.Child("matchLabels"), s.MatchLabels, nil)
	for i, e := range s.MatchExpressions {
		at := selector.Item("matchExpressions", i)
		if c.OneOf(at.Child("operator"), string(e.Operator), "operator", "In", "NotIn", "Exists", "DoesNotExist") {
			c.operands(at, string(e.Operator), e.Values)
		}
		c.Name(at.Child("key"), e.Key, "label key", fieldcheck.QualifiedName)
		for j, value := range e.Values {
			c.Name(at.Item("values", j), value, "label value", fieldcheck.LabelValue)
		}
	}
}

func (c podCheck) spread(spec *fieldpath.Path) {
	for i := range c.pod.Spec.TopologySpreadConstraints {
		s, at := &c.pod.Spec.TopologySpreadConstraints[i], spec.Item("topologySpreadConstraints", i)
		c.InRange(at.Child("maxSkew"), int64(s.MaxSkew), "maxSkew", 1, math.MaxInt32)
		c.Required(at.Child("topologyKey"), s.TopologyKey, "the topology key")
		c.OneOf(at.Child("whenUnsatisfiable"), string(s.WhenUnsatisfiable), "action", "DoNotSchedule", "ScheduleAnyway")
		c.selector(at.Child("labelSelector"), s.LabelSelector)
		if s.MinDomains != nil && (*s.MinDomains <= 0 || s.WhenUnsatisfiable == corev1.ScheduleAnyway) {
			c.Invalid(at.Child("minDomains").Field(), "minDomains must be positive, and goes only with DoNotSchedule").Fix("remove it")
		}
	}
}
