package state

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// rayJobCRD tells KubeRay's minor release where its Deployment cannot.
var rayJobCRD = newKind(Descriptor{
	Kind: WorkloadCRD.Kind, Group: WorkloadCRD.Group, Resource: WorkloadCRD.Resource, Versions: WorkloadCRD.Versions,
	Name: platform.RayJobCRD, LiveOnly: true, Optional: true,
}, func(meta *metadata, spec *platform.CRD) (*platform.Target, error) {
	if pin, ok := spec.Pin(meta.Name); ok {
		return &pin, nil
	}
	return nil, nil
})

type deployment struct {
	pin     platform.Target
	account string
}

// deployments holds those that run KubeRay's or Kueue's image, indexed by ServiceAccount. Any tenant can create one,
// so one counts only if it runs as the controller.
var deployments = newKind(Descriptor{
	Kind: "Deployment", Group: "apps", Resource: "deployments", Versions: []string{"v1"}, Namespaced: true, LiveOnly: true, Optional: true,
}, func(meta *metadata, spec *platform.Deployment) (*deployment, error) {
	pin, ok := spec.Pin(meta.Name, meta.Labels)
	if !ok {
		return nil, nil
	}
	pin.Source = "Deployment " + meta.Namespace + "/" + meta.Name
	return &deployment{pin, spec.Template.Spec.ServiceAccountName}, nil
}).indexedBy(func(d *deployment) string { return d.account })

type configMapBody struct {
	Data map[string]string `json:"data"`
}

// kueueConfig parses a configuration file. It is called only for one in Kueue's own namespace.
type kueueConfig func() (platform.KueueConfig, error)

var kueueConfigMaps = newKindOf(Descriptor{
	Kind: "ConfigMap", Resource: "configmaps", Versions: []string{"v1"}, Namespaced: true, Name: platform.KueueConfigMap, LiveOnly: true, Optional: true,
}, func(_ *metadata, body *configMapBody, _ []byte) (*kueueConfig, error) {
	const maxLength = 32 << 10
	text := body.Data[platform.KueueConfigKey]
	if text == "" || len(text) > maxLength {
		return nil, nil
	}
	return new(kueueConfig(sync.OnceValues(func() (platform.KueueConfig, error) { return platform.ParseKueueConfig(text) }))), nil
})

// SetReleases records the releases that the command line states. They go before the policy's.
func (s *Store) SetReleases(stated []platform.Target) {
	for _, t := range stated {
		s.update(func(next *Snapshot) { *next.flags.Target(t.Product) = t })
	}
}

// AddPin records a release that the input pins, unless a better pin is known.
func (s *Store) AddPin(t platform.Target) {
	s.update(func(next *Snapshot) {
		if known := next.pins.Target(t.Product); t.Better(*known) {
			*known = t
		}
	})
}

// SetKueueConfig records the configuration that the input holds.
func (s *Store) SetKueueConfig(config platform.KueueConfig) {
	s.update(func(next *Snapshot) { next.pins.KueueConfig = config })
}

// Platform returns what objects are judged for. A release comes from the first of a flag, the policy, the
// controller's Deployment or another pin, and a CRD. Else it is the newest known.
func (s *Snapshot) Platform(p *policy.Policy) *platform.Platform {
	found := s.Discovered(p)
	for _, stated := range []struct {
		product platform.Product
		version string
	}{{platform.KubeRay, p.KubeRay.Version}, {platform.Kueue, p.Kueue.Version}} {
		t := found.Target(stated.product)
		gates := t.Gates
		if flags := s.flags; flags.Target(stated.product).Product != "" {
			*t = *flags.Target(stated.product)
		} else if stated.version != "" {
			release, _ := platform.ParseRelease(stated.version)
			*t = platform.Target{Product: stated.product, Release: release, Source: "the policy", Stated: true}
		} else if t.Product == "" {
			*t = platform.Newest(stated.product)
		}
		t.Gates = gates
	}
	config, stated := &found.KueueConfig, p.Kueue
	if stated.Integrations != nil {
		config.Integrations = stated.Integrations
	}
	if stated.ExcludeResourcePrefixes != nil {
		config.ExcludeResourcePrefixes = stated.ExcludeResourcePrefixes
	}
	if stated.ManagedJobsNamespaceSelector != nil {
		config.Namespaces, _ = metav1.LabelSelectorAsSelector(stated.ManagedJobsNamespaceSelector) // The policy has been checked.
	}
	if on, set := stated.FeatureGates[platform.ElasticGate]; set {
		config.Gates = map[string]bool{platform.ElasticGate: on}
	}
	return found
}

// Targets returns the releases that objects are judged for. Kueue's is left out where the cluster has none.
func (s *Snapshot) Targets(p *policy.Policy) []platform.Target {
	on := s.Platform(p)
	if !s.Kueue().Installed {
		return []platform.Target{on.KubeRay}
	}
	return []platform.Target{on.KubeRay, on.Kueue}
}

// Discovered returns what the cluster or the input tells of the platform. A target is zero where nothing does.
func (s *Snapshot) Discovered(p *policy.Policy) *platform.Platform {
	found := new(s.pins)
	offer := func(t *platform.Target) {
		if t != nil && t.Better(*found.Target(t.Product)) {
			*found.Target(t.Product) = *t
		}
	}
	pin, _ := rayJobCRD.Get(s, "", rayJobCRD.Name)
	offer(pin)
	offer(s.Kueue().pin)
	if !s.Known(deployments.Descriptor) && !s.Known(kueueConfigMaps.Descriptor) {
		return found
	}
	for controller, product := range map[Controller]platform.Product{KubeRayOperator: platform.KubeRay, KueueController: platform.Kueue} {
		for _, account := range s.Accounts(controller, p) {
			namespace, name, _ := strings.Cut(strings.TrimPrefix(account, ServiceAccountPrefix), ":")
			for _, d := range deployments.Indexed(s, namespace, name) {
				if d.pin.Product == product {
					offer(&d.pin)
				}
			}
			if parse, _ := kueueConfigMaps.Get(s, namespace, kueueConfigMaps.Name); parse != nil && product == platform.Kueue {
				if config, err := (*parse)(); err == nil {
					found.KueueConfig = config
				}
			}
		}
	}
	return found
}

// Unmanaged says why an installed Kueue would not queue an object even with a queue label, or is empty if it would.
func (s *Snapshot) Unmanaged(w *workload.Workload, on *platform.Platform) string {
	kind := w.Kind
	if w.Cron != nil {
		kind = workload.RayJob
	}
	switch {
	case kind == workload.RayService && !on.Has(platform.RayServiceIntegration):
		return on.Kueue.Name() + " cannot queue RayServices"
	case !on.Integrates(kind):
		return kind + " is not among Kueue's integrations"
	case !s.selected(w.Meta.Namespace, on.KueueConfig.Namespaces) && (w.Passed.Labels[kueue.QueueLabel] == "" || on.Has(platform.SelectorAlwaysRespected)):
		return "the namespace is outside Kueue's managedJobsNamespaceSelector"
	}
	return ""
}

// selected is false only for a namespace that is known to be outside a selector.
func (s *Snapshot) selected(namespace string, selector labels.Selector) bool {
	if selector == nil {
		return true
	}
	if known, _ := Namespaces.Get(s, "", namespace); known != nil {
		return selector.Matches(known.Labels)
	}
	requirements, _ := selector.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return r.Key() == corev1.LabelMetadataName && !r.Matches(labels.Set{corev1.LabelMetadataName: namespace})
	})
}
