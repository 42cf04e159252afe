// Package catalog holds every rule's examples, and makes the rule reference out of them.
//
// A YAML file beside a family's source is a list of entries. Each is a valid object from bases.yaml plus one change:
//
//   - rule: pod-request-above-limit
//     kind: RayJob     # the base; RayCluster if left out
//     both: {}         # changes that both objects get
//     bad:  {workerRay.resources.requests.cpu: "2"}
//     good: {workerRay.resources.requests.cpu: 500m}
//     finds: [{field: …, message: …, fix: …}]
//
// A change is a field path and its new value; null removes the field, and an index one past the end of a list
// adds an item. A path may start with one of these short names: job, cluster, head, worker (the first group),
// headPod, workerPod (their pod specs), headRay, workerRay (their Ray containers). The other keys are the fields
// of Example.
//
// The bad object must draw exactly the findings under finds, and the good one nothing at all. A rule's first entry
// is its documentation; any others are further test cases.
package catalog

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// Namespace is the namespace of every example's objects.
const Namespace = "ml"

// Example is a pair of objects that differ in one fault.
type Example struct {
	Rule string `yaml:"rule"`
	Kind string `yaml:"kind"`

	// Setting is like Both, for changes that would only distract the reader.
	Setting yaml.Node `yaml:"setting"`
	Both    yaml.Node `yaml:"both"`
	Bad     yaml.Node `yaml:"bad"`
	Good    yaml.Node `yaml:"good"`
	// Append is text to put at the end of the bad object, for faults that a change cannot express.
	Append string `yaml:"append"`

	// Policy holds the keys of a policy file.
	Policy yaml.Node `yaml:"policy"`
	// Lock holds the entries of a lock file, by reference.
	Lock map[string]any `yaml:"lock"`
	// NoMutate marks a fault that a mutation would repair.
	NoMutate bool `yaml:"noMutate"`
	// Context lists the objects that stand in for the cluster. BadContext replaces it for the bad object.
	Context    []yaml.Node `yaml:"context"`
	BadContext []yaml.Node `yaml:"badContext"`
	// WithoutKueue marks a finding that only the webhook, in a cluster without Kueue, can give.
	WithoutKueue bool `yaml:"withoutKueue"`
	// Offline marks a finding that only the commands can give, since the webhook knows more.
	Offline bool `yaml:"offline"`

	// OlderCRDs marks a fault that the built-in CRDs refuse before the rule sees it.
	OlderCRDs bool `yaml:"olderCRDs"`

	// Finds is all that the bad object draws, in order.
	Finds []Found `yaml:"finds"`
}

// Found is a finding that an example expects.
type Found struct {
	// Rule is left out for the example's own, and Severity where it is the rule's default.
	Rule     string           `yaml:"rule,omitempty"`
	Severity finding.Severity `yaml:"severity,omitempty"`
	Field    finding.Path     `yaml:"field"`
	Message  string           `yaml:"message"`
	Fix      string           `yaml:"fix"`
}

//go:embed bases.yaml
var files embed.FS

// Examples returns all examples, family by family.
var Examples = sync.OnceValue(func() []Example {
	var all []Example
	for _, family := range rules.Families {
		names, _ := fs.Glob(family.Examples, "*.yaml")
		for _, name := range names {
			var examples []Example
			mustRead(family.Examples, name, &examples)
			for _, example := range examples {
				example.Kind = cmp.Or(example.Kind, workload.RayCluster)
				all = append(all, example)
			}
		}
	}
	return all
})

// mustRead panics, since the files are part of the binary and the tests read them all.
func mustRead(files fs.FS, name string, into any) {
	data, err := fs.ReadFile(files, name)
	if err == nil {
		decoder := yaml.NewDecoder(bytes.NewReader(data))
		decoder.KnownFields(true)
		err = decoder.Decode(into)
	}
	if err != nil {
		panic(fmt.Sprintf("%s: %v", name, err))
	}
}

func (e Example) base() *yaml.Node {
	var bases map[string]yaml.Node
	mustRead(files, "bases.yaml", &bases)
	return expand(new(bases[e.Kind]))
}

// Object returns the bad or the good object as a manifest.
func (e Example) Object(bad bool) string {
	text := render(e.apply(e.base(), bad, false))
	if bad {
		text += e.Append
	}
	return text
}

// StandIns returns the manifests of the objects that stand in for the cluster.
func (e Example) StandIns(bad bool) []string {
	nodes := e.Context
	if bad && e.BadContext != nil {
		nodes = e.BadContext
	}
	manifests := make([]string, len(nodes))
	for i := range nodes {
		manifests[i] = render(expand(&nodes[i]))
	}
	return manifests
}

// Input returns the object followed by its stand-ins, as one file.
func (e Example) Input(bad bool) string {
	text := e.Object(bad)
	for _, manifest := range e.StandIns(bad) {
		text += "---\n" + manifest
	}
	return text
}

// PolicyFile returns the example's policy file, or "" for the built-in policy.
func (e Example) PolicyFile() string {
	if e.Policy.IsZero() {
		return ""
	}
	return "apiVersion: raygate.io/v1\nkind: Policy\n" + render(expand(&e.Policy))
}
