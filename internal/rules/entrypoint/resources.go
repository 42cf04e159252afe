package entrypoint

import (
	"math"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/pkg/finding"
)

var entrypointResources = check.Rule{
	ID:       "entrypoint-resources",
	Severity: finding.Error,
	Summary:  "The entrypoint's CPUs, GPUs or custom resources are malformed.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		viaHTTP := obj.Job.SubmissionMode == rayv1.HTTPMode
		checkCount := func(field string, number float32) {
			if number < 0 {
				// The shell modes pass a count on only if it is positive.
				report.At(obj.Job.Path.Child(field), "%s is %g, which Ray cannot reserve", field, number).Fix("use 0 or more").WarnIf(!viaHTTP)
			} else if number > 0 && number < facts.FinestShare {
				report.At(obj.Job.Path.Child(field), "%s is %g, which is less than Ray can reserve", field, number).Fix("use 0, or at least 0.0001")
			}
		}
		checkCount("entrypointNumCpus", obj.Job.EntrypointNumCpus)
		checkCount("entrypointNumGpus", obj.Job.EntrypointNumGpus)
		if gpus := float64(obj.Job.EntrypointNumGpus); gpus > 1 && gpus != math.Trunc(gpus) {
			report.At(obj.Job.Path.Child("entrypointNumGpus"), "Ray shares only a single GPU, so it refuses %g", obj.Job.EntrypointNumGpus).Fix("use a whole number, or a fraction below 1")
		}
		text := obj.Job.EntrypointResources
		if text == "" || !viaHTTP && strings.Contains(text, "$") {
			return
		}
		field := obj.Job.Path.Child("entrypointResources")
		custom, ok := facts.ParseResources(text)
		if viaHTTP && !ok {
			// KubeRay reads the text itself, and takes null for 0.
			ok = json.Unmarshal([]byte(text), &custom, jsontext.AllowDuplicateNames(true)) == nil
		}
		if !ok {
			report.At(field, "%s is not a JSON object of numbers, so submission fails", check.Quote(text)).Fix(`write it as {"name": 1}, with no quotes or backslashes around it`)
		}
		for name, amount := range ordered.Entries(custom) {
			if facts.ReservedForActors(name) {
				report.At(field, "%s is not a custom resource, so Ray refuses the job", check.Quote(name)).Fix("use entrypointNumCpus or entrypointNumGpus, or remove it")
			} else if amount != 0 && amount < facts.FinestShare {
				report.At(field, "the amount of %s is %g, so Ray refuses the job", check.Quote(name), amount).Fix("use 0, or at least 0.0001")
			}
		}
	},
}

// A driver that asks for resources needs one node with all of them.
var entrypointFitsNoNode = check.Rule{
	ID:       "entrypoint-fits-no-node",
	Severity: finding.Error,
	Summary:  "No single pod has what the entrypoint asks for.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		scheduler := obj.Scheduler()
		if !obj.OwnsCluster() || obj.Job.EntrypointResources == "" && obj.Job.EntrypointNumCpus <= 0 && obj.Job.EntrypointNumGpus <= 0 {
			return
		}
		d := facts.Resources{}
		custom, _ := facts.ParseResources(obj.Job.EntrypointResources)
		for name, amount := range custom {
			if !facts.ReservedForActors(name) {
				d[name] = amount
			}
		}
		d["CPU"], d["GPU"] = float64(obj.Job.EntrypointNumCpus), float64(obj.Job.EntrypointNumGpus)
		name, nowhere := scheduler.Unplaceable(d)
		if !nowhere {
			return
		}
		field := "entrypointResources"
		if name == "GPU" || name == "" && d["GPU"] > 0 {
			field = "entrypointNumGpus"
		} else if name == "CPU" {
			field = "entrypointNumCpus"
		}
		report.At(obj.Job.Path.Child(field), "no single pod has %s, so the job stays pending until Ray fails it after 15 minutes", facts.Shortfall(d, name)).
			Fix("ask for no more than one pod has; the job's tasks and actors reserve their own")
	},
}
