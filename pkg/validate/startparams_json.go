package validate

import (
	"maps"
	"math"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/workload"
)

// `resources` has two readers. `ray start` gets it through bash. The autoscaler takes it from the RayCluster,
// drops its first and last character and every backslash, and wants whole numbers.

// readResources returns the custom resources that `ray start` gets, or nil if they cannot be told.
func readResources(g workload.Group, p param) demand {
	if d, ok := parseResources(p.value); ok || !hasAccelerator(g) {
		return d
	}
	// To add a TPU or the like, KubeRay reads the value itself, and writes it again well quoted.
	if d, _ := parseResources(strings.Trim(p.written, "'\"` ")); !has(d, "TPU") && !has(d, "neuron_cores") && !has(d, "NPU") {
		return d
	}
	return nil
}

func hasAccelerator(g workload.Group) bool {
	if g.Ray() == nil {
		return false
	}
	for name, amount := range g.Ray().Resources.Limits {
		if !amount.IsZero() && (name == "google.com/tpu" || name == "aws.amazon.com/neuroncore" || strings.HasPrefix(string(name), "huawei.com/")) {
			return true
		}
	}
	return false
}

func jsonObject(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '{' && value.IsValid(jsontext.AllowDuplicateNames(true))
}

func autoscalerReads(written string) bool {
	var amounts map[string]int64
	return len(written) >= 2 &&
		json.Unmarshal([]byte(strings.ReplaceAll(written[1:len(written)-1], `\`, "")), &amounts, jsontext.AllowDuplicateNames(true)) == nil
}

func jsonQuoting(c *check) {
	for _, s := range c.rayStarts() {
		for _, key := range []string{"resources", "system-config"} {
			p, _ := s.param(key)
			if key == "resources" && s.custom != nil || !p.broken && (!p.known || jsonObject(p.value)) {
				continue
			}
			c.report(s.ParamPath(key), "after bash has read it, %s is not a JSON object, so `ray start` exits", q(p.written)).requote(p.written)
		}
	}
}

func autoscalerResources(c *check) {
	for _, s := range c.rayStarts() {
		written, set := s.Params["resources"]
		// The group's own resources field wins, and a value that `ray start` refuses has been reported.
		if !set || len(s.Resources) > 0 || autoscalerReads(written) {
			continue
		}
		p, _ := s.param("resources")
		if s.custom == nil && (p.known || p.broken || p.bare) || !whole(s.custom) {
			continue
		}
		c.report(s.ParamPath("resources"), "the autoscaler wants whole numbers in JSON with one quote at each end, and crashes on %s", q(written)).
			requote(written).doubtIf(c.customAutoscaler())
	}
}

func whole(d demand) bool {
	for _, amount := range d {
		if amount != math.Trunc(amount) {
			return false
		}
	}
	return true
}

// requote offers the JSON that was meant in single quotes, which both readers accept.
func (n note) requote(written string) note {
	bare := strings.Trim(strings.TrimSpace(written), `'"`)
	for _, text := range []string{bare, strings.ReplaceAll(bare, `\"`, `"`)} {
		value := jsontext.Value(text)
		if !jsonObject(text) || strings.ContainsAny(text, "'$`\\\n") || value.Format(jsontext.CanonicalizeRawFloats(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)) != nil {
			continue
		}
		return n.fix("keep single quotes around the JSON, inside the string: %s", q("'"+string(value)+"'")).repair("'" + string(value) + "'")
	}
	return n.fix(`keep single quotes around the JSON, inside the string: "'{\"name\": 1}'"`)
}

// nodeAmount reports whether a node can have this much of a resource.
func nodeAmount(amount float64) bool { return between(0, 1e14)(amount) && amount == math.Trunc(amount) }

func customResources(c *check) {
	for _, s := range c.rayStarts() {
		for name, text := range sorted(s.Resources) {
			parsed, err := quantity.Parse(text)
			amount := parsed.AsApproximateFloat64()
			// KubeRay rounds CPUs, GPUs and memory up.
			if !customResource(name) && amount > 0 {
				amount = math.Ceil(amount)
			}
			if err == nil && s.mode != unused && !nodeAmount(amount) {
				c.report(s.Path.Child("resources").Key(name), "the amount is %s, so `ray start` exits", q(text)).fix("use a whole number from 0 to 1e14")
			}
		}
		p, set := s.param("resources")
		if !set {
			continue
		}
		if s.custom == nil && jsonObject(p.value) {
			c.report(s.ParamPath("resources"), "an amount in %s is not a number, so `ray start` exits", q(p.value)).fix("write the amounts without quotes")
		}
		for name, amount := range sorted(s.custom) {
			if slices.Contains(reservedResources, name) {
				c.report(s.ParamPath("resources"), "%s is not a custom resource, so `ray start` exits", q(name)).
					fix("use num-cpus, num-gpus, memory or object-store-memory")
			} else if !nodeAmount(amount) {
				c.report(s.ParamPath("resources"), "the amount of %s is %g, so `ray start` exits", q(name), amount).fix("use a whole number from 0 to 1e14")
			}
		}
	}
}

// Bash does not look for quotes in what a variable expands to.
func startWithoutEval(c *check) {
	for _, s := range c.rayStarts() {
		if s.mode != throughVariable {
			continue
		}
		quoted := ""
		if i := slices.IndexFunc(s.params, func(p param) bool {
			return strings.ContainsAny(p.written, "'\\ ") || strings.HasPrefix(p.written, `"`) || strings.Contains(p.written, "$") && !strings.Contains(p.written, "$(")
		}); i >= 0 {
			quoted = s.params[i].key
		} else if hasAccelerator(s.Group) || slices.ContainsFunc(slices.Collect(maps.Keys(s.Resources)), customResource) {
			quoted = "resources"
		}
		if quoted != "" {
			c.report(commandPath(s.Group), "without eval, the quotes and variables in %s reach `ray start` as they are, which breaks it", q(quoted)).
				fix(`run eval "$%s"`, utils.KUBERAY_GEN_RAY_START_CMD)
		}
	}
}

// customResource reports whether KubeRay passes a key of a group's resources field in the resources option.
func customResource(name string) bool {
	lower := strings.ToLower(name)
	return lower != string(corev1.ResourceCPU) && lower != string(corev1.ResourceMemory) && !utils.IsGPUResourceKey(lower)
}
