package serve

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/rayschema"
)

// The form of serveConfigV2, after ray/serve/schema.py and ray/serve/config.py. Serve reads it with Pydantic, which
// converts what it can: a number in quotes, a number for a string, an empty list for a mapping.

func numberThat(want string, ok func(float64) bool) rayschema.Schema {
	return rayschema.Schema{Wants: want, Accepts: func(v embedded.Value) bool {
		number, numeric := v.Number()
		return numeric && ok(number)
	}}
}

// wholeThat is for integers. Pydantic cuts a fraction off, unless it is in quotes.
func wholeThat(want string, ok func(float64) bool) rayschema.Schema {
	return numberThat(want, func(number float64) bool { return ok(math.Trunc(number)) }).
		And(func(v embedded.Value) bool {
			text, quoted := v.Data.(string)
			_, whole := facts.PythonInt(text)
			return whole || !quoted
		})
}

func between(least, most float64) func(float64) bool {
	return func(number float64) bool { return least <= number && number <= most }
}

var (
	serveText    = rayschema.OfKind(embedded.String).Or(func(v embedded.Value) bool { return v.Kind() == embedded.Number || v.Kind() == embedded.Boolean })
	serveMapping = rayschema.PydanticMapping
	serveBoolean = rayschema.OfKind(embedded.Boolean).Or(func(v embedded.Value) bool { return facts.PythonBoolean(fmt.Sprint(v.Data)) })

	anyNumber     = numberThat(embedded.Number, between(math.Inf(-1), math.Inf(1)))
	anyWhole      = wholeThat("a whole number", between(math.Inf(-1), math.Inf(1)))
	notNegative   = numberThat("a plain number, 0 or more", between(0, math.Inf(1)))
	positive      = numberThat("a number above 0", func(number float64) bool { return number > 0 })
	wholeFromZero = wholeThat("a whole number, 0 or more", between(0, math.Inf(1)))
	wholeFromOne  = wholeThat("a whole number, 1 or more", between(1, math.Inf(1)))
)

var configSchema = serveMapping.With(map[string]rayschema.Schema{
	"applications":    rayschema.ListOf(applicationSchema).OrNull(),
	"proxy_location":  rayschema.OneOf("EveryNode", "HeadOnly", "Disabled"),
	"target_capacity": numberThat("a number from 0 to 100", between(0, 100)).OrNull(),
	"logging_config":  loggingSchema.OrNull(),
	"http_options": serveMapping.With(map[string]rayschema.Schema{
		"host": serveText, "port": anyWhole, "root_path": serveText, "request_timeout_s": anyNumber.OrNull(), "keep_alive_timeout_s": anyWhole,
		"ssl_keyfile": serveText.OrNull().Since(52), "ssl_keyfile_password": serveText.OrNull().Since(52),
		"ssl_certfile": serveText.OrNull().Since(52), "ssl_ca_certs": serveText.OrNull().Since(52),
	}),
	"grpc_options": serveMapping.With(map[string]rayschema.Schema{
		"port": anyWhole, "grpc_servicer_functions": rayschema.ListOf(serveText), "request_timeout_s": anyNumber.OrNull().Since(52),
	}),
})

var loggingSchema = serveMapping.Since(39).Only(map[string]rayschema.Schema{
	"encoding": rayschema.OneOf("TEXT", "JSON"),
	"log_level": rayschema.OneOf("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL").Or(rayschema.OneOf("WARN", "FATAL", "NOTSET").Accepts).
		Or(wholeThat("", func(level float64) bool { return between(0, 50)(level) && math.Mod(level, 10) == 0 }).Accepts),
	"logs_dir":          serveText.OrNull(),
	"enable_access_log": serveBoolean,
	"additional_log_standard_attrs": rayschema.ListOf(rayschema.OneOf(strings.Fields(`args asctime created exc_info exc_text filename funcName levelname levelno lineno
		message module msecs msg name pathname process processName relativeCreated stack_info taskName thread threadName`)...)).Since(52),
})

// A key with an empty form has a rule of its own.
var applicationSchema = serveMapping.With(map[string]rayschema.Schema{
	"import_path": {}, "route_prefix": {}, "host": {}, "port": {},
	"name":                    serveText,
	"runtime_env":             serveMapping,
	"args":                    serveMapping,
	"deployments":             rayschema.ListOf(deploymentSchema),
	"logging_config":          loggingSchema.OrNull(),
	"autoscaling_policy":      serveMapping.OrNull().Since(52),
	"external_scaler_enabled": serveBoolean.Since(54),
})

var deploymentSchema = serveMapping.With(map[string]rayschema.Schema{
	"num_replicas": {}, "max_concurrent_queries": {},
	"name":                 serveText.OrNull(),
	"max_ongoing_requests": wholeFromOne.Since(39),
	"max_queued_requests": rayschema.Schema{Wants: "a whole number without quotes, 1 or more, or -1", Accepts: func(v embedded.Value) bool {
		number, _ := v.Number()
		return v.Kind() == embedded.Number && number == math.Trunc(number) && (number >= 1 || number == -1)
	}}.Since(39),
	"user_config":                   serveMapping.OrNull(),
	"graceful_shutdown_wait_loop_s": notNegative,
	"graceful_shutdown_timeout_s":   notNegative,
	"health_check_period_s":         positive,
	"health_check_timeout_s":        positive,
	"max_replicas_per_node":         wholeThat("a whole number from 1 to 100", between(1, 100)).Since(39),
	"logging_config":                loggingSchema,
	"request_router_config":         serveMapping.Since(52),
	"autoscaling_config":            autoscalingSchema.OrNull(),
	"ray_actor_options": serveMapping.With(map[string]rayschema.Schema{
		"runtime_env": serveMapping, "accelerator_type": serveText.OrNull(),
		"num_cpus": notNegative.OrNull(), "num_gpus": notNegative.OrNull(), "memory": notNegative.OrNull(),
		"resources":         serveMapping.Of(notNegative.And(func(v embedded.Value) bool { return v.Kind() != embedded.String })),
		"label_selector":    serveMapping.Of(serveText).OrNull().Since(54),
		"fallback_strategy": rayschema.ListOf(serveMapping).OrNull().Since(54),
	}),
	"placement_group_bundles":               rayschema.ListOf(serveMapping.Of(anyNumber)).Since(39),
	"placement_group_strategy":              rayschema.OneOf("PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD").Or(func(v embedded.Value) bool { return v.Data == "" }).Since(39),
	"placement_group_bundle_label_selector": rayschema.ListOf(serveMapping.Of(serveText)).Since(54),
})

var autoscalingSchema = serveMapping.With(map[string]rayschema.Schema{
	"target_num_ongoing_requests_per_replica": {},

	"min_replicas": wholeFromZero, "initial_replicas": wholeFromZero.OrNull(), "max_replicas": wholeFromOne,
	"target_ongoing_requests": positive.Since(39), "metrics_interval_s": positive, "look_back_period_s": positive, "smoothing_factor": positive,
	"upscale_smoothing_factor": positive.OrNull().Since(39), "upscaling_factor": positive.OrNull().Since(39), "upscale_delay_s": notNegative,
	"downscale_smoothing_factor": positive.OrNull().Since(39), "downscaling_factor": positive.OrNull().Since(39), "downscale_delay_s": notNegative,
	"downscale_to_zero_delay_s": notNegative.OrNull().Since(52),
	"policy":                    serveMapping.Since(52),
	"aggregation_function": rayschema.OneOf("mean", "max", "min").Since(52).
		Or(func(v embedded.Value) bool {
			return slices.Contains([]string{"mean", "max", "min"}, strings.ToLower(fmt.Sprint(v.Data)))
		}),
})
