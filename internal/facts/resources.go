package facts

import (
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"raygate.io/raygate/pkg/workload"
)

// Resources is an amount of each of Ray's logical resources: CPU, GPU and custom ones.
type Resources map[string]float64

// TPUResource is the name of a container's limit of TPU chips.
const TPUResource = "google.com/tpu"

// FinestShare is the smallest amount of a resource that Ray counts.
const FinestShare = 0.0001

// ReservedResource reports whether a resource has an option of its own, and so cannot be a custom one.
func ReservedResource(name string) bool {
	return slices.Contains([]string{"CPU", "GPU", "memory", "object_store_memory"}, name)
}

// ReservedForActors also counts the name that placement groups use.
func ReservedForActors(name string) bool { return ReservedResource(name) || name == "bundle" }

// ParseResources reads a JSON object of numbers.
func ParseResources(text string) (Resources, bool) {
	var amounts map[string]*float64
	if err := json.Unmarshal([]byte(text), &amounts, jsontext.AllowDuplicateNames(true)); err != nil || amounts == nil {
		return nil, false
	}
	resources := make(Resources, len(amounts))
	for name, amount := range amounts {
		if amount == nil {
			return nil, false
		}
		resources[name] = *amount
	}
	return resources, true
}

// readCustomResources returns the custom resources that `ray start` gets, or nil if they cannot be told.
func readCustomResources(g workload.Group, p Option) Resources {
	if resources, ok := ParseResources(p.Value); ok || !HasAccelerator(g) {
		return resources
	}
	// To add a TPU or the like, KubeRay reads the value itself, and writes it again well quoted.
	if r, _ := ParseResources(strings.Trim(p.Written, "'\"` ")); !Has(r, "TPU") && !Has(r, "neuron_cores") && !Has(r, "NPU") {
		return r
	}
	return nil
}

// HasAccelerator reports whether a group has a device that KubeRay passes to Ray as a custom resource.
func HasAccelerator(g workload.Group) bool {
	if g.Ray() == nil {
		return false
	}
	for name, amount := range g.Ray().Resources.Limits {
		if !amount.IsZero() && (name == TPUResource || name == "aws.amazon.com/neuroncore" || strings.HasPrefix(string(name), "huawei.com/")) {
			return true
		}
	}
	return false
}
