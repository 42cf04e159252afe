package serve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/rayschema"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
)

// Serve hands an application's args to its builder once the cluster is up. llmschema.go says what each key takes.

func servesLLMs(obj *facts.Object) bool { return len(obj.LLMApps()) > 0 }

// eachModel makes the check of a rule on single models.
func eachModel(visit func(*facts.Object, *check.Reporter, facts.LLMApp, facts.LLMModel)) func(*facts.Object, *check.Reporter) {
	return func(obj *facts.Object, report *check.Reporter) {
		for _, app := range obj.LLMApps() {
			for _, m := range app.Models {
				visit(obj, report, app, m)
			}
		}
	}
}

// deploymentOptions returns the options of every deployment that an application's builder makes.
func deploymentOptions(app facts.LLMApp) []embedded.Value {
	options := app.Helpers()
	for _, m := range app.Models {
		options = append(options, m.Deployment())
	}
	return options
}

var llmBuilder = check.Rule{
	ID:       "llm-builder",
	Severity: finding.Error,
	Summary:  "The import_path names a function of ray.serve.llm that this Ray lacks, or that Serve cannot call.",
	Applies:  servesLLMs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, app := range obj.LLMApps() {
			path := app.Get("import_path")
			if obj.Ray().Before(platform.RayServeLLM) {
				_, image := obj.ReferenceImage()
				report.AtValue(path, "Ray %s has no ray.serve.llm, so the import fails", obj.Ray()).
					Fix("use a rayproject/ray-llm image of Ray 2.44 or later").WarnIf(!image.RayKnown() || image.Guessed)
			} else if !facts.Has(llmArguments, app.Builder) && app.Builder != "" {
				if fix := report.DidYouMean(app.Builder, maps.Keys(llmArguments), ""); fix != "" || obj.LLMChecked() {
					report.AtValue(path, "%s is not a builder that takes only args, so the application fails to deploy", check.Quote(app.Builder)).
						Fix("%s", cmp.Or(fix, "use "+facts.OpenAIBuilder)).WarnIf(!obj.LLMChecked())
				}
			}
		}
	},
}

var llmValue = check.Rule{
	ID:       "llm-value",
	Severity: finding.Error,
	Summary:  "A key or a value in Serve LLM's args is one that Ray refuses. Outside Ray 2.52 to 2.54, most findings on Serve LLM are warnings.",
	Applies:  servesLLMs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, app := range obj.LLMApps() {
			switch schema, args := llmArguments[app.Builder], app.Get("args"); {
			case schema.Accepts == nil:
			case !args.Written():
				report.AtValue(app.Value, "the application has no args, so it has no model and fails to deploy").Fix("describe the model under args")
			case args.Kind() == embedded.Mapping:
				checkLLMSchema(obj, report, schema, args)
			}
			if configs := app.Get("args").Get("llm_configs"); configs.Kind() == embedded.List && configs.Empty() && app.Builder == facts.OpenAIBuilder {
				report.AtValue(configs, "the list is empty, so the application fails to deploy").Fix("list a model")
			}
			for _, options := range deploymentOptions(app) {
				checkActorResources(obj, report, options.Get("ray_actor_options"))
			}
			for _, m := range app.Models {
				if config := m.Get("placement_group_config"); config.Kind() == embedded.Mapping && obj.LLMChecked() && !config.Get("bundles").Written() {
					report.AtValue(config, "bundles is missing, and Ray needs it").Fix("list a bundle for each GPU, or remove placement_group_config")
				}
				if old := m.Get("experimental_configs").Get("num_router_replicas"); old.Written() && !obj.Ray().Before(platform.MiddleCheckedRay) {
					report.AtKey(old, "Ray refuses this key").Fix("remove it, and set the replicas in args.ingress_deployment_config").WarnIf(!obj.LLMChecked())
				}
			}
		}
	},
}

func checkLLMSchema(obj *facts.Object, report *check.Reporter, schema rayschema.Schema, v embedded.Value) {
	if obj.LLMChecked() {
		schema.Check(obj, report, v)
	} else {
		schema.CheckLoosely(obj, report, v)
	}
}

var llmConflict = check.Rule{
	ID:       "llm-conflict",
	Severity: finding.Error,
	Summary:  "Settings of Serve LLM contradict each other, or the builder that they are given to.",
	Applies:  servesLLMs,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, app := range obj.LLMApps() {
			checkModelIDs(obj, report, app)
			checkOverrides(obj, report, app)
			for _, options := range deploymentOptions(app) {
				replicas, scaling := options.Get("num_replicas"), options.Get("autoscaling_config")
				if replicas.Present() && replicas.Data != "auto" && scaling.Present() {
					report.AtValue(replicas, "Serve refuses a fixed number beside autoscaling_config").Fix("remove one of them")
				}
				checkReplicaBounds(report, scaling, replicas.Data == "auto")
			}
			if ingress := app.Helpers()[0]; obj.LLMChecked() && obj.Ray().AtLeast(platform.RayLLMIngressAutoscales) && app.Builder == facts.DataParallelBuilder {
				// This builder gives the ingress an autoscaling_config, whatever else it has.
				if replicas := ingress.Get("num_replicas"); replicas.Present() && replicas.Data != "auto" && !ingress.Get("autoscaling_config").Written() && !app.Get("args").Get("ingress_cls_config").Present() {
					report.AtValue(replicas, "here the ingress always autoscales, so Serve refuses a fixed number").Fix("set min_replicas and max_replicas under autoscaling_config instead")
				}
			}
			for _, m := range app.Models {
				// Earlier releases had other defaults.
				if !obj.Ray().Before(platform.MiddleCheckedRay) {
					checkModel(obj, report, app, m)
				}
			}
		}
	},
}

func checkModelIDs(obj *facts.Object, report *check.Reporter, app facts.LLMApp) {
	seen := map[string]bool{}
	for _, m := range app.Models {
		switch id, named := m.ID().Data.(string); {
		case !named:
		case app.Builder == facts.OpenAIBuilder && seen[id]:
			report.AtValue(m.ID(), "two models are named %s, so the application fails to deploy", check.Quote(id)).Fix("give each its own model_id")
		case app.Builder == facts.PrefillDecodeBuilder && len(seen) > 0 && !seen[id]:
			report.AtValue(m.ID(), "prefill and decode name different models, so the application fails to deploy").Fix("give both one model_id").WarnIf(!obj.LLMChecked())
		default:
			seen[id] = true
		}
	}
}

// checkOverrides reports the entries of an application's deployments that name none of those that the builder makes.
func checkOverrides(obj *facts.Object, report *check.Reporter, app facts.LLMApp) {
	args, overrides := app.Get("args"), app.Get("deployments").Items()
	if len(overrides) == 0 || !obj.LLMChecked() || app.Builder != facts.OpenAIBuilder || len(app.Models) != len(args.Get("llm_configs").Items()) || args.Get("ingress_cls_config").Present() {
		return
	}
	nameIn := func(options embedded.Value, byDefault string) string {
		name, _ := options.Get("name").Data.(string)
		return cmp.Or(name, byDefault)
	}
	names := map[string]bool{nameIn(app.Helpers()[0], facts.IngressDeployment): true}
	for _, m := range app.Models {
		name := "LLMServer:" + nameIn(m.Deployment(), deploymentName.Replace(fmt.Sprint(m.ID().Data)))
		// Serve numbers the deployments that share a name.
		if m.Get("server_cls").Present() || names[name] {
			return
		}
		names[name] = true
	}
	for _, d := range overrides {
		if name, named := d.Get("name").Data.(string); named && !names[name] {
			report.AtValue(d.Get("name"), "the builder makes no deployment named %s, so the application fails to deploy", check.Quote(name)).
				Fix("%s", report.DidYouMean(name, maps.Keys(names), "move its options to the model's deployment_config, or to ingress_deployment_config"))
		}
	}
}

var deploymentName = strings.NewReplacer("/", "--", ".", "_")

func checkModel(obj *facts.Object, report *check.Reporter, app facts.LLMApp, m facts.LLMModel) {
	refuse := func(v embedded.Value, why, fix string) *check.Finding {
		return report.AtValue(v, "%s, so the application fails to deploy", why).Fix("%s", fix).WarnIf(!obj.LLMChecked())
	}
	options, customServer := m.Deployment(), m.Get("server_cls").Present()
	if replicas := options.Get("num_replicas"); replicas.Data == "auto" && obj.LLMChecked() {
		refuse(replicas, `Serve LLM does not take "auto"`, "remove it, and state the bounds under autoscaling_config")
	}
	for _, key := range []string{"placement_group_bundles", "placement_group_strategy"} {
		if v := options.Get(key); v.Written() && !customServer {
			refuse(v, "Serve LLM builds the placement group itself", "describe it under the model's placement_group_config")
		}
	}
	if perNode := options.Get("max_replicas_per_node"); perNode.Present() && !customServer {
		refuse(perNode, "Serve refuses this beside the placement group that every model has", "remove it")
	}
	if own := m.Actor().Get("accelerator_type"); !own.Empty() && own.Data != m.AcceleratorType() && !customServer && !m.Get("placement_group_config").Present() {
		fix := "move it beside model_loading_config"
		if m.AcceleratorType() != "" {
			fix = "remove it, since the model has its own"
		}
		refuse(own, "the replica's bundle does not get this accelerator type", fix).WarnIf(true)
	}
	if stats, metrics := m.Engine().Get("disable_log_stats"), m.Get("log_engine_metrics"); !stats.Empty() && (!metrics.Written() || facts.PydanticTrue(metrics)) {
		refuse(stats, "the engine's metrics are on and need its statistics", "remove it, or set the model's log_engine_metrics: false")
	}
	if app.Builder == facts.PrefillDecodeBuilder && !m.Engine().Get("kv_transfer_config").Present() {
		refuse(m.Value, "prefill and decode need a way to share their cache", "add engine_kwargs.kv_transfer_config")
	}
	// Later releases schedule the ranks in another way.
	if !m.DataParallel || !obj.LLMChecked() {
		return
	}
	if !m.Get("experimental_configs").Get("dp_size_per_node").Present() {
		refuse(m.Value, "a data-parallel model must say how many ranks share a node", "add experimental_configs.dp_size_per_node")
	}
	for _, key := range []string{"num_replicas", "autoscaling_config"} {
		if v := options.Get(key); v.Written() && m.Ranks() > 1 {
			refuse(v, "data_parallel_size gives the number of replicas", "remove it")
		}
	}
}

// acceleratorTypes follows ray/util/accelerators/accelerators.py. It gives the minor version that brought a type, from 2.53 on.
var acceleratorTypes = func() map[string]int {
	types := map[string]int{"TPU-V7X": 54, "MXC500": 53, "MXC550": 53}
	for name := range strings.FieldsSeq(`V100 P100 T4 P4 K80 A10G L4 L40S A100 A100-40G A100-80G H100 H200 H20 B200
		Intel-GPU-Max-1550 Intel-GPU-Max-1100 Intel-GAUDI AMD-Instinct-MI100 AMD-Instinct-MI210 AMD-Instinct-MI250X AMD-Instinct-MI250X-MI250
		AMD-Instinct-MI300A AMD-Instinct-MI300X-OAM AMD-Instinct-MI300X-HF AMD-Instinct-MI308X AMD-Instinct-MI325X-OAM AMD-Instinct-MI350X-OAM
		AMD-Instinct-MI355X-OAM AMD-Radeon-R9-200-HD-7900 AMD-Radeon-HD-7900 aws-neuron-core Ascend910B Ascend910B4
		TPU-V2 TPU-V3 TPU-V4 TPU-V5P TPU-V5LITEPOD TPU-V6E`) {
		types[name] = 0
	}
	return types
}()

// respeltType returns the accelerator type that a name spells in another way, as "nvidia-l4" does, or "".
// A name that differs in one letter is more likely another model.
func respeltType(name string) string {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r == '-' || r == '_' || r == ' ' })
	words = slices.DeleteFunc(words, func(word string) bool { return word == "NVIDIA" || word == "TESLA" })
	for _, spelling := range []string{strings.Join(words, "-"), strings.Join(words[:min(len(words), 1)], "")} {
		for known := range acceleratorTypes {
			if strings.EqualFold(known, spelling) {
				return known
			}
		}
	}
	return ""
}

var llmAcceleratorType = check.Rule{
	ID:       "llm-accelerator-type",
	Severity: finding.Error,
	Summary:  "A model's accelerator_type is not on Ray's list, or is one for which Ray 2.54 reserves no GPU.",
	Applies:  servesLLMs,
	Check: eachModel(func(obj *facts.Object, report *check.Reporter, _ facts.LLMApp, m facts.LLMModel) {
		v, name := m.Get("accelerator_type"), m.AcceleratorType()
		from, listed := acceleratorTypes[name]
		switch {
		case v.Kind() != embedded.String:
		case !listed || obj.Ray().Before(rayversion.Since(from)):
			fix := "remove it, and choose the nodes with the group's nodeSelector"
			if known := respeltType(name); known != "" && !listed {
				fix = "write " + known
			} else if obj.RayMayBeNewer() {
				return
			}
			report.AtValue(v, "Ray has no accelerator type %s, so the application fails to deploy", check.Quote(name)).Fix("%s", fix).WarnIf(!obj.LLMChecked())
		case obj.LLMChecked() && obj.Ray().AtLeast(platform.RayLLMOnCPUs) && !m.UsesGPUs() && !m.Get("use_cpu").Present() && !m.Get("placement_group_config").Present():
			fix := "list bundles with the accelerator under placement_group_config"
			if name == "B200" || strings.HasPrefix(name, "AMD") || strings.HasPrefix(name, "Intel-GPU") || strings.HasPrefix(name, "MXC") {
				fix = "set the model's use_cpu: false"
			}
			report.AtValue(v, "Ray %s does not count %s as a GPU, so it reserves only CPUs for the model", obj.Ray(), check.Quote(name)).Fix("%s", fix).WarnIf(true)
		}
	}),
}
