package accelerator

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/workload"
)

// device is a limit of a Ray container that stands for an accelerator.
type device struct {
	name  corev1.ResourceName
	count int64
	// resource is Ray's name for its kind.
	resource string
}

// devicesOf returns the accelerators of a group's Ray container, in the order in which KubeRay reads them.
func devicesOf(g workload.Group) []device {
	if g.Ray() == nil {
		return nil
	}
	var devices []device
	for name, amount := range g.Ray().Resources.Limits {
		if resource := rayResource(string(name)); resource != "" && amount.Sign() > 0 {
			devices = append(devices, device{name, amount.Value(), resource})
		}
	}
	slices.SortFunc(devices, func(a, b device) int { return strings.Compare(string(a.name), string(b.name)) })
	return devices
}

// hasDevices picks the clusters in which some Ray container has an accelerator.
func hasDevices(obj *facts.Object) bool {
	return obj.OwnsCluster() && slices.ContainsFunc(obj.Groups(), func(g workload.Group) bool { return len(devicesOf(g)) > 0 })
}

// hasAccelerators also counts the TPUs that are only requested, or that another container has.
func hasAccelerators(obj *facts.Object) bool { return hasDevices(obj) || hasTPUs(obj) }

// vendorGPU matches the names under which device plugins offer a GPU or a share of one, such as nvidia.com/gpu.shared,
// aliyun.com/gpu-mem, gpu.intel.com/i915 and nvidia.com/a100. NVIDIA's network devices share its domain.
var vendorGPU = regexp.MustCompile(`/.*(gpu|vcuda)|^gpu\.intel\.com/(i915|xe)$|^nvidia\.com/(mig-|[a-z]{1,3}\d|tesla|rtx)`)

// rayResource returns the kind of accelerator that a Kubernetes resource stands for, or "".
func rayResource(name string) string {
	if !strings.Contains(name, "/") {
		return ""
	}
	switch name = strings.ToLower(name); {
	case strings.HasSuffix(name, "gpu"):
		return "GPU"
	case name == facts.TPUResource:
		return "TPU"
	case strings.HasPrefix(name, "aws.amazon.com/neuron"):
		return "neuron_cores"
	case strings.HasPrefix(name, "huawei.com/ascend") || name == "huawei.com/npu":
		return "NPU"
	case name == "habana.ai/gaudi":
		return "HPU"
	case vendorGPU.MatchString(name) && !strings.Contains(name, "rdma") && !strings.HasPrefix(name, "nvidia.com/ib"):
		return "GPU"
	}
	return ""
}

// countedByKubeRay reports whether KubeRay passes the device's count to `ray start`.
func (d device) countedByKubeRay() bool {
	switch name := strings.ToLower(string(d.name)); d.resource {
	case "GPU":
		return utils.IsGPUResourceKey(string(d.name))
	case "neuron_cores":
		return name == "aws.amazon.com/neuroncore"
	default:
		return d.resource == "TPU"
	}
}

// stated returns how much of a resource a group tells `ray start` of, and whether it says anything on it.
// The amount is below zero if it cannot be told.
func stated(s facts.Start, resource string) (int64, bool) {
	for name, text := range ordered.Entries(s.Resources) {
		if name == resource || resource == "GPU" && utils.IsGPUResourceKey(strings.ToLower(name)) {
			amount, _ := quantity.Parse(text)
			return amount.Value(), true
		}
	}
	key := "resources"
	if resource == "GPU" {
		key = "num-gpus"
		if number, known := s.Number(key); known {
			return number, true
		}
	} else if s.CustomResources != nil {
		return int64(s.CustomResources[resource]), facts.Has(s.CustomResources, resource)
	}
	return -1, facts.Has(s.Params, key)
}

// literalEnv returns the value of the Ray container's variable and its index, which is below zero if it is not set.
// known is false for a value that comes from elsewhere.
func literalEnv(g workload.Group, name string) (value string, index int, known bool) {
	// Of two with one name, the last counts.
	for i, env := range slices.Backward(g.Ray().Env) {
		if env.Name == name {
			return env.Value, i, env.ValueFrom == nil && !strings.Contains(env.Value, "$(")
		}
	}
	return "", -1, false
}
