package accelerator

import (
	"fmt"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// The autoscaler reads the manifest by itself. It counts names that end in gpu, and google.com/tpu. KubeRay also
// counts MIG slices, Neuron cores and Ascend NPUs, and a running Ray finds still more.
var acceleratorUnseenByAutoscaler = check.Rule{
	ID:       "accelerator-unseen-by-autoscaler",
	Severity: finding.Warning,
	Summary:  "The autoscaler does not know a group's accelerator by its name, such as a MIG slice, a shared GPU or a Neuron core.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts()[1:] {
			devices := devicesOf(s.Group)
			if len(devices) == 0 || *s.Worker.MaxReplicas <= *s.Worker.MinReplicas || obj.CustomAutoscaler() {
				continue
			}
			d := devices[0]
			if slices.ContainsFunc(devices, func(d device) bool { return d.resource == "TPU" || strings.HasSuffix(string(d.name), "gpu") }) || autoscalerIsTold(s, d.resource) {
				continue
			}
			fix := "set num-gpus in rayStartParams"
			switch {
			case len(s.Resources) > 0:
				fix = fmt.Sprintf("state %s, spelt just so, in the group's resources", d.resource)
			case d.resource != "GPU":
				fix = fmt.Sprintf("add %s to resources in rayStartParams", d.resource)
			}
			report.At(s.RayPath("resources"), "the autoscaler does not count %s as %s, so work that needs one never scales up %s", check.Quote(d.name), d.resource, check.GroupName(s.Group)).Fix("%s", fix)
		}
	},
}

// autoscalerIsTold reports whether a group states a resource where the autoscaler looks for it.
func autoscalerIsTold(s facts.Start, resource string) bool {
	if resource == "GPU" {
		return facts.Has(s.Resources, resource) || facts.Has(s.Params, "num-gpus")
	}
	return facts.Has(s.Resources, resource) || strings.Contains(s.Params["resources"], resource)
}

var acceleratorMiscounted = check.Rule{
	ID:       "accelerator-miscounted",
	Severity: finding.Warning,
	Summary:  "Ray is told of another number of accelerators than the container gets.",
	Applies:  hasDevices,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			if s.Mode == facts.ParamsUnused {
				continue
			}
			var gpus []device
			for _, d := range devicesOf(s.Group) {
				if !d.countedByKubeRay() {
					continue
				}
				if d.resource == "GPU" {
					gpus = append(gpus, d)
				} else if told, _ := stated(s, d.resource); told > d.count {
					report.At(s.RayPath("resources"), "Ray is told of %d %s but %s gets %d, so work lands where it cannot run", told, d.resource, check.GroupName(s.Group), d.count).
						Fix("remove %s from Ray's resources, since KubeRay takes it from the limit", d.resource)
				}
			}
			checkGPUCount(report, s, gpus)
		}
	},
}

// mostGPUs is above what a machine has, even with its GPUs split. A limit of this size is a percentage or an amount of memory.
const mostGPUs = 100

func checkGPUCount(report *check.Reporter, s facts.Start, gpus []device) {
	switch told, isStated := stated(s, "GPU"); {
	case len(gpus) == 0:
	// A head may keep its GPU for the driver, and a worker may hand its own out as a custom resource.
	case isStated && told == 0 && s.Worker != nil && !facts.Has(s.Params, "resources") && len(s.Resources) == 0:
		report.At(s.ParamPath("num-gpus"), "Ray is told of no GPU, so those that the pods of %s hold get no work", check.GroupName(s.Group)).
			Fix("remove num-gpus, or the GPU limit")
	case isStated:
	case gpus[0].count >= mostGPUs:
		report.At(s.RayPath("resources"), "KubeRay takes %d of %s for as many GPUs, so Ray hands out GPUs that do not exist", gpus[0].count, check.Quote(gpus[0].name)).
			Fix("set num-gpus in rayStartParams")
	case len(gpus) > 1:
		report.At(s.RayPath("resources"), "KubeRay counts only %s, so Ray does not use %s", check.Quote(gpus[0].name), check.Quote(gpus[1].name)).
			Fix("give each kind of GPU a group of its own")
	}
}

// visibleDevices holds, by the start of a device's name, the variable that lists the devices that Ray may use.
var visibleDevices = map[string]string{
	"nvidia.com/": "CUDA_VISIBLE_DEVICES", "amd.com/": "HIP_VISIBLE_DEVICES", facts.TPUResource: "TPU_VISIBLE_CHIPS", "aws.amazon.com/": "NEURON_RT_VISIBLE_CORES",
}

// Ray splits the variable at its commas, and so takes a range such as 0-7 for one device.
var acceleratorVisibleDevices = check.Rule{
	ID:       "accelerator-visible-devices",
	Severity: finding.Error,
	Summary:  "CUDA_VISIBLE_DEVICES or its like lists fewer devices than Ray is told of, or is one that Ray refuses.",
	Applies:  hasDevices,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			devices := slices.DeleteFunc(devicesOf(s.Group), func(d device) bool { return !d.countedByKubeRay() })
			if len(devices) != 1 || s.Mode == facts.ParamsUnused {
				continue
			}
			d := devices[0]
			told, isStated := stated(s, d.resource)
			if !isStated {
				told = d.count
			}
			refuse := func(index int, fix, format string, args ...any) {
				// A command may change the environment first.
				report.At(s.RayPath("env").Index(index), format, args...).Fix("%s", fix).
					WarnIf(s.Command != "" || !obj.Ray().AtLeast(platform.OldestCheckedRay) || obj.RayIsNewer() || !strings.HasPrefix(string(d.name), "nvidia.com/")).
					Dormant = obj.Cluster.MostPods(s.Group) == 0
			}
			for prefix, variable := range visibleDevices {
				if value, index, known := literalEnv(s.Group, variable); known && strings.HasPrefix(string(d.name), prefix) && listed(value) < told {
					refuse(index, "remove the variable, which Ray sets for each task", "%s lists fewer devices (%d) than Ray is told of (%d), so `ray start` exits", variable, listed(value), told)
				}
			}
			_, rocr, _ := literalEnv(s.Group, "ROCR_VISIBLE_DEVICES")
			if _, hip, _ := literalEnv(s.Group, "HIP_VISIBLE_DEVICES"); d.name == "amd.com/gpu" && rocr >= 0 && hip < 0 && obj.Ray().AtLeast(platform.MiddleCheckedRay) {
				refuse(rocr, "use HIP_VISIBLE_DEVICES, or remove it", "Ray refuses ROCR_VISIBLE_DEVICES, so `ray start` exits")
			}
		}
	},
}

func listed(devices string) int64 {
	if devices == "" || devices == "NoDevFiles" {
		return 0
	}
	return int64(strings.Count(devices, ",")) + 1
}
