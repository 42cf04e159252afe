package validate

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/workload"
)

// demand is an amount of each of Ray's logical resources: CPU, GPU and custom ones.
type demand map[string]float64

// unknown stands for an amount that only the running node knows. Everything fits into it.
var unknown = math.Inf(1)

// node is what Ray takes each pod of a group to have.
type node struct {
	has demand
	// open says that resources which are not listed may be there too.
	open bool
	pods float64
}

func (n node) amount(name string) float64 {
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

func (n node) fits(d demand) bool {
	for name, amount := range d {
		if amount > n.amount(name)+finestShare {
			return false
		}
	}
	return true
}

// nodes returns the groups that can have pods.
func (c *check) nodes() []node {
	return c.rayNodes.get(func() []node {
		var nodes []node
		for _, s := range c.rayStarts() {
			if pods := c.Cluster.MostPods(s.Group); pods > 0 {
				n := nodeOf(s)
				if most, ok := c.resizing().maxima[s.Name][corev1.ResourceCPU]; ok {
					n.has["CPU"] = max(n.amount("CPU"), most.AsApproximateFloat64())
				}
				n.pods = float64(pods)
				nodes = append(nodes, n)
			}
		}
		return nodes
	})
}

func nodeOf(s start) node {
	if override, _ := s.Env("RAY_OVERRIDE_RESOURCES"); s.mode != throughShell || s.Ray() == nil || override != nil {
		return node{has: demand{}, open: true}
	}
	n := node{has: demand{"CPU": containerCPUs(s.Ray()), "GPU": containerGPUs(s.Group)}}
	for key, name := range map[string]string{"num-cpus": "CPU", "num-gpus": "GPU"} {
		if number, ok := s.number(key); ok {
			n.has[name] = float64(number)
		} else if has(s.Params, key) {
			n.has[name] = unknown
		}
	}
	if has(s.Params, "resources") {
		n.open = s.custom == nil
		maps.Copy(n.has, s.custom)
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

// containerGPUs is unknown where the container may get GPUs in a way that KubeRay does not count, since Ray then finds them.
func containerGPUs(g workload.Group) float64 {
	ray, gpus := g.Ray(), 0.0
	visible, _ := g.Env("NVIDIA_VISIBLE_DEVICES")
	privileged := ray.SecurityContext != nil && ray.SecurityContext.Privileged != nil && *ray.SecurityContext.Privileged
	if visible != nil || privileged || len(ray.Resources.Claims) > 0 || g.Template.Spec.RuntimeClassName != nil {
		gpus = unknown
	}
	for name, amount := range sorted(ray.Resources.Limits) {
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

// unplaceable returns the resource that keeps a demand off every node, "" if it is their combination, and
// whether the demand fits nowhere.
func (c *check) unplaceable(d demand) (string, bool) {
	nodes := c.nodes()
	// The product bounds the work on an object built to be slow.
	if c.placements += len(nodes) * len(d); len(d) == 0 || c.placements > 1e6 || slices.ContainsFunc(nodes, func(n node) bool { return n.fits(d) }) {
		return "", false
	}
	for name, amount := range sorted(d) {
		if !slices.ContainsFunc(nodes, func(n node) bool { return n.fits(demand{name: amount}) }) {
			return name, true
		}
	}
	return "", true
}

// shortfall words what unplaceable found.
func shortfall(d demand, name string) string {
	if name == "" {
		return "these resources together"
	}
	return strconv.FormatFloat(d[name], 'g', 6, 64) + " " + q(name)
}

// Tasks and actors ask for a CPU unless they say otherwise.
func clusterWithoutCPUs(c *check) {
	if number, ok := c.rayStarts()[0].number("num-cpus"); !ok || number != 0 || c.Kind == workload.RayCluster && len(c.Cluster.Workers()) > 0 {
		return
	}
	offersCPU := func(s start) bool {
		number, stated := s.number("num-cpus")
		return c.Cluster.MostPods(s.Group) > 0 && (!stated || number > 0)
	}
	if !slices.ContainsFunc(c.rayStarts(), offersCPU) {
		c.report(c.Cluster.Head().ParamPath("num-cpus"), "the head offers no CPU and no worker with one is ever started, so tasks wait for ever").
			fix("give a worker group replicas, turn autoscaling on, or remove num-cpus")
	}
}
