package serve

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// These rules hold Serve LLM's models against the cluster that they run on.

// Unlike a deployment's code, Ray's builder is known, so what a replica asks for is certain.
var llmFitsNoCluster = check.Rule{
	ID:       "llm-fits-no-cluster",
	Severity: finding.Error,
	Summary:  "The cluster at its largest cannot hold the placement group of one replica of a model.",
	Applies:  servesLLMs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		scheduler := obj.Scheduler()
		// A group with no pods may be parked for a while, and where no pod asks for a GPU, pods may see the node's.
		parked := slices.ContainsFunc(obj.Cluster.Workers(), func(g workload.Group) bool { return obj.Cluster.MostPods(g) == 0 })
		noGPUs := !slices.ContainsFunc(obj.Nodes(), func(n facts.Node) bool { return n.Amount("GPU") > 0 })
		uncertain := !obj.LLMChecked() || parked || noGPUs || obj.ServeConfig().Get("target_capacity").Present()
		for _, app := range obj.LLMApps() {
			for _, m := range app.Models {
				group, known := obj.LLMPlacement(app, m)
				why, fix := obstacle(obj, scheduler, group)
				if !known || why == "" {
					continue
				}
				at := m.Value
				if gpus, _ := m.Actor().Get("num_gpus").Number(); gpus > 0 {
					at, why, fix = m.Actor().Get("num_gpus"), "this is added to the engine's own GPUs, and "+why, ownGPUFix
				} else if noGPUs && !parked && m.UsesGPUs() {
					fix = "give a worker group a GPU limit"
				} else if config := m.Get("placement_group_config"); config.Present() {
					at = config
				} else if m.Workers() > 1 {
					at, fix = m.Engine(), strings.Replace(fix, "ask for less", "lower the parallel sizes", 1)
				}
				report.AtValue(at, "%s, so the model never starts", why).Fix("%s", fix).WarnIf(uncertain || m.Replicas() < 1).Identity = fmt.Sprint(m.ID().Data, group.Times(1))
			}
		}
	},
}

// installs reports whether a runtime env may bring Python packages.
func installs(env embedded.Value) bool {
	return slices.ContainsFunc([]string{"pip", "uv", "conda", "py_modules", "py_executable", "image_uri", "container"},
		func(key string) bool { return env.Get(key).Present() })
}

// lacksVLLM reports whether a group runs one of Ray's own images that has no vLLM. Only ray-llm has it.
func lacksVLLM(obj *facts.Object, g workload.Group) bool {
	image := obj.Image(g.Image())
	return image.Official && path.Base(image.Name) != "ray-llm" && !facts.MayAlterImage(g) &&
		(strings.Contains(image.Name, "/rayproject/") || strings.Contains(image.Name, "/anyscale/"))
}

// The builder imports vLLM in a task that asks for no resources, which usually runs on the head. So does the ingress.
var llmImage = check.Rule{
	ID:       "llm-image",
	Severity: finding.Error,
	Summary:  "Serve LLM needs vLLM on every pod. Of Ray's own images only ray-llm has it, and only for NVIDIA's GPUs.",
	Applies:  servesLLMs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Ray().Before(platform.RayServeLLM) {
			return
		}
		needed := slices.ContainsFunc(obj.LLMApps(), func(app facts.LLMApp) bool {
			return !installs(app.Get("runtime_env")) && !slices.ContainsFunc(app.Models, func(m facts.LLMModel) bool { return m.Get("server_cls").Present() })
		})
		if !needed {
			return
		}
		nowhere := !slices.ContainsFunc(obj.Nodes(), func(n facts.Node) bool { return !lacksVLLM(obj, n.Group) })
		for _, n := range obj.Nodes() {
			switch g := n.Group; {
			case lacksVLLM(obj, g) && (g.Worker == nil || n.Amount("GPU") > 0):
				report.At(g.RayPath("image"), "the image of %s has no vLLM, so ray.serve.llm fails there", check.GroupName(g)).
					Fix("use rayproject/ray-llm, or install ray[llm] in the application's runtime_env").WarnIf(!nowhere || !obj.LLMChecked())
			case obj.Image(g.Image()).Official && !facts.MayAlterImage(g) && strings.Contains(obj.Image(g.Image()).Tag, "-cu"):
				for _, device := range []corev1.ResourceName{"amd.com/gpu", facts.TPUResource, "aws.amazon.com/neuron", "aws.amazon.com/neuroncore", "habana.ai/gaudi"} {
					if limit := g.Ray().Resources.Limits[device]; !limit.IsZero() {
						report.At(g.RayPath("image"), "the image of %s is built for CUDA, so vLLM cannot use its %s", check.GroupName(g), device).
							Fix("use an image with vLLM for that accelerator").WarnIf(true)
					}
				}
			}
		}
	},
}
