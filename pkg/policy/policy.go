// Package policy reads the policy file, and resolves what holds for one namespace or object.
package policy

import (
	"path"
	"slices"
	"sync"
	"time"

	json "github.com/go-json-experiment/json"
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
	// scopes caches For by the set of overrides that match, of which there are few.
	scopes *sync.Map
	slips  []string
}

// Slips returns, each with its line, what loads but cannot work: a custom rule that reads a field which groups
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
}

// Kueue holds the queue settings.
type Kueue struct {
	MaxPodSets    *int              `json:"maxPodSets"`
	Queues        map[string]string `json:"queues"`
	WhenNoQueue   NoQueue           `json:"whenNoQueue"`
	FallbackQueue string            `json:"fallbackQueue"`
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

// Limits bounds one object. A nil limit is not set.
type Limits struct {
	MaxWorkers                 *int64              `json:"maxWorkers"`
	MaxWorkerGroups            *int64              `json:"maxWorkerGroups"`
	MaxResources               corev1.ResourceList `json:"maxResources"`
	MaxActiveDeadlineSeconds   *int64              `json:"maxActiveDeadlineSeconds"`
	MaxTTLSecondsAfterFinished *int64              `json:"maxTTLSecondsAfterFinished"`
	RequiredLabels             []string            `json:"requiredLabels"`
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

// Override changes settings for the namespaces that it names or matches.
type Override struct {
	Namespaces []string `json:"namespaces"`
	Scoped
}

// Exception lifts rules from objects.
type Exception struct {
	Rules   []string `json:"rules"`
	Objects []Object `json:"objects"`
	Reason  string   `json:"reason"`
	// Expires is the last day, in UTC, on which it holds.
	Expires string `json:"expires"`
}

// Object picks objects. Each field is a name or a pattern, and matches all when empty.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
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

// For returns the policy with a namespace's overrides applied, in their order. Maps are merged key by key;
// lists and single values are replaced.
func (p *Policy) For(namespace string) *Policy {
	matched := make([]byte, len(p.Overrides))
	for i, o := range p.Overrides {
		if slices.ContainsFunc(o.Namespaces, func(pattern string) bool { return matches(pattern, namespace) }) {
			matched[i] = 1
		}
	}
	if !slices.Contains(matched, 1) {
		return p
	}
	if cached, ok := p.scopes.Load(string(matched)); ok {
		return cached.(*Policy)
	}
	scoped := *p
	scoped.Scoped, scoped.Overrides = defaultScoped(), nil
	for i, layer := range p.layers {
		if i == 0 || matched[i-1] == 1 {
			_ = json.Unmarshal(layer, &scoped.Scoped) // Parse has read the same text.
		}
	}
	p.scopes.Store(string(matched), &scoped)
	return &scoped
}

// Excepted reports whether an exception lifts a rule from an object at this time.
func (p *Policy) Excepted(rule string, o Object, now time.Time) bool {
	picks := func(pick Object) bool {
		return matches(pick.Kind, o.Kind) && matches(pick.Namespace, o.Namespace) && matches(pick.Name, o.Name)
	}
	return slices.ContainsFunc(p.Exceptions, func(e Exception) bool {
		return slices.Contains(e.Rules, rule) && slices.ContainsFunc(e.Objects, picks) && !e.Expired(now)
	})
}

// Expired reports whether the exception's last day is over.
func (e Exception) Expired(now time.Time) bool {
	return e.Expires != "" && now.UTC().Format(time.DateOnly) > e.Expires
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok || pattern == ""
}
