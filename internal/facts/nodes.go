package facts

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/workload"
)

// AcceleratorTypePrefix starts the name of the resource that a node has for its model of accelerator.
const AcceleratorTypePrefix = "accelerator_type:"

// unknown stands for an amount that only the running node knows. Everything fits into it.
var unknown = math.Inf(1)

// Node is what Ray takes each pod of a group to have.
type Node struct {
	Group workload.Group
	// Pods is the number of such pods at the cluster's largest.
	Pods float64

	has Resources
	// open says that resources which are not listed may be there too.
	open bool
	// bare says that the pod can have no accelerator but GPUs.
	bare bool
}

// Amount returns how much of a resource the node has, which is infinite where that cannot be told.
func (n Node) Amount(name string) float64 {
	if amount, ok := n.has[name]; ok {
		return amount
	}
	// Ray adds these by itself, from the hardware that it finds.
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if n.open || starts(AcceleratorTypePrefix) || starts("node:") || !n.bare && slices.ContainsFunc([]string{"TPU", "neuron_cores", "NPU", "HPU"}, starts) {
		return unknown
	}
	return 0
}

// MayDeclare reports whether the group's manifest gives the node a resource, or may.
func (n Node) MayDeclare(name string) bool { return n.open || n.has[name] > 0 }

func (n Node) fits(demand Resources) bool {
	for name, amount := range demand {
		if amount > n.Amount(name)+FinestShare {
			return false
		}
	}
	return true
}

// Nodes returns the groups that can have pods.
func (o *Object) Nodes() []Node {
	return o.nodes.get(func() []Node {
		var nodes []Node
		for _, s := range o.Starts() {
			if pods := o.Cluster.MostPods(s.Group); pods > 0 {
				n := nodeOf(s)
				if most, ok := o.Resizing().Maxima[s.Name][corev1.ResourceCPU]; ok {
					n.has["CPU"] = max(n.Amount("CPU"), most.AsApproximateFloat64())
				}
				n.Group, n.Pods = s.Group, float64(pods)
				nodes = append(nodes, n)
			}
		}
		return nodes
	})
}

func nodeOf(s Start) Node {
	if override, _ := s.Env("RAY_OVERRIDE_RESOURCES"); s.Mode != ThroughShell || s.Ray() == nil || override != nil {
		return Node{has: Resources{}, open: true}
	}
	n := Node{has: Resources{"CPU": containerCPUs(s.Ray()), "GPU": ContainerGPUs(s.Group)}, bare: len(s.Resources) == 0 && !mayHaveOtherDevices(s.Group)}
	for key, name := range map[string]string{"num-cpus": "CPU", "num-gpus": "GPU"} {
		if number, ok := s.Number(key); ok {
			n.has[name] = float64(number)
		} else if Has(s.Params, key) {
			n.has[name] = unknown
		}
	}
	if Has(s.Params, "resources") {
		n.open = s.CustomResources == nil
		maps.Copy(n.has, s.CustomResources)
	}
	for name, text := range s.Resources {
		amount, _ := quantity.Parse(text)
		switch lower := strings.ToLower(name); {
		case lower == "cpu":
			n.has["CPU"] = math.Ceil(amount.AsApproximateFloat64())
		case utils.IsGPUResourceKey(lower):
			n.has["GPU"] = math.Ceil(amount.AsApproximateFloat64())
		default:
			n.has[name] = amount.AsApproximateFloat64()
		}
	}
	// GKE gives a container whole TPU chips, and no more than its limit.
	if chips := s.Ray().Resources.Limits[TPUResource]; !chips.IsZero() && !n.open && !Has(n.has, "TPU") && len(s.Resources) == 0 && !Privileged(s.Ray()) {
		n.has["TPU"] = chips.AsApproximateFloat64()
	}
	return n
}

func containerCPUs(ray *corev1.Container) float64 {
	for _, list := range []corev1.ResourceList{ray.Resources.Limits, ray.Resources.Requests} {
		if cpu := list[corev1.ResourceCPU]; !cpu.IsZero() {
			return math.Ceil(cpu.AsApproximateFloat64())
		}
	}
	return unknown
}

// mayHaveOtherDevices reports whether there is a way for an accelerator that is no GPU to reach the Ray container.
func mayHaveOtherDevices(g workload.Group) bool {
	ray, spec := g.Ray(), &g.Template.Spec
	for name := range ray.Resources.Limits {
		if strings.Contains(string(name), "/") && !strings.HasSuffix(string(name), "gpu") {
			return true
		}
	}
	return Privileged(ray) || len(ray.Resources.Claims) > 0 || spec.RuntimeClassName != nil ||
		slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }) ||
		slices.ContainsFunc(ray.Env, func(env corev1.EnvVar) bool { return strings.Contains(env.Name, "_VISIBLE_") })
}

// Privileged reports whether a container sees every device of its node.
func Privileged(c *corev1.Container) bool {
	return c.SecurityContext != nil && c.SecurityContext.Privileged != nil && *c.SecurityContext.Privileged
}

// ContainerGPUs returns the GPUs of a group's Ray container. It is infinite where the container may get GPUs in a
// way that KubeRay does not count, since Ray then finds them.
func ContainerGPUs(g workload.Group) float64 {
	ray, gpus := g.Ray(), 0.0
	visible, _ := g.Env("NVIDIA_VISIBLE_DEVICES")
	if visible != nil || Privileged(ray) || len(ray.Resources.Claims) > 0 || g.Template.Spec.RuntimeClassName != nil {
		gpus = unknown
	}
	for name, amount := range ordered.Entries(ray.Resources.Limits) {
		switch {
		case amount.IsZero() || !strings.Contains(string(name), "/"):
		case utils.IsGPUResourceKey(string(name)):
			return amount.AsApproximateFloat64()
		default:
			gpus = unknown
		}
	}
	return gpus
}
