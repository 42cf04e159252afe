//go:build ray

package ray

import (
	"fmt"
	"slices"
	"testing"

	"raygate.io/raygate/test/internal/fixture"
)

// Templates for a key at each level of a config.
const (
	inConfig      = "{applications: [{name: app, import_path: 'a:b'}], %s}"
	inApplication = "{applications: [{import_path: 'a:b', %s}]}"
	inDeployment  = "{applications: [{import_path: 'a:b', deployments: [{name: d, %s}]}]}"
)

// deployments holds settings that depend on each other, or that take words of their own.
var deployments = []string{
	"num_replicas: auto",
	"num_replicas: auto, autoscaling_config: {min_replicas: 100}",
	"num_replicas: auto, autoscaling_config: {min_replicas: 101}",
	"num_replicas: 2, autoscaling_config: {max_replicas: 2}",
	"num_replicas: 2, autoscaling_config: {}",
	"autoscaling_config: {min_replicas: 2}",
	"autoscaling_config: {min_replicas: 2, initial_replicas: 1, max_replicas: 3}",
	"autoscaling_config: {min_replicas: 0, initial_replicas: 0}",
	"autoscaling_config: {aggregation_function: MAX}",
	"placement_group_bundles: [{CPU: 1}]",
	"placement_group_bundles: [{CPU: 1}, {}]",
	"placement_group_bundles: [{CPU: 1}, {CPU: 0}]",
	"placement_group_bundles: [{CPU: 1}, {CPU: word}]",
	"placement_group_bundles: [{CPU: 0.5}], ray_actor_options: {num_cpus: 0.5}",
	"placement_group_bundles: [{CPU: 0.5}], ray_actor_options: {num_cpus: 1}",
	"placement_group_bundles: [{CPU: 0.5}], ray_actor_options: {}",
	"placement_group_bundles: [{CPU: 1}, {GPU: 1}], ray_actor_options: {num_gpus: 1}",
	"placement_group_bundles: [{CPU: 1, GPU: 1}], ray_actor_options: {num_gpus: 1}",
	"placement_group_bundles: [{CPU: 1}], ray_actor_options: {resources: {key: 1}}",
	"placement_group_bundles: [{CPU: 1}], placement_group_strategy: STRICT_PACK",
	"placement_group_bundles: [{CPU: 1}], placement_group_strategy: strict_pack",
	"placement_group_bundles: [{CPU: 1}], max_replicas_per_node: 1",
	"placement_group_bundles: [{CPU: 1}], placement_group_bundle_label_selector: [{a: b}]",
	"placement_group_bundles: [{CPU: 1}], placement_group_bundle_label_selector: [{a: b}, {a: c}]",
	"ray_actor_options: {resources: {CPU: 1}}",
	"ray_actor_options: {resources: {GPU: 1}}",
	"ray_actor_options: {resources: {TPU: 3}}",
	"ray_actor_options: {resources: {TPU: 0}}",
	"ray_actor_options: {resources: {TPU: 4}}",
	"ray_actor_options: {resources: {neuron_cores: 0.5}}",
	"ray_actor_options: {resources: {neuron_cores: 2}}",
	"ray_actor_options: {resources: {HPU: 0.5}}",
	"ray_actor_options: {resources: {NPU: 0.5}}",
	"ray_actor_options: {num_cpus: 500m}",
	"ray_actor_options: {memory: 1Gi}",
	"logging_config: {encoding: JSON, log_level: DEBUG}",
	"logging_config: {encoding: json}",
	"logging_config: {log_level: debug}",
	"logging_config: {log_level: 10}",
	"logging_config: {additional_log_standard_attrs: [name]}",
}

func serveConfigs(r release) []string {
	under := func(template, key string, keys []string) []string {
		return everyValue(fmt.Sprintf(template, key+": {%s}"), append(slices.Clone(keys), "other"))
	}
	without := func(keys []string, key string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(k string) bool { return k == key })
	}
	configs := slices.Concat(
		everyValue("{%s}", []string{"applications"}),
		everyValue(inConfig, without(r.fields["serve"], "applications")),
		under(inConfig, "http_options", r.fields["http_options"]),
		under(inConfig, "grpc_options", r.fields["grpc_options"]),
		under(inConfig, "logging_config", r.fields["logging_config"]),
		everyValue("{applications: [{%s}]}", []string{"import_path"}),
		everyValue(inApplication, without(r.fields["application"], "import_path")),
		everyValue("{applications: [{import_path: 'a:b', deployments: [{%s}]}]}", []string{"name"}),
		everyValue(inDeployment, without(r.fields["deployment"], "name")),
		under(inDeployment, "ray_actor_options", r.fields["ray_actor_options"]),
		everyValue(fmt.Sprintf(inDeployment, "autoscaling_config: {max_replicas: 2, %s}"), without(r.fields["autoscaling_config"], "max_replicas")),
		under(inDeployment, "autoscaling_config", []string{"max_replicas"}),
	)
	for _, settings := range deployments {
		configs = append(configs, fmt.Sprintf(inDeployment, settings))
	}
	for _, env := range runtimeEnvs(r) {
		configs = append(configs, fmt.Sprintf(inApplication, "runtime_env: "+env))
	}
	return append(configs,
		fmt.Sprintf(inConfig, "proxy_location: EveryNode"),
		fmt.Sprintf(inConfig, "http_options: {ssl_keyfile: a, ssl_certfile: b}"),
		fmt.Sprintf(inApplication, "external_scaler_enabled: true, deployments: [{name: d, num_replicas: auto}]"),
		fmt.Sprintf(inApplication, "external_scaler_enabled: true, deployments: [{name: d, num_replicas: 1}]"),
		fmt.Sprintf(inApplication, "route_prefix: /a/"),
		fmt.Sprintf(inApplication, "route_prefix: /a"),
		"{applications: [{name: a, import_path: 'a:b'}, {name: b, import_path: 'a:b'}]}",
		"{applications: [{name: a, import_path: 'a:b'}, {name: b, import_path: 'a:b', route_prefix: null}]}",
		"{applications: [{route_prefix: /a, import_path: 'a:b'}, {import_path: 'a:b'}]}",
	)
}

func TestServeConfig(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		// The workers are large, so that no warning on capacity stands in for a missing rule.
		service := fixture.RayService("default", fixture.Set(fixture.WorkerContainer+".resources", `{limits: {cpu: 200, memory: 4Gi, nvidia.com/gpu: 200}}`),
			setText(fixture.Workers+".rayStartParams.resources", `'{"key": 2}'`))
		var specimens []specimen
		for _, config := range serveConfigs(r) {
			specimens = append(specimens, specimen{config, fixture.With(service, setText("spec.serveConfigV2", config))})
		}
		r.compare(t, specimens, serveRequest, differences{
			denied: merged(runtimeEnvDifferences.denied, map[string]string{
				`import_path: \d\.5`: "a number has a dot, but is no module",
				`num_gpus: 1\.5`:     "the raylet refuses it when the replica starts",
			}),
			unchecked: merged(runtimeEnvDifferences.unchecked, map[string]string{
				`placement_group_strategy: ""`:                        "the code may give the bundles",
				`fallback_strategy: \[\{}]|label_selector: \{key: -1`: "the syntax of Ray's label selectors is not checked",
			}),
		})
	})
}
