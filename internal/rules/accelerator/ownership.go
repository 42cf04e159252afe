package accelerator

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

const nvidiaVisible = "NVIDIA_VISIBLE_DEVICES"

// NVIDIA's runtime shows a container the GPUs that this variable names, whatever its limits are, and CUDA images set it
// to all. Without num-gpus, Ray offers every GPU that it sees. With it, Ray counts from the node's first GPU.
var acceleratorNotOwned = check.Rule{
	ID:       "accelerator-not-owned",
	Severity: finding.Warning,
	Summary:  "A pod sees GPUs that Kubernetes has not given to it, and Ray sends work to them.",
	Applies:  hasDevices,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			if s.Ray() == nil || len(s.Ray().Resources.Claims) > 0 || s.Mode == facts.ParamsUnused || obj.Cluster.MostPods(s.Group) == 0 {
				continue
			}
			told, isStated := stated(s, "GPU")
			visible, index, _ := literalEnv(s.Group, nvidiaVisible)
			if _, narrowed, _ := literalEnv(s.Group, "CUDA_VISIBLE_DEVICES"); narrowed >= 0 || isStated && told == 0 {
				continue
			}
			// A pod with four or more may well have the whole node.
			const wholeNode = 4
			switch devices := devicesOf(s.Group); {
			case len(devices) == 0 && !isStated && (visible == "all" || index < 0 && seesNodeGPUs(obj, s.Group)):
				report.At(s.Path.Child("rayStartParams"), "%s has no GPU limit but can see the GPUs of its node, so Ray offers GPUs that belong to other pods", check.GroupName(s.Group)).
					Fix(`set num-gpus: "0" in rayStartParams, or give the container a GPU limit`)
			case len(devices) != 1 || devices[0].name != "nvidia.com/gpu" || devices[0].count >= wholeNode || obj.Cluster.MostPods(s.Group) < 2:
			case visible == "all":
				report.At(s.RayPath("env").Index(index), "%s shows %s every GPU of the node, so pods that share a node all use its first", nvidiaVisible, check.GroupName(s.Group)).
					Fix("remove the variable, which the device plugin sets")
			case facts.Privileged(s.Ray()):
				report.At(s.RayPath("securityContext.privileged"), "a privileged container sees every GPU of the node, so pods of %s that share a node all use its first", check.GroupName(s.Group)).
					Fix("remove privileged, and add only the capabilities that it needs")
			}
		}
	},
}

var cudaImage = regexp.MustCompile(`(?i)(^|[-_/:.])(gpu|cu\d{3}|cuda[\d.]*|ray-llm|vllm)($|[-_/:.])`)

// seesNodeGPUs reports whether a group is steered to NVIDIA's nodes or runtime, with an image that asks for all GPUs.
// Any pod may land on such a node by chance, but to say so would be noise. GKE mounts only the GPUs in a limit.
func seesNodeGPUs(obj *facts.Object, g workload.Group) bool {
	spec := &g.Template.Spec
	steered := ptr.Deref(spec.RuntimeClassName, "") == "nvidia" || gpuModel(spec.NodeSelector) != "" && !facts.Has(spec.NodeSelector, gkeGPULabel) ||
		spec.NodeSelector["nvidia.com/gpu.present"] == "true"
	tolerated := slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == "nvidia.com/gpu" })
	if !steered && (!tolerated || !facts.Privileged(g.Ray())) {
		return false
	}
	image := obj.Image(g.Image())
	return cudaImage.MatchString(g.Image()) || image.Official && strings.HasSuffix(image.Name, "/ray-ml") && !strings.Contains(image.Tag, "cpu")
}

// gpuProgram matches a command that starts a program which looks for a GPU in its own process.
var gpuProgram = regexp.MustCompile(`(?:^|[;&|\n]|-l?c\s+['"]?)\s*(?:\w+=\S*\s+|exec\s+|uv run\s+)*(?:\S*/)?` +
	`(vllm serve|trtllm-serve|sglang serve|deepspeed|nvidia-smi|python[\d.]* (?:-u )?-m (?:vllm\.entrypoints\.[\w.]+|sglang\.launch_server))(?:$|[\s;'"])`)

// A driver that asks for no resources runs on the head. So does the head's own command.
var acceleratorDriverOnHead = check.Rule{
	ID:       "accelerator-driver-on-head",
	Severity: finding.Warning,
	Summary:  "A program that needs a GPU of its own, such as vllm serve, runs on a head that has none.",
	Applies:  hasDevices,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Starts()[0]
		workerHasGPU := slices.ContainsFunc(obj.Cluster.Workers(), func(g workload.Group) bool {
			return slices.ContainsFunc(devicesOf(g), func(d device) bool { return d.resource == "GPU" })
		})
		if head.Ray() == nil || facts.ContainerGPUs(head.Group) > 0 || !workerHasGPU {
			return
		}
		const message = "%s runs on the head, which has no GPU, so it fails although the workers have some"
		if program := gpuProgram.FindStringSubmatch(head.Command); program != nil && program[1] != "nvidia-smi" {
			report.At(head.CommandPath(), message, check.Quote(program[1])).Fix("give the head a GPU")
		}
		if !facts.Submitted(obj) || obj.Job.EntrypointNumGpus > 0 || obj.Job.EntrypointNumCpus > 0 || obj.Job.EntrypointResources != "" {
			return
		}
		if program := gpuProgram.FindStringSubmatch(obj.Entrypoint()); program != nil {
			report.At(obj.Job.Path.Child("entrypoint"), message, check.Quote(program[1])).
				Fix("give the head a GPU, or move the driver to a worker with entrypointNumGpus or entrypointResources")
		}
	},
}
