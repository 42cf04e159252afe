package scheduling

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
)

// Pool is nodes that exist and that a pod cannot tell apart, or nodes that an autoscaler can add.
type Pool struct {
	// node has no allocatable resources where its size is for the autoscaler to choose.
	node *corev1.Node
	// count is infinite for a pool without a bound.
	count float64

	// declared marks a pool that is only described. Its nodes also get the labels that the requirements allow, and
	// those that a cloud gives every node.
	declared     bool
	requirements []corev1.NodeSelectorRequirement
	limits       corev1.ResourceList
}

// Name names the pool in a message.
func (p *Pool) Name() string {
	if p.declared {
		return "node pool " + finding.Quote(p.node.Name)
	}
	return "node " + finding.Quote(p.node.Name)
}

func declaredPools(cluster *state.Snapshot, stated []policy.NodePool) (pools []Pool) {
	node := func(name string, set map[string]string, taints []corev1.Taint, allocatable corev1.ResourceList) *corev1.Node {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: set}, Spec: corev1.NodeSpec{Taints: taints}, Status: corev1.NodeStatus{Allocatable: allocatable}}
	}
	for _, p := range stated {
		var taints []corev1.Taint
		for _, t := range p.Taints {
			taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
		}
		pools = append(pools, Pool{node: node(p.Name, p.Labels, taints, p.Allocatable), count: cmp.Or(float64(p.MaxNodes), math.Inf(1)), declared: true})
	}
	for name, p := range state.NodePools.List(cluster, "") {
		set := labels.Merge(p.Template.Metadata.Labels, labels.Set{"karpenter.sh/nodepool": name})
		pools = append(pools, Pool{node(name, set, p.Template.Spec.Taints, nil), math.Inf(1), true, p.Template.Spec.Requirements, p.Limits})
	}
	return pools
}

// perNode returns how much of a resource one node can have. A pool need not declare its storage or number of pods.
func (p *Pool) perNode(name corev1.ResourceName) float64 {
	if amount, ok := p.node.Status.Allocatable[name]; ok {
		return amount.AsApproximateFloat64()
	}
	if limit, ok := p.limits[name]; ok {
		return limit.AsApproximateFloat64()
	}
	if p.node.Status.Allocatable == nil || name == corev1.ResourcePods || name == corev1.ResourceEphemeralStorage {
		return math.Inf(1)
	}
	return 0
}

// nodes returns how many nodes of the size that perNode gives there can be. Karpenter's limits count as one large node.
func (p *Pool) nodes() float64 {
	if p.node.Status.Allocatable == nil && p.declared {
		return 1
	}
	return p.count
}

// slack absorbs the rounding of amounts such as 100m.
const slack = 1 + 1e-9

// holds returns how many pods with these requests fit on one empty node.
func (p *Pool) holds(requests corev1.ResourceList) float64 {
	most := p.perNode(corev1.ResourcePods)
	for name, amount := range requests {
		if amount.Sign() > 0 {
			most = min(most, p.perNode(name)*slack/amount.AsApproximateFloat64())
		}
	}
	return math.Floor(most)
}

// cloudLabel matches the labels that a kubelet, a cloud or an add-on gives a node, and that a pool need not declare.
var cloudLabel = regexp.MustCompile(`^([^/]*\.)?(kubernetes\.io|k8s\.io|k8s\.aws|amazonaws\.com|aws\.com|azure\.com|google\.com|gke\.io|karpenter\.sh|nvidia\.com)/`)

// mayMeet reports whether a declared pool can have a node that meets a requirement.
func (p *Pool) mayMeet(r corev1.NodeSelectorRequirement) bool {
	if value, ok := p.node.Labels[r.Key]; ok {
		return meets(r, labels.Set{r.Key: value})
	}
	own := slices.DeleteFunc(slices.Clone(p.requirements), func(o corev1.NodeSelectorRequirement) bool { return o.Key != r.Key })
	if len(own) == 0 {
		return cloudLabel.MatchString(r.Key) || meets(r, labels.Set{})
	}
	all := slices.Concat(own, []corev1.NodeSelectorRequirement{r})
	i := slices.IndexFunc(all, func(o corev1.NodeSelectorRequirement) bool { return o.Operator == corev1.NodeSelectorOpIn })
	return i < 0 || slices.ContainsFunc(all[i].Values, func(value string) bool {
		return !slices.ContainsFunc(all, func(o corev1.NodeSelectorRequirement) bool { return !meets(o, labels.Set{r.Key: value}) })
	})
}

// meets takes a requirement that the scheduler could not read to be met.
func meets(r corev1.NodeSelectorRequirement, set labels.Set) bool {
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{r}}}}
	ok, err := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: set}})
	return ok || err != nil
}
