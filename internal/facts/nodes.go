package facts

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// unknown stands for an amount that only the running node knows. Everything fits into it.
var unknown = math.Inf(1)

// Node is what Ray takes each pod of a group to have.
type Node struct {
	// Pods is the number of such pods at the cluster's largest.
	Pods float64

	has Resources
	// open says that resources which are not listed may be there too.
	open bool
}

// Amount returns how much of a resource the node has, which is infinite where that cannot be told.
func (n Node) Amount(name string) float64 {
	if amount, ok := n.has[name]; ok {
		return amount
	}
	// Ray adds these by itself, from the hardware that it finds.
	detected := slices.ContainsFunc([]string{"accelerator_type:", "node:", "TPU", "neuron_cores", "NPU", "HPU"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	if n.open || detected {
		return unknown
	}
	return 0
}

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
				n.Pods = float64(pods)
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
	n := Node{has: Resources{"CPU": containerCPUs(s.Ray()), "GPU": ContainerGPUs(s.Group)}}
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

// ContainerGPUs returns the GPUs of a group's Ray container. It is infinite where the container may get GPUs in a
// way that KubeRay does not count, since Ray then finds them.
func ContainerGPUs(g workload.Group) float64 {
	ray, gpus := g.Ray(), 0.0
	visible, _ := g.Env("NVIDIA_VISIBLE_DEVICES")
	privileged := ray.SecurityContext != nil && ray.SecurityContext.Privileged != nil && *ray.SecurityContext.Privileged
	if visible != nil || privileged || len(ray.Resources.Claims) > 0 || g.Template.Spec.RuntimeClassName != nil {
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

// maxComparisons bounds the work of one Scheduler. What is asked past it is taken to fit.
const maxComparisons = 500_000

// Scheduler tells whether Ray could place a task or an actor on some node of the cluster.
type Scheduler struct {
	obj         *Object
	comparisons int
}

// Scheduler returns a Scheduler for one rule's use.
func (o *Object) Scheduler() *Scheduler { return &Scheduler{obj: o} }

// Unplaceable returns the resource that keeps a demand off every node, "" if it is their combination, and
// whether the demand fits nowhere.
func (s *Scheduler) Unplaceable(demand Resources) (string, bool) {
	fits := func(demand Resources) bool {
		return slices.ContainsFunc(s.obj.Nodes(), func(n Node) bool { return n.fits(demand) })
	}
	if s.comparisons += len(s.obj.Nodes()) * len(demand); len(demand) == 0 || s.comparisons > maxComparisons || fits(demand) {
		return "", false
	}
	for name, amount := range ordered.Entries(demand) {
		if !fits(Resources{name: amount}) {
			return name, true
		}
	}
	return "", true
}

// Shortfall words what Unplaceable found.
func Shortfall(demand Resources, name string) string {
	if name == "" {
		return "these resources together"
	}
	return strconv.FormatFloat(demand[name], 'g', 6, 64) + " " + finding.Quote(name)
}
