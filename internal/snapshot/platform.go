package snapshot

import (
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/policy"
)

// Platform is what the cluster told of KubeRay and Kueue.
type Platform struct {
	KubeRay Release `json:"kuberay,omitzero"`
	Kueue   Kueue   `json:"kueue"`
}

// Release is one product's. Its version is empty if nothing told it.
type Release struct {
	Version string `json:"version,omitzero"`
	// FromCRD says that the controller may be newer.
	FromCRD bool `json:"fromCRD,omitzero"`
	// FlagGates holds the controller's --feature-gates, and is left out if those could not be read.
	FlagGates map[string]bool `json:"flagGates,omitzero"`
}

// Kueue adds its configuration.
type Kueue struct {
	Release                 `json:",embed"`
	Installed               *bool           `json:"installed"`
	MaxPodSets              int             `json:"maxPodSets,omitzero"`
	Integrations            []string        `json:"integrations,omitzero"`
	Namespaces              string          `json:"managedJobsNamespaceSelector,omitzero"`
	ExcludeResourcePrefixes []string        `json:"excludeResourcePrefixes,omitzero"`
	IgnoreUndeclared        bool            `json:"ignoreUndeclared,omitzero"`
	FeatureGates            map[string]bool `json:"featureGates,omitzero"`
}

func releaseOf(t platform.Target) Release {
	if t.Product == "" {
		return Release{}
	}
	return Release{t.Release.String(), t.OrNewer, t.Gates}
}

func platformOf(cluster *state.Snapshot, p *policy.Policy) Platform {
	found, k := cluster.Discovered(p), cluster.Kueue()
	c := found.KueueConfig
	kueue := Kueue{releaseOf(found.Kueue), &k.Installed, k.MaxPodSets, c.Integrations, "", c.ExcludeResourcePrefixes, c.IgnoreUndeclared, c.Gates}
	if c.Namespaces != nil {
		kueue.Namespaces = c.Namespaces.String()
	}
	return Platform{releaseOf(found.KubeRay), kueue}
}

func (p Platform) restore(source string, store *state.Store) error {
	for product, r := range map[platform.Product]Release{platform.KubeRay: p.KubeRay, platform.Kueue: p.Kueue.Release} {
		if r.Version == "" {
			continue
		}
		release, err := product.Parse(r.Version)
		if err != nil {
			return err
		}
		store.AddPin(platform.Target{Product: product, Release: release, Source: source, OrNewer: r.FromCRD, Gates: r.FlagGates})
	}
	k := p.Kueue
	selector, err := labels.Parse(k.Namespaces)
	store.SetKueue(state.Kueue{Installed: *k.Installed, MaxPodSets: k.MaxPodSets})
	store.SetKueueConfig(platform.KueueConfig{
		Integrations: k.Integrations, Namespaces: selector, ExcludeResourcePrefixes: k.ExcludeResourcePrefixes, IgnoreUndeclared: k.IgnoreUndeclared, Gates: k.FeatureGates,
	})
	return err
}
