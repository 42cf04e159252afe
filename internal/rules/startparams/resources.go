package startparams

import (
	"math"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var startparamsObjectStore = check.Rule{
	ID:       "startparams-object-store",
	Severity: finding.Error,
	Summary:  "The object store must be at least 75 MiB, and fit into the container.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		const smallest, slowAbove = 75 << 20, 10e9
		for _, s := range obj.Starts() {
			size, ok := s.Number("object-store-memory")
			if !ok || size < 0 || s.Ray() == nil {
				continue
			}
			field := s.ParamPath("object-store-memory")
			limit, shm := s.Ray().Resources.Limits[corev1.ResourceMemory], sharedMemory(s.Group)
			switch {
			case size < smallest:
				report.At(field, "the object store is %d bytes, and `ray start` exits below 75 MiB", size).Fix("write the size in bytes, at least 78643200")
			case facts.Has(s.Params, "plasma-directory"):
			case !limit.IsZero() && limit.CmpInt64(size) < 0:
				report.At(field, "the object store of %d bytes is larger than the memory limit of %s, so `ray start` exits", size, &limit).
					Fix("lower it to about a third of the limit, or remove it")
			case !shm.IsZero() && shm.CmpInt64(size) < 0 && size > slowAbove:
				fix := "enlarge /dev/shm, which KubeRay sizes from the memory limit or request, or lower the store"
				if slices.ContainsFunc(s.Ray().VolumeMounts, isSharedMemory) {
					fix = "raise the sizeLimit of the volume at /dev/shm, or lower the store"
				}
				report.At(field, "the object store of %d bytes is larger than the %s of /dev/shm, so `ray start` refuses to fall back to disk", size, &shm).
					Fix("%s", fix).WarnIf(true)
			}
		}
	},
}

func isSharedMemory(m corev1.VolumeMount) bool { return m.MountPath == "/dev/shm" }

// sharedMemory returns the size of the Ray container's /dev/shm, or zero if it is not known.
func sharedMemory(g workload.Group) resource.Quantity {
	ray := g.Ray()
	mount := slices.IndexFunc(ray.VolumeMounts, isSharedMemory)
	if mount < 0 {
		if limit, set := ray.Resources.Limits[corev1.ResourceMemory]; set {
			return limit
		}
		return ray.Resources.Requests[corev1.ResourceMemory]
	}
	for _, volume := range g.Template.Spec.Volumes {
		if volume.Name == ray.VolumeMounts[mount].Name && volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
			return *volume.EmptyDir.SizeLimit
		}
	}
	return resource.Quantity{}
}

var startparamsMissingGPUs = check.Rule{
	ID:       "startparams-missing-gpus",
	Severity: finding.Warning,
	Summary:  "num-gpus is above the container's GPU limit.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			if declared, _ := s.Number("num-gpus"); declared > 0 && s.Ray() != nil && float64(declared) > facts.ContainerGPUs(s.Group) {
				fix := "remove num-gpus, which KubeRay takes from the GPU limit"
				if facts.ContainerGPUs(s.Group) == 0 {
					fix = "give the Ray container a GPU limit, or remove num-gpus"
				}
				report.At(s.ParamPath("num-gpus"), "Ray is told of %d GPUs but the container gets %g, so GPU work lands where it cannot run", declared, facts.ContainerGPUs(s.Group)).
					Fix("%s", fix)
			}
		}
	},
}

// nodeAmount reports whether a node can have this much of a resource.
func nodeAmount(amount float64) bool {
	return 0 <= amount && amount <= 1e14 && amount == math.Trunc(amount)
}

var startparamsResources = check.Rule{
	ID:       "startparams-resources",
	Severity: finding.Error,
	Summary:  "Custom resources must be whole numbers, and not CPU, GPU or memory.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			for name, text := range ordered.Entries(s.Resources) {
				parsed, err := quantity.Parse(text)
				amount := parsed.AsApproximateFloat64()
				// KubeRay rounds CPUs, GPUs and memory up.
				if !customResource(name) && amount > 0 {
					amount = math.Ceil(amount)
				}
				if err == nil && s.Mode != facts.ParamsUnused && !nodeAmount(amount) {
					report.At(s.Path.Child("resources").Key(name), "the amount is %s, so `ray start` exits", check.Quote(text)).Fix("use a whole number from 0 to 1e14")
				}
			}
			p, set := s.Option("resources")
			if !set {
				continue
			}
			if s.CustomResources == nil && jsonObject(p.Value) {
				report.At(s.ParamPath("resources"), "an amount in %s is not a number, so `ray start` exits", check.Quote(p.Value)).Fix("write the amounts without quotes")
			}
			for name, amount := range ordered.Entries(s.CustomResources) {
				if facts.ReservedResource(name) {
					report.At(s.ParamPath("resources"), "%s is not a custom resource, so `ray start` exits", check.Quote(name)).
						Fix("use num-cpus, num-gpus, memory or object-store-memory")
				} else if !nodeAmount(amount) {
					report.At(s.ParamPath("resources"), "the amount of %s is %g, so `ray start` exits", check.Quote(name), amount).Fix("use a whole number from 0 to 1e14")
				}
			}
		}
	},
}

// customResource reports whether KubeRay passes a key of a group's resources field in the resources option.
func customResource(name string) bool {
	lower := strings.ToLower(name)
	return lower != string(corev1.ResourceCPU) && lower != string(corev1.ResourceMemory) && !utils.IsGPUResourceKey(lower)
}
