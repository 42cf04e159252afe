package policy

// Validate holds the settings of the commands that read files. The webhook does not use them.
// Paths are relative to the policy file.
type Validate struct {
	// Exclude holds patterns for what a walk passes over.
	Exclude []string `json:"exclude"`
	// NoMutate judges objects as they are written, for clusters without the webhook.
	NoMutate bool `json:"noMutate"`
	// Charts lists Helm charts to render, each with its values.
	Charts []Chart `json:"charts"`
}

// Chart is one rendering of a Helm chart.
type Chart struct {
	// Path is the chart's folder or archive.
	Path      string   `json:"path"`
	Values    []string `json:"values"`
	Release   string   `json:"release"`
	Namespace string   `json:"namespace"`
}
