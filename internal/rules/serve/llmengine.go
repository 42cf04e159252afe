package serve

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// These rules predict what vLLM makes of a model. Its release is not known, so they rest on what all releases share.

// commonEngineArguments is not complete. It serves to recognise slips, and arguments in the wrong place.
var commonEngineArguments = strings.Fields(`tensor_parallel_size pipeline_parallel_size data_parallel_size gpu_memory_utilization
	max_model_len max_num_seqs max_num_batched_tokens trust_remote_code enforce_eager enable_prefix_caching enable_chunked_prefill
	enable_expert_parallel enable_auto_tool_choice tool_call_parser reasoning_parser distributed_executor_backend kv_transfer_config
	kv_cache_dtype quantization limit_mm_per_prompt speculative_config compilation_config download_dir chat_template load_format
	dtype enable_lora max_loras max_lora_rank`)

// foreignArguments gives vLLM's name for what other servers call otherwise.
var foreignArguments = map[string]string{
	"tp": "tensor_parallel_size", "tp_size": "tensor_parallel_size", "tensor_parallel_degree": "tensor_parallel_size", "pp_size": "pipeline_parallel_size",
	"max_model_length": "max_model_len", "max_seq_len": "max_model_len", "context_length": "max_model_len", "mem_fraction_static": "gpu_memory_utilization",
}

// misspeltArgument returns the common argument that a name stands for, cuts short or misses by a letter or two, or "".
// Short names are too much alike to tell.
func misspeltArgument(name string) string {
	const shortest = 12
	if len(name) < shortest || foreignArguments[name] != "" || slices.Contains(commonEngineArguments, name) {
		return foreignArguments[name]
	}
	for _, known := range commonEngineArguments {
		longer := len(name) - len(known)
		if strings.HasPrefix(known, name) || len(known) >= shortest && -2 <= longer && longer <= 2 && levenshtein.ComputeDistance(name, known) <= 2 {
			return known
		}
	}
	return ""
}

var llmEngineArgument = check.Rule{
	ID:       "llm-engine-argument",
	Severity: finding.Error,
	Summary:  "A key in engine_kwargs is no argument of vLLM's, or has a value that Ray or vLLM refuses.",
	Applies:  servesLLMs,
	Check: eachModel(func(obj *facts.Object, report *check.Reporter, _ facts.LLMApp, m facts.LLMModel) {
		customServer := m.Get("server_cls").Present()
		refuse := func(f *check.Finding, fix string) *check.Finding {
			return f.Fix("%s", fix).WarnIf(!obj.LLMChecked() || customServer)
		}
		const unknown = "vLLM has no such argument, so the model fails to start"
		for name, v := range m.Engine().Entries() {
			switch field := strings.ReplaceAll(strings.TrimLeft(strings.ToLower(name), "-"), "-", "_"); {
			case customServer || report.Full():
			case field != name:
				refuse(report.AtKey(v, unknown), "write "+check.Quote(field))
			case facts.Has(llmConfigSchema.Keys, name):
				refuse(report.AtKey(v, unknown), "move it beside engine_kwargs")
			case name == "num_replicas" || name == "autoscaling_config" || name == "ray_actor_options" || name == "max_ongoing_requests":
				refuse(report.AtKey(v, unknown), "move it under deployment_config")
			case name == "temperature" || name == "top_p" || name == "top_k" || name == "max_tokens":
				refuse(report.AtKey(v, unknown), "remove it, and send it with each request").WarnIf(true)
			case (name == "model" || name == "served_model_name") && !obj.Ray().Before(platform.MiddleCheckedRay):
				refuse(report.AtKey(v, "Ray sets this argument itself, so the model fails to start"), "remove it; model_loading_config names the model")
			default:
				if known := misspeltArgument(name); known != "" {
					refuse(report.AtKey(v, unknown), "did you mean "+check.Quote(known)+"?").WarnIf(true)
				}
			}
		}
		if customServer {
			return
		}
		if backend := m.Engine().Get("distributed_executor_backend"); backend.Written() && backend.Data != "ray" && obj.LLMChecked() &&
			(m.UsesGPUs() || obj.Ray().Before(platform.RayLLMOnCPUs)) {
			refuse(report.AtValue(backend, `Ray takes only "ray" here, so the model fails to start`), "remove it")
		}
		if share := m.Engine().Get("gpu_memory_utilization"); share.Kind() == embedded.Number {
			if number, _ := share.Number(); number > 1 || number < 0 {
				report.AtValue(share, "vLLM takes a share of the GPU's memory, and refuses %g", number).Fix("write a fraction, such as 0.9")
			}
		}
		if transfer := m.Engine().Get("kv_transfer_config"); len(transfer.Fields()) > 0 && transfer.Get("kv_connector").Empty() {
			refuse(report.AtValue(transfer, "no connector is named, so the model fails to start"), "add kv_connector")
		}
	}),
}

// vLLM's Ray executor gives each of its workers a bundle, and checks the placement group before it starts them.
var llmBundles = check.Rule{
	ID:       "llm-bundles",
	Severity: finding.Warning,
	Summary:  "vLLM wants one bundle for each of its workers, with no more than one GPU in it.",
	Applies:  servesLLMs,
	Check: eachModel(func(obj *facts.Object, report *check.Reporter, app facts.LLMApp, m facts.LLMModel) {
		group, known := obj.LLMPlacement(app, m)
		if backend := m.Engine().Get("distributed_executor_backend"); !known || !m.UsesGPUs() || obj.Ray().Before(platform.MiddleCheckedRay) || backend.Present() && backend.Data != "ray" {
			return
		}
		var withGPU, largest float64
		for _, bundle := range group.Bundles {
			if largest = max(largest, bundle.Needs["GPU"]); bundle.Needs["GPU"] > 0 {
				withGPU += bundle.Count
			}
		}
		own, bundles := m.Actor().Get("num_gpus"), m.Get("placement_group_config").Get("bundles")
		switch gpus, _ := own.Number(); {
		case gpus > 0 && group.Bundles[0].Needs["GPU"] > 1:
			report.AtValue(own, "this is added to the engine's own GPU, and vLLM refuses a bundle of %.6g GPUs", group.Bundles[0].Needs["GPU"]).Fix(ownGPUFix).SupersededBy = llmFitsNoCluster.ID
		case largest > 1:
			report.AtValue(bundles, "vLLM refuses a bundle of %.6g GPUs, so the model fails to start", largest).Fix("list one bundle for each GPU")
		case withGPU < m.Workers():
			report.AtValue(bundles, "there are fewer bundles with a GPU (%g) than the model has workers (%g), so it fails to start", withGPU, m.Workers()).
				Fix("list tensor_parallel_size times pipeline_parallel_size bundles")
		}
	}),
}

const ownGPUFix = "remove ray_actor_options.num_gpus, since the engine reserves its own GPUs"
