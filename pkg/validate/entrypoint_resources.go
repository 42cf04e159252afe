package validate

import (
	"math"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
)

// reservedResources have options of their own, and cannot be custom resources.
var reservedResources = []string{"CPU", "GPU", "memory", "object_store_memory"}

// reservedForActors also counts the name that placement groups use.
func reservedForActors(name string) bool {
	return slices.Contains(reservedResources, name) || name == "bundle"
}

// finestShare is the smallest amount of a resource that Ray counts.
const finestShare = 0.0001

// parseResources reads a JSON object of numbers.
func parseResources(text string) (demand, bool) {
	var amounts map[string]*float64
	if err := json.Unmarshal([]byte(text), &amounts, jsontext.AllowDuplicateNames(true)); err != nil || amounts == nil {
		return nil, false
	}
	d := make(demand, len(amounts))
	for name, amount := range amounts {
		if amount == nil {
			return nil, false
		}
		d[name] = *amount
	}
	return d, true
}

func entrypointResources(c *check) {
	viaHTTP := c.Job.SubmissionMode == rayv1.HTTPMode
	checkCount := func(field string, number float32) {
		if number < 0 {
			// The shell modes pass a count on only if it is positive.
			c.report(c.Job.Path.Child(field), "%s is %g, which Ray cannot reserve", field, number).fix("use 0 or more").doubtIf(!viaHTTP)
		} else if number > 0 && number < finestShare {
			c.report(c.Job.Path.Child(field), "%s is %g, which is less than Ray can reserve", field, number).fix("use 0, or at least 0.0001")
		}
	}
	checkCount("entrypointNumCpus", c.Job.EntrypointNumCpus)
	checkCount("entrypointNumGpus", c.Job.EntrypointNumGpus)
	if gpus := float64(c.Job.EntrypointNumGpus); gpus > 1 && gpus != math.Trunc(gpus) {
		c.report(c.Job.Path.Child("entrypointNumGpus"), "Ray shares only a single GPU, so it refuses %g", c.Job.EntrypointNumGpus).fix("use a whole number, or a fraction below 1")
	}
	text := c.Job.EntrypointResources
	if text == "" || !viaHTTP && strings.Contains(text, "$") {
		return
	}
	field := c.Job.Path.Child("entrypointResources")
	custom, ok := parseResources(text)
	if viaHTTP && !ok {
		// KubeRay reads the text itself, and takes null for 0.
		ok = json.Unmarshal([]byte(text), &custom, jsontext.AllowDuplicateNames(true)) == nil
	}
	if !ok {
		c.report(field, "%s is not a JSON object of numbers, so submission fails", q(text)).fix(`write it as {"name": 1}, with no quotes or backslashes around it`)
	}
	for name, amount := range sorted(custom) {
		if reservedForActors(name) {
			c.report(field, "%s is not a custom resource, so Ray refuses the job", q(name)).fix("use entrypointNumCpus or entrypointNumGpus, or remove it")
		} else if amount != 0 && amount < finestShare {
			c.report(field, "the amount of %s is %g, so Ray refuses the job", q(name), amount).fix("use 0, or at least 0.0001")
		}
	}
}

// A driver that asks for resources needs one node with all of them.
func entrypointFit(c *check) {
	if !c.OwnsCluster() || c.Job.EntrypointResources == "" && c.Job.EntrypointNumCpus <= 0 && c.Job.EntrypointNumGpus <= 0 {
		return
	}
	d := demand{}
	custom, _ := parseResources(c.Job.EntrypointResources)
	for name, amount := range custom {
		if !reservedForActors(name) {
			d[name] = amount
		}
	}
	d["CPU"], d["GPU"] = float64(c.Job.EntrypointNumCpus), float64(c.Job.EntrypointNumGpus)
	name, nowhere := c.unplaceable(d)
	if !nowhere {
		return
	}
	field := "entrypointResources"
	if name == "GPU" || name == "" && d["GPU"] > 0 {
		field = "entrypointNumGpus"
	} else if name == "CPU" {
		field = "entrypointNumCpus"
	}
	c.report(c.Job.Path.Child(field), "no single pod has %s, so the job stays pending until Ray fails it after 15 minutes", shortfall(d, name)).
		fix("ask for no more than one pod has; the job's tasks and actors reserve their own")
}
