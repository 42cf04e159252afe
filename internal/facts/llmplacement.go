package facts

import (
	"maps"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/platform"
)

// IngressDeployment is the name of the deployment that takes a Serve LLM application's requests.
const IngressDeployment = "OpenAiIngress"

// LLMPlacement returns the placement group of one of a model's replicas, and whether it can be told. It follows
// LLMServer.get_deployment_options, and leaves out memory and the accelerator type.
func (o *Object) LLMPlacement(app LLMApp, m LLMModel) (PlacementGroup, bool) {
	config := m.Get("placement_group_config")
	// Releases before and after the checked ones have further ways to shape the bundles.
	reshaped := m.Get("resources_per_bundle").Present() || m.Get("accelerator_config").Present() ||
		config.Present() && len(config.Get("bundles").Items()) == 0 || !o.LLMChecked() && !m.UsesGPUs()
	if app.overridden || reshaped || m.Get("server_cls").Present() || !(m.Workers() >= 1) {
		return PlacementGroup{}, false
	}
	group := PlacementGroup{Strategy: "PACK"}
	if strategy, ok := config.Get("strategy").Data.(string); ok {
		group.Strategy = strategy
	}
	if m.DataParallel && m.Ranks() > 1 {
		group.Strategy = StrictPack
	}
	for _, bundle := range config.Get("bundles").Items() {
		needs := Resources{"GPU": 1}
		maps.Copy(needs, Amounts(bundle))
		group.Bundles = append(group.Bundles, Bundle{needs, 1})
	}
	if len(group.Bundles) == 0 {
		device := "GPU"
		if !m.UsesGPUs() && !o.Ray().Before(platform.RayLLMOnCPUs) {
			device = "CPU"
		}
		group.Bundles = []Bundle{{Resources{device: 1}, 1}}
		if m.Workers() > 1 {
			group.Bundles = append(group.Bundles, Bundle{Resources{device: 1}, m.Workers() - 1})
		}
	}
	// The replica's own actor shares the first bundle. Early releases gave it one of its own.
	if actor := ActorNeeds(m.Actor(), 1); o.Ray().Before(platform.MiddleCheckedRay) {
		group.Bundles = append(group.Bundles, Bundle{actor, 1})
	} else {
		group.Bundles[0].Needs.add(actor, 1)
	}
	return group, true
}

// Amounts reads a mapping of resources. It leaves out memory, which only a running node knows.
func Amounts(v embedded.Value) Resources {
	amounts := Resources{}
	for name, data := range v.Fields() {
		if name != "memory" {
			amounts[name], _ = embedded.Value{Data: data}.Number()
		}
	}
	return amounts
}

// ActorNeeds returns what ray_actor_options ask for.
func ActorNeeds(options embedded.Value, defaultCPUs float64) Resources {
	needs := Amounts(options.Get("resources"))
	needs["CPU"], needs["GPU"] = numberOr(options.Get("num_cpus"), defaultCPUs), numberOr(options.Get("num_gpus"), 0)
	return needs
}
