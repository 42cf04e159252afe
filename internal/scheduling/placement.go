// Package scheduling predicts whether pods can be placed on the cluster's nodes. It takes every node to be empty and
// leaves out the constraints between pods, so what it says cannot be placed, never can.
package scheduling

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/policy"
)

// These bound the work on one object. Past maxWork, nothing is predicted.
const (
	maxWork          = 1 << 20
	maxFlavorChoices = 32
)

// Inputs is what a placement depends on.
type Inputs struct {
	// Pods is called only if there are nodes to judge by.
	Pods   func() []*podspec.Pod
	State  *state.Snapshot
	Policy policy.Cluster
	// Queued says that Kueue assigns flavors, and Queue is nil if they are not in view.
	Queued bool
	Queue  *kueue.ClusterQueue
	// TolerationsAdded says that pods get tolerations which cannot be seen.
	TolerationsAdded bool
}

// Placement is the nodes that each of an object's pods can go to.
type Placement struct {
	Pods []*Candidates
	// Certain says that the policy, or declared pools, tell which nodes there can be. Otherwise there was only no sign of an autoscaler.
	Certain bool
	pools   []Pool
}

// Candidates is the nodes for one kind of pod.
type Candidates struct {
	*podspec.Pod
	demands  []demand
	requests corev1.ResourceList
	// pools holds the indexes of those that it fits.
	pools []int
}

// Fits reports whether some node can take the pod.
func (c *Candidates) Fits() bool { return len(c.pools) > 0 }

// Place returns nil where no node is in view, or where an autoscaler may add nodes of which nothing is known.
func Place(in Inputs) *Placement {
	// Beside Karpenter's pools there are always other nodes, if only for Karpenter itself.
	if len(in.Policy.NodePools) == 0 && !in.State.Known(state.Nodes.Descriptor) {
		return nil
	}
	p := &Placement{pools: declaredPools(in.State, in.Policy.NodePools)}
	if len(p.pools) == 0 && (len(in.State.NodeGroups(nil)) == 0 || ptr.Deref(in.Policy.NodeAutoscaler, in.State.CloudNodes())) {
		return nil
	}
	p.Certain = len(p.pools) > 0 || in.Policy.NodeAutoscaler != nil
	keys, size := sets.New[string](), 0
	for _, pod := range in.Pods() {
		if pod.Cleanup || pod.Unsure || pod.Spec.NodeName != "" {
			continue
		}
		c := &Candidates{Pod: pod, demands: in.demands(pod), requests: scheduledRequests(pod)}
		for _, d := range c.demands {
			d.keys(keys)
			size += d.size() + len(c.requests)
		}
		p.Pods = append(p.Pods, c)
	}
	for _, group := range in.State.NodeGroups(keys) {
		p.pools = append(p.pools, Pool{node: group.Node, count: float64(group.Count)})
	}
	if size*len(p.pools) > maxWork {
		return nil
	}
	for _, c := range p.Pods {
		for i := range p.pools {
			if pool := &p.pools[i]; pool.holds(c.requests) >= 1 && slices.ContainsFunc(c.demands, func(d demand) bool {
				_, kept := d.untolerated(pool.node.Spec.Taints)
				return !kept && d.selects(pool)
			}) {
				c.pools = append(c.pools, i)
			}
		}
	}
	return p
}

func isDevice(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }

// scheduledRequests leaves out the devices of a pod for another scheduler, which may share them out in its own way.
func scheduledRequests(pod *podspec.Pod) corev1.ResourceList {
	if name := pod.Spec.SchedulerName; name == "" || name == corev1.DefaultSchedulerName {
		return pod.Requests
	}
	requests := maps.Clone(pod.Requests)
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool { return isDevice(name) })
	return requests
}

// demands returns one for each choice of flavors that Kueue has.
func (in Inputs) demands(pod *podspec.Pod) []demand {
	choices, unseen := [][]*state.Flavor{nil}, in.Queued && in.Queue == nil
	if in.Queued && in.Queue != nil {
		for _, group := range Flavors(pod, in.Queue, in.State) {
			if group.Usable == nil || len(choices)*len(group.Usable) > maxFlavorChoices {
				unseen = true
				continue
			}
			var longer [][]*state.Flavor
			for _, choice := range choices {
				for _, flavor := range group.Usable {
					longer = append(longer, append(slices.Clip(choice), flavor))
				}
			}
			choices = longer
		}
	}
	demands := make([]demand, len(choices))
	for i, flavors := range choices {
		d := demandOf(&pod.Spec, flavors...)
		if unseen || in.TolerationsAdded {
			d.tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
		}
		// Clouds let a pod onto the nodes that are tainted with the name of a device that it asks for.
		for name := range pod.Requests {
			if isDevice(name) {
				d.tolerations = append(d.tolerations, corev1.Toleration{Key: string(name), Operator: corev1.TolerationOpExists})
			}
		}
		demands[i] = d
	}
	return demands
}
