package state

import (
	"slices"
	"strings"
	"sync"
	"unique"

	json "github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Node is what scheduling depends on. A heartbeat changes none of it, and so leaves the snapshot as it is.
type Node struct {
	// Labels lacks the host name where that is the node's name.
	Labels      labels.Set
	Taints      []corev1.Taint
	Allocatable corev1.ResourceList
	// Cloud says that a provider runs the node, so that an autoscaler may add others.
	Cloud bool

	// shape is equal for nodes that differ at most in their labels.
	shape unique.Handle[string]
}

type nodeBody struct {
	Spec struct {
		ProviderID string         `json:"providerID"`
		Taints     []corev1.Taint `json:"taints"`
	} `json:"spec"`
	Status struct {
		Allocatable corev1.ResourceList `json:"allocatable"`
	} `json:"status"`
}

var (
	// passingTaints holds the starts of the keys of the taints that come and go as nodes start, fail and are drained.
	passingTaints = []string{
		"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "ToBeDeletedByClusterAutoscaler", "karpenter.sh/", "node.cilium.io/",
		"startup-taint.cluster-autoscaler.kubernetes.io/", "status-taint.cluster-autoscaler.kubernetes.io/", "ebs.csi.aws.com/", "efs.csi.aws.com/",
		"cloud.google.com/impending-node-termination",
	}
	// poolLabels are those by which clouds and node autoscalers name a node's pool.
	poolLabels = []string{
		"cloud.google.com/gke-nodepool", "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "kubernetes.azure.com/agentpool",
		"karpenter.sh/nodepool", "kops.k8s.io/instancegroup", "doks.digitalocean.com/node-pool",
	}
	localProviders = []string{"kind", "k3s", "rke2", "docker", "baremetalhost", "metal3"}
)

// Nodes are the cluster's nodes.
var Nodes = newKindOf(Descriptor{
	Kind: "Node", Resource: "nodes", Versions: []string{"v1"}, Optional: true, Permission: NodesPermission, keepsLabels: true,
}, func(meta *metadata, body *nodeBody, _ []byte) (*Node, error) {
	if meta.Labels[corev1.LabelHostname] == meta.Name {
		delete(meta.Labels, corev1.LabelHostname)
	}
	body.Spec.Taints = lastingTaints(body.Spec.Taints)
	body.Spec.ProviderID, _, _ = strings.Cut(body.Spec.ProviderID, ":")
	n := &Node{Labels: make(labels.Set, len(meta.Labels)), Taints: body.Spec.Taints, Allocatable: body.Status.Allocatable}
	n.Cloud = body.Spec.ProviderID != "" && !slices.Contains(localProviders, body.Spec.ProviderID)
	for key, value := range meta.Labels {
		n.Labels[unique.Make(key).Value()] = unique.Make(value).Value()
		n.Cloud = n.Cloud || slices.Contains(poolLabels, key)
	}
	shape, err := json.Marshal([]any{n.Taints, n.Allocatable}, json.Deterministic(true))
	n.shape = unique.Make(string(shape))
	return n, err
})

// lastingTaints returns those that keep pods off a node for good, or nil.
func lastingTaints(taints []corev1.Taint) (lasting []corev1.Taint) {
	for _, taint := range taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(passingTaints, func(start string) bool { return strings.HasPrefix(taint.Key, start) }) {
			lasting = append(lasting, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
		}
	}
	return lasting
}

// NodeGroup stands for nodes that a pod cannot tell apart. It has the name of the first.
type NodeGroup struct {
	*corev1.Node
	Count int64
}

// nodeSummary is what is derived from all nodes, for as long as none changes.
type nodeSummary struct {
	cloud bool
	keys  sets.Set[string]

	mu     sync.Mutex
	groups map[string][]NodeGroup
}

func (s *Snapshot) nodeSummary() *nodeSummary {
	t := s.tables[Nodes.Descriptor]
	if !t.known() {
		return &nodeSummary{groups: map[string][]NodeGroup{}}
	}
	summary, ok := t.derived.Load("")
	if !ok {
		fresh := &nodeSummary{keys: sets.New(corev1.LabelHostname), groups: map[string][]NodeGroup{}}
		for _, n := range Nodes.List(s, "") {
			fresh.cloud = fresh.cloud || n.Cloud
			for key := range n.Labels {
				fresh.keys.Insert(key)
			}
		}
		summary, _ = t.derived.LoadOrStore("", fresh)
	}
	return summary.(*nodeSummary)
}

// CloudNodes reports whether a provider runs some of the nodes.
func (s *Snapshot) CloudNodes() bool { return s.nodeSummary().cloud }

// NodeGroups returns the nodes, with only the given labels, and those that are then equal as one. With the host
// name among the labels, each node stands alone.
func (s *Snapshot) NodeGroups(keys sets.Set[string]) []NodeGroup {
	// Tenants choose the labels, so what is remembered is bounded.
	const maxRemembered, maxRememberedGroups = 32, 500
	summary := s.nodeSummary()
	wanted := sets.List(keys.Intersection(summary.keys))
	id := strings.Join(wanted, " ")
	summary.mu.Lock()
	groups, ok := summary.groups[id]
	summary.mu.Unlock()
	if ok {
		return groups
	}
	groups = s.groupNodes(wanted)
	summary.mu.Lock()
	defer summary.mu.Unlock()
	if len(summary.groups) >= maxRemembered {
		clear(summary.groups)
	}
	if len(groups) <= maxRememberedGroups || len(wanted) == 0 {
		summary.groups[id] = groups
	}
	return groups
}

func (s *Snapshot) groupNodes(keys []string) (groups []NodeGroup) {
	type likeness struct {
		shape  unique.Handle[string]
		labels string
	}
	places := map[likeness]int{}
	for name, n := range Nodes.List(s, "") {
		set := labels.Set{}
		for _, key := range keys {
			if value, ok := n.Labels[key]; ok {
				set[key] = value
			} else if key == corev1.LabelHostname {
				set[key] = name
			}
		}
		like := likeness{n.shape, set.String()}
		if _, ok := places[like]; !ok {
			places[like] = len(groups)
			node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: set}}
			node.Spec.Taints, node.Status.Allocatable = n.Taints, n.Allocatable
			groups = append(groups, NodeGroup{Node: node})
		}
		groups[places[like]].Count++
	}
	return groups
}

// NodePool is the nodes that Karpenter can add.
type NodePool struct {
	Template struct {
		Metadata struct {
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
		Spec struct {
			Requirements []corev1.NodeSelectorRequirement `json:"requirements"`
			Taints       []corev1.Taint                   `json:"taints"`
		} `json:"spec"`
	} `json:"template"`
	// Limits bounds all its nodes together.
	Limits corev1.ResourceList `json:"limits"`
}

// NodePools are Karpenter's.
var NodePools = newKind(Descriptor{
	Kind: "NodePool", Group: "karpenter.sh", Resource: "nodepools", Versions: []string{"v1", "v1beta1"}, Optional: true, Permission: NodesPermission,
}, func(_ *metadata, spec *NodePool) (*NodePool, error) {
	spec.Template.Spec.Taints = lastingTaints(spec.Template.Spec.Taints)
	return new(*spec), nil
})
