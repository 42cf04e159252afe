package facts

import (
	"cmp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/platform"
)

// The functions of ray.serve.llm that a Serve config can name.
const (
	OpenAIBuilder        = "build_openai_app"
	DataParallelBuilder  = "build_dp_openai_app"
	PrefillDecodeBuilder = "build_pd_openai_app"
)

// LLMApp is an application that a function of ray.serve.llm builds.
type LLMApp struct {
	embedded.Value
	// Builder is the function's name, as written.
	Builder string
	// Models leaves out those that are given as the name of a file.
	Models []LLMModel
	// overridden says that the application's deployments may replace what the builder makes of a model.
	overridden bool
}

// LLMModel is one LLMConfig.
type LLMModel struct {
	embedded.Value
	// DataParallel says that the builder runs one replica for each data-parallel rank.
	DataParallel bool
}

// LLMApps returns the applications of Serve LLM.
func (o *Object) LLMApps() []LLMApp {
	return o.llmApps.get(func() []LLMApp {
		if o.Service == nil {
			return nil
		}
		var apps []LLMApp
		for _, v := range o.Applications() {
			path, _ := v.Fields()["import_path"].(string)
			if rest, ok := strings.CutPrefix(path, "ray.serve.llm"); ok && strings.LastIndexAny(rest, ":.") == 0 {
				apps = append(apps, o.readLLMApp(v, rest[1:]))
			}
		}
		return apps
	})
}

func (o *Object) readLLMApp(v embedded.Value, builder string) LLMApp {
	app, args := LLMApp{Value: v, Builder: builder}, v.Get("args")
	app.overridden = slices.ContainsFunc(v.Get("deployments").Items(), func(d embedded.Value) bool { return d.Fields()["name"] != IngressDeployment })
	var configs []embedded.Value
	switch builder {
	case OpenAIBuilder:
		configs = args.Get("llm_configs").Items()
	case DataParallelBuilder:
		configs = []embedded.Value{args.Get("llm_config")}
	case PrefillDecodeBuilder:
		configs = []embedded.Value{args.Get("prefill_config"), args.Get("decode_config")}
	}
	for _, config := range configs {
		if model := (LLMModel{Value: config}); config.Kind() == embedded.Mapping {
			model.DataParallel = builder == DataParallelBuilder ||
				builder == PrefillDecodeBuilder && model.Ranks() > 1 && !o.Ray().Before(platform.RayLLMParallelPrefill)
			app.Models = append(app.Models, model)
		}
	}
	return app
}

// LLMChecked reports whether the rules on Serve LLM were held against the cluster's Ray. The interface changed with
// most releases, so on the others they only warn.
func (o *Object) LLMChecked() bool {
	return o.Ray().AtLeast(platform.MiddleCheckedRay) && !o.RayIsNewer()
}

// Helpers returns the options of the deployments in front of the models.
func (a LLMApp) Helpers() []embedded.Value {
	args := a.Get("args")
	return []embedded.Value{args.Get("ingress_deployment_config"), args.Get("proxy_deployment_config")}
}

// ID returns the name that clients ask for.
func (m LLMModel) ID() embedded.Value { return m.Get("model_loading_config").Get("model_id") }

// Engine returns vLLM's arguments.
func (m LLMModel) Engine() embedded.Value { return m.Get("engine_kwargs") }

// Deployment returns the options of the model's deployment.
func (m LLMModel) Deployment() embedded.Value { return m.Get("deployment_config") }

// Actor returns the options of a replica's own actor.
func (m LLMModel) Actor() embedded.Value { return m.Deployment().Get("ray_actor_options") }

// Ranks returns the data-parallel size.
func (m LLMModel) Ranks() float64 { return numberOr(m.Engine().Get("data_parallel_size"), 1) }

// Workers returns how many engine workers one replica has, each on a device of its own.
func (m LLMModel) Workers() float64 {
	return numberOr(m.Engine().Get("tensor_parallel_size"), 1) * numberOr(m.Engine().Get("pipeline_parallel_size"), 1)
}

// Replicas returns how many replicas the model needs to be ready.
func (m LLMModel) Replicas() float64 {
	if m.DataParallel && m.Ranks() > 1 {
		return m.Ranks()
	}
	return LeastReplicas(m.Deployment(), 1)
}

// LeastReplicas returns a deployment's fixed number of replicas, else its lower bound.
func LeastReplicas(deployment embedded.Value, byDefault float64) float64 {
	return numberOr(deployment.Get("num_replicas"), numberOr(deployment.Get("autoscaling_config").Get("min_replicas"), byDefault))
}

// AcceleratorType returns the type that Ray looks for, or "".
func (m LLMModel) AcceleratorType() string {
	name, _ := m.Get("accelerator_type").Data.(string)
	if name == "A10" {
		return "A10G"
	}
	return name
}

// llmGPUs holds the accelerator types that Ray 2.54 takes for GPUs. It reserves CPUs for the others.
var llmGPUs = strings.Fields("V100 P100 T4 P4 K80 A10G L4 L40S A100 H100 H200 H20 A100-40G A100-80G")

// UsesGPUs reports whether Ray 2.54 takes the model to run on GPUs.
func (m LLMModel) UsesGPUs() bool {
	if onCPUs := m.Get("use_cpu"); onCPUs.Present() {
		return !PydanticTrue(onCPUs)
	}
	if bundles := m.Get("placement_group_config").Get("bundles").Items(); len(bundles) > 0 {
		return slices.ContainsFunc(bundles, func(bundle embedded.Value) bool { return numberOr(bundle.Get("GPU"), 1) > 0 })
	}
	return slices.Contains(llmGPUs, cmp.Or(m.AcceleratorType(), llmGPUs[0]))
}

// PydanticTrue reports whether Pydantic reads a value as true.
func PydanticTrue(v embedded.Value) bool {
	word, _ := v.Data.(string)
	return numberOr(v, 0) == 1 || slices.Contains([]string{"true", "t", "yes", "y", "on"}, strings.ToLower(word))
}

func numberOr(v embedded.Value, byDefault float64) float64 {
	if number, ok := v.Number(); ok {
		return number
	}
	return byDefault
}
