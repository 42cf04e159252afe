package platform

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"
)

// KueueConfig is what rules need of Kueue's configuration. The zero value manages everything.
type KueueConfig struct {
	// Integrations holds names such as ray.io/rayjob. Nil stands for all.
	Integrations []string
	// Namespaces is managedJobsNamespaceSelector, or nil.
	Namespaces              labels.Selector
	ExcludeResourcePrefixes []string
	// IgnoreUndeclared says that resources which a queue does not cover are admitted.
	IgnoreUndeclared bool
	// Gates is nil if the configuration was not read.
	Gates map[string]bool
}

// KueueConfigMap names the ConfigMap of Kueue's manifests and chart, and KueueConfigKey the file in it.
const (
	KueueConfigMap = "kueue-manager-config"
	KueueConfigKey = "controller_manager_config.yaml"
)

// ParseKueueConfig reads the manager's configuration file.
func ParseKueueConfig(text string) (KueueConfig, error) {
	var file struct {
		APIVersion   string `json:"apiVersion"`
		Integrations struct {
			Frameworks []string `json:"frameworks"`
		} `json:"integrations"`
		Selector  *metav1.LabelSelector `json:"managedJobsNamespaceSelector"`
		Resources struct {
			ExcludeResourcePrefixes []string `json:"excludeResourcePrefixes"`
			QuotaCheckStrategy      string   `json:"quotaCheckStrategy"`
		} `json:"resources"`
		FeatureGates map[string]bool `json:"featureGates"`
	}
	file.FeatureGates, file.Integrations.Frameworks = map[string]bool{}, []string{"batch/job"}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return KueueConfig{}, err
	}
	// Other controllers have a file of the same name.
	if !strings.HasPrefix(file.APIVersion, "config.kueue.x-k8s.io/") {
		return KueueConfig{}, errors.New("it is not a configuration of Kueue's")
	}
	config := KueueConfig{
		Integrations: file.Integrations.Frameworks, Gates: file.FeatureGates,
		ExcludeResourcePrefixes: file.Resources.ExcludeResourcePrefixes, IgnoreUndeclared: file.Resources.QuotaCheckStrategy == "IgnoreUndeclared",
	}
	if file.Selector == nil {
		return config, nil
	}
	var err error
	config.Namespaces, err = metav1.LabelSelectorAsSelector(file.Selector)
	return config, err
}

// Integrates reports whether Kueue has a controller for a kind of KubeRay's.
func (p *Platform) Integrates(kind string) bool {
	if kind == "RayService" && !p.Has(RayServiceIntegration) {
		return false
	}
	return p.KueueConfig.Integrations == nil || slices.Contains(p.KueueConfig.Integrations, "ray.io/"+strings.ToLower(kind))
}

// ResumesServices reports whether the cluster of a queued RayService starts once Kueue admits the service.
func (p *Platform) ResumesServices() bool {
	return p.Has(ServiceSuspendPassedOn) && !p.Has(ServiceClusterKeepsSuspend)
}

// Counts reports whether Kueue needs quota for a resource.
func (c KueueConfig) Counts(name corev1.ResourceName) bool {
	return !slices.ContainsFunc(c.ExcludeResourcePrefixes, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) })
}

// ElasticGate is Kueue's feature gate for elastic jobs.
const ElasticGate = "ElasticJobsViaWorkloadSlices"

// ElasticGateOn reports whether Kueue's gate for elastic jobs is on, and whether that is certain. It can be set
// by a flag or in the configuration, so its default is certain only if both were read.
func (p *Platform) ElasticGateOn() (on, certain bool) {
	for _, gates := range []map[string]bool{p.KueueConfig.Gates, p.Kueue.Gates} {
		if on, set := gates[ElasticGate]; set {
			return on, true
		}
	}
	return p.Has(ElasticByDefault) || p.Kueue.OrNewer, p.KueueConfig.Gates != nil && p.Kueue.Gates != nil
}

// MaxPodSets returns how many pod sets a Workload takes.
func (p *Platform) MaxPodSets() int {
	switch {
	case p.Has(EighteenPodSets):
		return 18
	case p.Has(TenPodSets):
		return 10
	}
	return 8
}
