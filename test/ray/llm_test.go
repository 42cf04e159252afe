//go:build ray

package ray

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
	"raygate.io/raygate/test/internal/fixture"
)

// Templates for a key at each level of Serve LLM's arguments.
const (
	llmApp    = "{applications: [{import_path: 'ray.serve.llm:%s', args: {%s}}]}"
	modelA    = "model_loading_config: {model_id: a}"
	sharing   = "kv_transfer_config: {kv_connector: NixlConnector}"
	inArgs    = "{applications: [{import_path: 'ray.serve.llm:build_openai_app', args: {%s}}]}"
	inModel   = "{applications: [{import_path: 'ray.serve.llm:build_openai_app', args: {llm_configs: [{" + modelA + ", %s}]}}]}"
	besideOne = "{applications: [{import_path: 'ray.serve.llm:build_openai_app', args: {llm_configs: [{" + modelA + "}], %s}}]}"
)

// eachLLMRelease leaves out the release that has no Serve LLM.
func eachLLMRelease(t *testing.T, test func(*testing.T, release)) { eachOf(t, releases[1:], test) }

// llmService has so much that no warning on capacity stands in for a missing rule.
func llmService(config string) *fixture.Object {
	image := "rayproject/ray-llm:" + fixture.Version
	return fixture.RayService("default", setText("spec.serveConfigV2", config),
		fixture.Set(fixture.WorkerContainer+".resources", `{limits: {cpu: 999, memory: 4Gi, nvidia.com/gpu: 99}}`), fixture.Set(fixture.Workers+".replicas", "5"),
		setText(fixture.Workers+".rayStartParams.resources", `'{"key": 999, "other": 999, "accelerator_type:A100-40G": 1, "accelerator_type:A100-80G": 1}'`),
		setText(fixture.WorkerContainer+".image", image), setText(fixture.HeadPod+".containers[0].image", image))
}

func llmConfigs(r release) []string {
	// Each release is also asked about the keys of the others.
	keys := func(of string, without ...string) []string {
		names := slices.Concat(r.fields[of], []string{"other"}, map[string][]string{
			"llm_config":        {"use_cpu", "server_cls", "resources_per_bundle", "accelerator_config"},
			"ray_actor_options": {"label_selector", "fallback_strategy"},
			"decorator":         {"placement_group_bundle_label_selector"},
		}[of])
		return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(key string) bool { return slices.Contains(without, key) })
	}
	under := func(template, inner string, keys ...string) []string {
		return everyValue(fmt.Sprintf(template, inner), keys)
	}
	configs := slices.Concat(
		everyValue(inArgs, []string{"llm_configs"}),
		everyValue(besideOne, keys("llm_args", "llm_configs")),
		under(inArgs, "llm_configs: [{%s}]", "model_loading_config"),
		everyValue(inModel, keys("llm_config", "model_loading_config")),
		under(inArgs, "llm_configs: [{model_loading_config: {%s}}]", "model_id"),
		under(inArgs, "llm_configs: [{model_loading_config: {model_id: a, %s}}]", keys("model_loading_config", "model_id")...),
		under(inArgs, "llm_configs: [{model_loading_config: {model_id: a, model_source: {%s}}}]", keys("model_source")...),
		under(inModel, "lora_config: {%s}", keys("lora_config")...),
		under(inModel, "callback_config: {%s}", "callback_kwargs", "raise_error_on_callback", "other"),
		under(inModel, "engine_kwargs: {%s}", "tensor_parallel_size", "pipeline_parallel_size", "distributed_executor_backend", "disable_log_stats", "model"),
		under(inModel, "placement_group_config: {%s}", "bundles"),
		under(inModel, "placement_group_config: {bundles: [{GPU: 1}], %s}", "strategy", "other"),
		under(inModel, "placement_group_config: {bundles: [{%s}]}", "CPU", "GPU", "key"),
		under(inModel, "deployment_config: {%s}", keys("decorator")...),
		under(inModel, "deployment_config: {ray_actor_options: {%s}}", keys("ray_actor_options")...),
		under(inModel, "deployment_config: {autoscaling_config: {%s}}", "min_replicas", "initial_replicas", "max_replicas", "target_ongoing_requests"),
		under(besideOne, "ingress_deployment_config: {%s}", "num_replicas", "autoscaling_config", "max_replicas_per_node", "ray_actor_options", "other"),
		under(besideOne, "ingress_deployment_config: {ray_actor_options: {%s}}", "num_cpus", "num_gpus", "memory", "resources", "runtime_env"),
	)
	for _, name := range append(r.fields["accelerator_types"], "A10", "l4", "RTX4090", "TPU-V7X", "MXC500") {
		configs = append(configs, fmt.Sprintf(inModel, "accelerator_type: "+name))
	}
	for _, settings := range slices.Concat(placements, []string{
		"deployment_config: {num_replicas: auto}",
		"deployment_config: {num_replicas: 2, autoscaling_config: {max_replicas: 2}}",
		"deployment_config: {autoscaling_config: {min_replicas: 3, max_replicas: 2}}",
		"experimental_configs: {num_router_replicas: 2}",
		"experimental_configs: {num_ingress_replicas: 2}",
		"engine_kwargs: {disable_log_stats: true}, log_engine_metrics: false",
		"engine_kwargs: {tensor-parallel-size: 2}",
		"engine_kwargs: {tensor_parallel_szie: 2}",
		"engine_kwargs: {accelerator_type: L4}",
		"engine_kwargs: {distributed_executor_backend: ray}",
		"engine_kwargs: {distributed_executor_backend: mp}, use_cpu: true",
		"lora_config: {dynamic_lora_loading_path: 's3://bucket/adapters'}",
		"runtime_env: {env_vars: {A: 1}}",
		"runtime_env: {env_vars: {A: '1'}}",
		"runtime_env: {working_dir: .}",
	}) {
		configs = append(configs, fmt.Sprintf(inModel, settings))
	}
	for _, name := range []string{"LLMServer:a", "OpenAiIngress", "LLMDeployment:a", "LLMRouter"} {
		configs = append(configs, strings.Replace(fmt.Sprintf(inModel, "engine_kwargs: {}"), "args:", "deployments: [{name: '"+name+"', max_ongoing_requests: 9}], args:", 1))
	}
	model := func(id, settings string) string {
		return "{model_loading_config: {model_id: " + id + "}, " + settings + "}"
	}
	const perNode = "experimental_configs: {dp_size_per_node: 2}"
	shared := model("a", "engine_kwargs: {"+sharing+"}")
	for builder, arguments := range map[string][]string{
		"build_openai_app":     {"", "llm_configs: [{" + modelA + "}, {" + modelA + "}]", "llm_configs: [{" + modelA + "}, " + model("b", "") + "]", "llm_config: {" + modelA + "}"},
		"build_llm_deployment": {modelA},
		"build_app":            {"llm_configs: [{" + modelA + "}]"},
		"build_dp_openai_app": {
			"llm_configs: [{" + modelA + "}]",
			"llm_config: " + model("a", "engine_kwargs: {data_parallel_size: 2}"),
			"llm_config: " + model("a", "engine_kwargs: {data_parallel_size: 2}, "+perNode),
			"llm_config: " + model("a", "engine_kwargs: {data_parallel_size: 2}, deployment_config: {num_replicas: 2}, "+perNode),
			"llm_config: " + model("a", "engine_kwargs: {data_parallel_size: 2}, deployment_config: {autoscaling_config: {}}, "+perNode),
			"llm_config: " + model("a", "deployment_config: {num_replicas: 2}, "+perNode),
			"ingress_deployment_config: {num_replicas: 2}, llm_config: " + model("a", perNode),
		},
		"build_pd_openai_app": {
			"prefill_config: " + shared,
			"prefill_config: " + shared + ", decode_config: " + shared,
			"prefill_config: " + shared + ", decode_config: " + shared + ", ingress_deployment_config: {num_replicas: 2}, proxy_deployment_config: {num_replicas: 2}",
			"prefill_config: " + shared + ", decode_config: " + shared + ", proxy_deployment_config: {num_replicas: 2}",
			"prefill_config: " + shared + ", decode_config: " + model("a", ""),
			"prefill_config: " + shared + ", decode_config: " + model("b", "engine_kwargs: {"+sharing+"}"),
			"prefill_config: " + shared + ", decode_config: " + model("a", "engine_kwargs: {data_parallel_size: 2, "+sharing+"}"),
		},
	} {
		for _, args := range arguments {
			configs = append(configs, fmt.Sprintf(llmApp, builder, args))
		}
	}
	return configs
}

func TestLLMConfig(t *testing.T) {
	eachLLMRelease(t, func(t *testing.T, r release) {
		require.NoError(t, json.Unmarshal(r.oracle(t, nil, "llm-fields"), &r.fields))
		var specimens []specimen
		for _, config := range llmConfigs(r) {
			specimens = append(specimens, specimen{config, llmService(config)})
		}
		r.compare(t, specimens, serveRequest, differences{
			denied: map[string]string{
				`_parallel_size: (-\d|0|false)}`: "vLLM refuses it",
				`num_replicas: 0\.5`:             "Ray cuts it to no replica",
				`num_gpus: 1\.5`:                 "the raylet refuses it when the replica starts",
				`(num_gpus|GPU): 101`:            "no pod has so many",
				`bundles: \[\{key: -\d`:          "the GCS refuses a negative amount when the replica starts",
			},
			unchecked: map[string]string{
				`engine_kwargs: \{key: `:                               "raygate has no list of vLLM's arguments",
				`server_cls: "0\.5"`:                                   "the module may be in the image",
				`fallback_strategy: \[\{}]|bundle_label_selector: \[]`: "Ray's label selectors are not checked",
				`llm_configs: \[word]`:                                 "the file may be in the image",
				`bundles: \[\{key: "`:                                  "Ray converts only CPU and GPU in a bundle, and raygate does not tell them from the rest",
			},
		})
	})
}

// placements holds the settings of a model that shape its placement group.
var placements = []string{
	"engine_kwargs: {}",
	"engine_kwargs: {tensor_parallel_size: 4}",
	"engine_kwargs: {tensor_parallel_size: 2, pipeline_parallel_size: 3, data_parallel_size: 2}",
	"engine_kwargs: {tensor_parallel_size: 2}, accelerator_type: L4",
	"engine_kwargs: {tensor_parallel_size: 2}, accelerator_type: B200",
	"deployment_config: {ray_actor_options: {num_cpus: 0}}",
	"engine_kwargs: {pipeline_parallel_size: 2}, deployment_config: {ray_actor_options: {num_cpus: 4, num_gpus: 0.5, resources: {key: 2}}}",
	"placement_group_config: {bundles: [{GPU: 0.5}]}",
	"placement_group_config: {bundles: [{CPU: 2}, {CPU: 1, GPU: 0, key: 1}], strategy: STRICT_PACK}",
	"placement_group_config: {bundles: [{GPU: 1}, {GPU: 1}], strategy: STRICT_SPREAD}, accelerator_type: H100",
}

func TestLLMPlacement(t *testing.T) {
	eachLLMRelease(t, func(t *testing.T, r release) {
		var configs []string
		for _, settings := range placements {
			configs = append(configs, fmt.Sprintf(inModel, settings))
		}
		configs = append(configs, fmt.Sprintf(llmApp, "build_dp_openai_app",
			"llm_config: {"+modelA+", engine_kwargs: {tensor_parallel_size: 2, data_parallel_size: 2}, experimental_configs: {dp_size_per_node: 2}}"))

		var questions bytes.Buffer
		var predicted []facts.PlacementGroup
		for _, config := range configs {
			data, err := llmService(config).MarshalJSON()
			require.NoError(t, err)
			q, err := serveRequest(t, data)
			require.NoError(t, err)
			require.NoError(t, json.NewEncoder(&questions).Encode(q))
			w, err := workload.Decode("ray.io/v1", "RayService", bytes.ReplaceAll(data, []byte(fixture.Version), []byte(r.version)))
			require.NoError(t, err)
			obj := facts.Of(w, facts.Inputs{Policy: policy.Default(), State: &state.Snapshot{}})
			group, known := obj.LLMPlacement(obj.LLMApps()[0], obj.LLMApps()[0].Models[0])
			require.True(t, known, config)
			predicted = append(predicted, group)
		}
		var built []struct {
			Bundles  []facts.Resources
			Strategy string
		}
		require.NoError(t, json.Unmarshal(r.oracle(t, questions.Bytes(), "placements"), &built))
		require.Len(t, built, len(configs))

		counted := func(needs facts.Resources) facts.Resources {
			maps.DeleteFunc(needs, func(name string, amount float64) bool {
				return amount == 0 || strings.HasPrefix(name, facts.AcceleratorTypePrefix)
			})
			return needs
		}
		for i, config := range configs {
			var want, got []facts.Resources
			for _, bundle := range built[i].Bundles {
				want = append(want, counted(bundle))
			}
			for _, bundle := range predicted[i].Bundles {
				got = append(got, slices.Repeat([]facts.Resources{counted(bundle.Needs)}, int(bundle.Count))...)
			}
			assert.Equal(t, want, got, config)
			assert.Equal(t, built[i].Strategy, predicted[i].Strategy, config)
		}
	})
}
