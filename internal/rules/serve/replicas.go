package serve

import (
	"math"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

var replicasSchema = wholeThat(`a number above 0, or "auto"`, between(1, math.Inf(1))).OrNull()

var serveReplicas = check.Rule{
	ID:       "serve-replicas",
	Severity: finding.Error,
	Summary:  "A deployment's replica counts contradict each other.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, app := range obj.Applications() {
			external := app.Get("external_scaler_enabled")
			for _, d := range app.Get("deployments").Items() {
				replicas, scaling := d.Get("num_replicas"), d.Get("autoscaling_config")
				auto := replicas.Data == "auto"
				if !auto {
					if replicasSchema.Check(obj, report, replicas); replicas.Present() && scaling.Present() {
						report.AtValue(replicas, "Serve refuses a fixed number beside autoscaling_config").Fix(`remove it, or write "auto"`)
					}
				}
				if external.Data == true && (auto || scaling.Present()) && applicationSchema.Knows(obj.Ray(), "external_scaler_enabled") {
					report.AtValue(d, "Serve refuses its own autoscaling beside external_scaler_enabled").Fix("give the deployment a fixed num_replicas").
						WarnIf(obj.Ray().Before(platform.NewestCheckedRay))
				}
				checkReplicaBounds(report, scaling, auto)
			}
		}
	},
}

func checkReplicaBounds(report *check.Reporter, scaling embedded.Value, auto bool) {
	// A bound that Serve cannot read has been reported, and NaN keeps it out of every comparison.
	bound := func(key string, byDefault float64) float64 {
		v := scaling.Get(key)
		if number, _ := v.Number(); v.Present() && autoscalingSchema.Keys[key].Accepts(v) {
			return math.Trunc(number)
		} else if v.Written() {
			return math.NaN()
		}
		return byDefault
	}
	least, initial, most := bound("min_replicas", 1), bound("initial_replicas", math.NaN()), bound("max_replicas", 1)
	if auto {
		most = bound("max_replicas", 100)
	}
	const above = "%g is above max_replicas, which is %g, so the application fails to deploy"
	if least > most {
		report.AtValue(scaling.Get("min_replicas"), above, least, most).Fix("raise max_replicas")
	}
	if initial > most {
		report.AtValue(scaling.Get("initial_replicas"), above, initial, most).Fix("raise max_replicas")
	} else if initial < least {
		report.AtValue(scaling.Get("initial_replicas"), "%g is below min_replicas, which is %g, so the application fails to deploy", initial, least).Fix("raise it, or remove it")
	}
}
