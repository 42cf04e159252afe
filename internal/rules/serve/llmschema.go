package serve

import (
	"maps"
	"math"
	"slices"
	"strings"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/rayschema"
)

// The form of the arguments of Serve LLM's builders, after ray/llm/_internal/serve of Ray 2.52 to 2.54. Its own models
// use Pydantic 2, which converts less than the rest of Serve does, and refuse unknown keys.

type keys = map[string]rayschema.Schema

var (
	llmText    = rayschema.OfKind(embedded.String)
	llmMapping = rayschema.OfKind(embedded.Mapping)
	// plainAmount is for values that reach Python unconverted.
	plainAmount = notNegative.And(func(v embedded.Value) bool { return v.Kind() != embedded.String })
	exactWhole  = anyWhole.And(isWhole)
	bucketURI   = rayschema.Schema{Wants: "a URI that starts with s3://, gs://, abfss:// or azure://", Accepts: func(v embedded.Value) bool {
		uri, _ := v.Data.(string)
		return slices.ContainsFunc([]string{"s3://", "gs://", "abfss://", "azure://", "pyarrow-"}, func(scheme string) bool { return strings.HasPrefix(uri, scheme) })
	}}
	classPath = rayschema.Schema{Wants: "a class, as in module:Class", Accepts: func(v embedded.Value) bool {
		path, isText := v.Data.(string)
		return strings.ContainsAny(path, ".:") || !isText && v.Empty()
	}}
	parallelSize = rayschema.Schema{Wants: "a whole number without quotes, 1 or more", Accepts: func(v embedded.Value) bool {
		return v.Kind() != embedded.String && isWhole(v) && wholeFromOne.Accepts(v)
	}}
)

func isWhole(v embedded.Value) bool {
	number, _ := v.Number()
	return number == math.Trunc(number)
}

// llmArguments holds each builder's arguments.
var llmArguments = keys{
	facts.OpenAIBuilder: llmMapping.Only(keys{
		"llm_configs": rayschema.ListOf(llmConfigSchema), "ingress_cls_config": ingressClassSchema, "ingress_deployment_config": helperSchema,
	}).Requiring("llm_configs").Redirecting("into an item of llm_configs", maps.Keys(llmConfigSchema.Keys)),
	facts.DataParallelBuilder: llmMapping.Only(keys{
		"llm_config": llmConfigSchema, "ingress_cls_config": ingressClassSchema, "ingress_deployment_config": helperSchema.OrNull(),
	}).Requiring("llm_config").Redirecting("under llm_config", maps.Keys(llmConfigSchema.Keys)),
	facts.PrefillDecodeBuilder: llmMapping.Only(keys{
		"prefill_config": llmConfigSchema, "decode_config": llmConfigSchema,
		"ingress_cls_config": ingressClassSchema, "ingress_deployment_config": helperSchema.OrNull(),
		"proxy_cls_config":        llmMapping.Only(keys{"proxy_cls": llmText, "proxy_extra_kwargs": llmMapping}),
		"proxy_deployment_config": helperSchema.OrNull(),
	}).Requiring("prefill_config", "decode_config"),
}

var ingressClassSchema = llmMapping.Only(keys{"ingress_cls": llmText, "ingress_extra_kwargs": llmMapping})

// A string in the place of an LLMConfig names a file. A key with an empty form has a rule of its own, or is of a release that was not checked.
var llmConfigSchema = rayschema.OfKind(embedded.Mapping, embedded.String).Only(keys{
	"model_loading_config": modelLoadingSchema,
	"llm_engine":           rayschema.OneOf("vLLM"),
	"engine_kwargs":        engineSchema,
	"accelerator_type":     llmText.OrNull(),
	"runtime_env":          llmMapping.OrNull(),
	"deployment_config":    llmDeploymentSchema,
	"experimental_configs": llmMapping,
	"log_engine_metrics":   serveBoolean.OrNull(),
	"use_cpu":              serveBoolean.OrNull().From(54),
	"server_cls":           classPath.OrNull().From(54),
	"callback_config":      llmMapping.Only(keys{"callback_class": llmText, "callback_kwargs": llmMapping, "raise_error_on_callback": serveBoolean}),
	"lora_config": llmMapping.Only(keys{
		"dynamic_lora_loading_path": bucketURI.OrNull(), "max_num_adapters_per_replica": wholeFromOne.And(isWhole),
		"download_timeout_s": anyNumber.OrNull(), "max_download_tries": exactWhole,
	}).OrNull(),
	"placement_group_config": llmMapping.Only(keys{
		"bundles":           rayschema.ListOf(llmMapping.Of(notNegative)),
		"strategy":          rayschema.OneOf("PACK", "SPREAD", facts.StrictPack, facts.StrictSpread),
		"bundle_per_worker": rayschema.Schema{}.From(55),
	}).OrNull(),
	"resources_per_bundle": rayschema.Schema{}.Until(51),
	"accelerator_config":   rayschema.Schema{}.From(55),
}).Requiring("model_loading_config").
	Redirecting("under model_loading_config", maps.Keys(modelLoadingSchema.Keys)).
	Redirecting("under deployment_config", maps.Keys(llmDeploymentSchema.Keys)).
	Redirecting("under engine_kwargs", slices.Values(commonEngineArguments))

var modelLoadingSchema = llmMapping.Only(keys{
	"model_id": llmText, "tokenizer_source": llmText.OrNull(),
	"model_source": rayschema.OfKind(embedded.String, embedded.Mapping).Only(keys{
		"bucket_uri":  bucketURI.OrNull(),
		"extra_files": rayschema.ListOf(llmMapping.Only(keys{"bucket_uri": llmText, "destination_path": llmText}).Requiring("bucket_uri", "destination_path")),
	}).OrNull(),
}).Requiring("model_id")

// Ray reads these of vLLM's arguments itself.
var engineSchema = llmMapping.With(keys{
	"tensor_parallel_size": parallelSize, "pipeline_parallel_size": parallelSize, "data_parallel_size": parallelSize,
})

// The options go to the @serve.deployment decorator, which is stricter about keys than a config's deployments are.
var llmDeploymentSchema = llmMapping.Only(keys{
	"name":                          llmText,
	"version":                       llmText.OrNull(),
	"user_config":                   {},
	"num_replicas":                  replicasSchema.Or(rayschema.OneOf("auto").Accepts),
	"autoscaling_config":            allowingNull(autoscalingSchema, "target_ongoing_requests").OrNull(),
	"max_ongoing_requests":          wholeFromOne,
	"max_queued_requests":           wholeThat("a whole number, 1 or more, or -1", func(number float64) bool { return number >= 1 || number == -1 }),
	"max_constructor_retry_count":   wholeFromOne,
	"graceful_shutdown_wait_loop_s": notNegative,
	"graceful_shutdown_timeout_s":   notNegative,
	"health_check_period_s":         positive,
	"health_check_timeout_s":        positive,
	"logging_config":                loggingSchema.OrNull(),
	"request_router_config":         serveMapping,
	"ray_actor_options": llmMapping.Only(keys{
		"num_cpus": plainAmount, "num_gpus": plainAmount, "memory": plainAmount, "resources": llmMapping.Of(plainAmount),
		"accelerator_type": llmText.OrNull(), "runtime_env": llmMapping,
		"label_selector": llmMapping.Of(llmText.OrNull()).OrNull().From(54), "fallback_strategy": rayschema.ListOf(llmMapping).OrNull().From(54),
	}),
	"max_replicas_per_node":                 deploymentSchema.Keys["max_replicas_per_node"].And(parallelSize.Accepts).OrNull(),
	"placement_group_bundles":               {},
	"placement_group_strategy":              {},
	"placement_group_bundle_label_selector": rayschema.ListOf(llmMapping.Of(llmText)).OrNull().From(54),
}).Redirecting("under autoscaling_config", maps.Keys(autoscalingSchema.Keys)).
	Redirecting("under ray_actor_options", slices.Values([]string{"num_cpus", "num_gpus", "memory", "resources", "runtime_env"}))

// Only for a model does Ray add up the actor's options, which it cannot do with an empty one.
var helperSchema = func() rayschema.Schema {
	schema := allowingNull(llmDeploymentSchema, "ray_actor_options")
	schema.Keys["ray_actor_options"] = allowingNull(schema.Keys["ray_actor_options"], "num_cpus", "num_gpus", "memory", "resources", "runtime_env")
	return schema
}()

// allowingNull returns a copy of a mapping's schema in which some keys may have no value.
func allowingNull(schema rayschema.Schema, names ...string) rayschema.Schema {
	schema.Keys = maps.Clone(schema.Keys)
	for _, name := range names {
		schema.Keys[name] = schema.Keys[name].OrNull()
	}
	return schema
}
