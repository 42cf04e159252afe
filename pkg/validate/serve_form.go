package validate

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The form of serveConfigV2, after ray/serve/schema.py and ray/serve/config.py. Serve reads it with Pydantic, which
// converts what it can: a number in quotes, a number for a string, an empty list for a mapping.

func numberThat(want string, ok func(float64) bool) form {
	return form{want: want, holds: func(v value) bool {
		number, numeric := v.number()
		return numeric && ok(number)
	}}
}

// wholeThat is for integers. Pydantic cuts a fraction off, unless it is in quotes.
func wholeThat(want string, ok func(float64) bool) form {
	return numberThat(want, func(number float64) bool { return ok(math.Trunc(number)) }).
		and(func(v value) bool {
			text, quoted := v.data.(string)
			_, whole := pythonInt(text)
			return whole || !quoted
		})
}

func between(least, most float64) func(float64) bool {
	return func(number float64) bool { return least <= number && number <= most }
}

var (
	serveText    = ofKind(aString).or(func(v value) bool { return v.kind() == aNumber || v.kind() == aBoolean })
	serveMapping = ofKind(aMapping).or(func(v value) bool { return v.empty() && (v.kind() == aString || v.kind() == aList) })
	serveBoolean = ofKind(aBoolean).or(func(v value) bool { return slices.Contains(booleanWords, strings.ToLower(fmt.Sprint(v.data))) })

	anyNumber     = numberThat(aNumber, between(math.Inf(-1), math.Inf(1)))
	anyWhole      = wholeThat("a whole number", between(math.Inf(-1), math.Inf(1)))
	notNegative   = numberThat("a plain number, 0 or more", between(0, math.Inf(1)))
	positive      = numberThat("a number above 0", func(number float64) bool { return number > 0 })
	wholeFromZero = wholeThat("a whole number, 0 or more", between(0, math.Inf(1)))
	wholeFromOne  = wholeThat("a whole number, 1 or more", between(1, math.Inf(1)))
)

var serveForm = serveMapping.with(map[string]form{
	"applications":    listOf(applicationForm).orNull(),
	"proxy_location":  oneOf("EveryNode", "HeadOnly", "Disabled"),
	"target_capacity": numberThat("a number from 0 to 100", between(0, 100)).orNull(),
	"logging_config":  loggingForm.orNull(),
	"http_options": serveMapping.with(map[string]form{
		"host": serveText, "port": anyWhole, "root_path": serveText, "request_timeout_s": anyNumber.orNull(), "keep_alive_timeout_s": anyWhole,
		"ssl_keyfile": serveText.orNull().from(52), "ssl_keyfile_password": serveText.orNull().from(52),
		"ssl_certfile": serveText.orNull().from(52), "ssl_ca_certs": serveText.orNull().from(52),
	}),
	"grpc_options": serveMapping.with(map[string]form{
		"port": anyWhole, "grpc_servicer_functions": listOf(serveText), "request_timeout_s": anyNumber.orNull().from(52),
	}),
})

var loggingForm = serveMapping.from(39).only(map[string]form{
	"encoding": oneOf("TEXT", "JSON"),
	"log_level": oneOf("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL").or(oneOf("WARN", "FATAL", "NOTSET").holds).
		or(wholeThat("", func(level float64) bool { return between(0, 50)(level) && math.Mod(level, 10) == 0 }).holds),
	"logs_dir":          serveText.orNull(),
	"enable_access_log": serveBoolean,
	"additional_log_standard_attrs": listOf(oneOf(strings.Fields(`args asctime created exc_info exc_text filename funcName levelname levelno lineno
		message module msecs msg name pathname process processName relativeCreated stack_info taskName thread threadName`)...)).from(52),
})

// A key with an empty form has a rule of its own.
var applicationForm = serveMapping.with(map[string]form{
	"import_path": {}, "route_prefix": {}, "host": {}, "port": {},
	"name":                    serveText,
	"runtime_env":             serveMapping,
	"args":                    serveMapping,
	"deployments":             listOf(deploymentForm),
	"logging_config":          loggingForm.orNull(),
	"autoscaling_policy":      serveMapping.orNull().from(52),
	"external_scaler_enabled": serveBoolean.from(54),
})

var deploymentForm = serveMapping.with(map[string]form{
	"num_replicas": {}, "max_concurrent_queries": {},
	"name":                 serveText.orNull(),
	"max_ongoing_requests": wholeFromOne.from(39),
	"max_queued_requests": {want: "a whole number without quotes, 1 or more, or -1", since: 39, holds: func(v value) bool {
		number, _ := v.number()
		return v.kind() == aNumber && number == math.Trunc(number) && (number >= 1 || number == -1)
	}},
	"user_config":                   serveMapping.orNull(),
	"graceful_shutdown_wait_loop_s": notNegative,
	"graceful_shutdown_timeout_s":   notNegative,
	"health_check_period_s":         positive,
	"health_check_timeout_s":        positive,
	"max_replicas_per_node":         wholeThat("a whole number from 1 to 100", between(1, 100)).from(39),
	"logging_config":                loggingForm,
	"request_router_config":         serveMapping.from(52),
	"autoscaling_config":            autoscalingForm.orNull(),
	"ray_actor_options": serveMapping.with(map[string]form{
		"runtime_env": serveMapping, "accelerator_type": serveText.orNull(),
		"num_cpus": notNegative.orNull(), "num_gpus": notNegative.orNull(), "memory": notNegative.orNull(),
		"resources":         serveMapping.of(notNegative.and(func(v value) bool { return v.kind() != aString })),
		"label_selector":    serveMapping.of(serveText).orNull().from(54),
		"fallback_strategy": listOf(serveMapping).orNull().from(54),
	}),
	"placement_group_bundles":               listOf(serveMapping.of(anyNumber)).from(39),
	"placement_group_strategy":              oneOf("PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD").or(func(v value) bool { return v.data == "" }).from(39),
	"placement_group_bundle_label_selector": listOf(serveMapping.of(serveText)).from(54),
})

var autoscalingForm = serveMapping.with(map[string]form{
	"target_num_ongoing_requests_per_replica": {},

	"min_replicas": wholeFromZero, "initial_replicas": wholeFromZero.orNull(), "max_replicas": wholeFromOne,
	"target_ongoing_requests": positive.from(39), "metrics_interval_s": positive, "look_back_period_s": positive, "smoothing_factor": positive,
	"upscale_smoothing_factor": positive.orNull().from(39), "upscaling_factor": positive.orNull().from(39), "upscale_delay_s": notNegative,
	"downscale_smoothing_factor": positive.orNull().from(39), "downscaling_factor": positive.orNull().from(39), "downscale_delay_s": notNegative,
	"downscale_to_zero_delay_s": notNegative.orNull().from(52),
	"policy":                    serveMapping.from(52),
	"aggregation_function": oneOf("mean", "max", "min").from(52).
		or(func(v value) bool {
			return slices.Contains([]string{"mean", "max", "min"}, strings.ToLower(fmt.Sprint(v.data)))
		}),
})
