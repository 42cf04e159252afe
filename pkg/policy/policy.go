// Package policy reads the policy file, and resolves what holds for one namespace or object.
package policy

import (
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/pkg/finding"
)

// Mode says what an error does.
type Mode string

// Enforce denies, Warn admits with warnings, and Audit admits and only logs and counts.
const (
	Enforce Mode = "enforce"
	Warn    Mode = "warn"
	Audit   Mode = "audit"
)

// NoQueue says what happens to an object for which no queue is found.
type NoQueue string

// The values of kueue.whenNoQueue.
const (
	Skip     NoQueue = "skip"
	Fallback NoQueue = "fallback"
	Deny     NoQueue = "deny"
)

// Action says what is done in a case that a key of the policy names.
type Action string

// The values of scheduledJobs are ActionLog and ActionDeny. Those of a custom rule's onError are ActionWarn and ActionDeny.
const (
	ActionLog  Action = "log"
	ActionWarn Action = "warn"
	ActionDeny Action = "deny"
)

// Policy is a policy file. It is safe for concurrent use, and must not be changed.
type Policy struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Scoped
	Ray         Ray         `json:"ray"`
	KubeRay     KubeRay     `json:"kuberay"`
	Images      Images      `json:"images"`
	AllowIgnore []string    `json:"allowIgnore"`
	Custom      []Custom    `json:"custom"`
	Overrides   []Override  `json:"overrides"`
	Exceptions  []Exception `json:"exceptions"`
	Validate    Validate    `json:"validate"`

	// layers holds the JSON of the file, then that of each override.
	layers []jsontext.Value
	// scopes caches In by the set of overrides that match, of which there are few.
	scopes *sync.Map
	// applied holds the overrides that In has applied.
	applied []*Override
	slips   []string
}

// Slips returns, each with its line, what loads but cannot work, such as a custom rule that reads a field which groups
// and totals never have. It is no fault of the file, since a policy that loaded once must always load.
func (p *Policy) Slips() []string { return p.slips }

// Scoped holds the settings that an override can change.
type Scoped struct {
	Mode     Mode                        `json:"mode"`
	Rules    map[string]finding.Severity `json:"rules"`
	Kueue    Kueue                       `json:"kueue"`
	Defaults Defaults                    `json:"defaults"`
	Limits   Limits                      `json:"limits"`
	Cluster  Cluster                     `json:"cluster"`
	// ScheduledJobs says what happens to a job that KubeRay creates for a RayCronJob, and that breaks the policy.
	ScheduledJobs Action `json:"scheduledJobs"`
	// Contact is a line that ends every denial.
	Contact string `json:"contact"`
}

// Kueue holds the queue settings.
type Kueue struct {
	MaxPodSets    *int              `json:"maxPodSets"`
	Queues        map[string]string `json:"queues"`
	WhenNoQueue   NoQueue           `json:"whenNoQueue"`
	FallbackQueue string            `json:"fallbackQueue"`
	// QueueServices gives RayServices a queue, and requires one, as for the other kinds.
	QueueServices bool `json:"queueServices"`
	// ControllerAccounts holds the accounts of Kueue's manager and of AppWrapper's controller. Nil means Kueue's usual one.
	ControllerAccounts []string `json:"controllerAccounts"`

	// The rest describes the installed Kueue, and goes before what raygate finds out. Nil and "" state nothing.
	Version                      string                `json:"version"`
	Integrations                 []string              `json:"integrations"`
	ManagedJobsNamespaceSelector *metav1.LabelSelector `json:"managedJobsNamespaceSelector"`
	ExcludeResourcePrefixes      []string              `json:"excludeResourcePrefixes"`
	FeatureGates                 map[string]bool       `json:"featureGates"`
}

// Cluster holds the settings of the rules that depend on the cluster's other objects.
type Cluster struct {
	// Severity is that of all those rules.
	Severity finding.Severity `json:"severity"`
	// NodeAutoscaler says whether nodes can be added. Nil leaves that to be told from the nodes.
	NodeAutoscaler *bool `json:"nodeAutoscaler"`
	// NodePools describes the nodes that can be added.
	NodePools []NodePool `json:"nodePools"`
}

// NodePool describes the nodes of one pool.
type NodePool struct {
	Name        string              `json:"name"`
	Labels      map[string]string   `json:"labels"`
	Taints      []Taint             `json:"taints"`
	Allocatable corev1.ResourceList `json:"allocatable"`
	// MaxNodes is 0 for a pool without a bound.
	MaxNodes int64 `json:"maxNodes"`
}

// Taint is one that a pool's nodes have.
type Taint struct {
	Key    string             `json:"key"`
	Value  string             `json:"value"`
	Effect corev1.TaintEffect `json:"effect"`
}

// Defaults switches the mutations.
type Defaults struct {
	Queue          bool   `json:"queue"`
	Suspend        bool   `json:"suspend"`
	Shutdown       bool   `json:"shutdownAfterJobFinishes"`
	Submitter      bool   `json:"submitter"`
	SubmitterImage string `json:"submitterImage"`
}

// KubeRay describes the operator.
type KubeRay struct {
	// Version is the release that the operator runs, or "".
	Version      string          `json:"version"`
	FeatureGates map[string]bool `json:"featureGates"`
	// OperatorAccounts holds user names, such as system:serviceaccount:ray-system:kuberay-operator.
	OperatorAccounts []string `json:"operatorAccounts"`
}

// GateOn reports whether a feature gate counts as on, as all do unless the policy says otherwise.
func (k KubeRay) GateOn(gate string) bool {
	on, set := k.FeatureGates[gate]
	return on || !set
}

// Default returns the built-in policy.
func Default() *Policy {
	return &Policy{
		Scoped: defaultScoped(),
		KubeRay: KubeRay{OperatorAccounts: []string{
			"system:serviceaccount:ray-system:kuberay-operator",
			"system:serviceaccount:kuberay-system:kuberay-operator",
		}},
		scopes: &sync.Map{},
	}
}

func defaultScoped() Scoped {
	return Scoped{
		Mode:          Enforce,
		Kueue:         Kueue{WhenNoQueue: Skip, FallbackQueue: "default"},
		ScheduledJobs: ActionLog,
		Cluster:       Cluster{Severity: finding.Warning},
		Defaults:      Defaults{Queue: true, Suspend: true, Shutdown: true, Submitter: true},
	}
}
