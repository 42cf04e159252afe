package policy

import (
	"fmt"
	"path"
	"slices"
	"time"

	json "github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"raygate.io/raygate/pkg/finding"
)

// Override changes settings for some namespaces. With both names and a selector, a namespace must match both.
type Override struct {
	Namespaces        []string              `json:"namespaces"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	// Expires is the last day, in UTC, on which it holds.
	Expires string `json:"expires"`
	Scoped
	Ray    Ray    `json:"ray"`
	Images Images `json:"images"`
	// Custom adds rules. One with the id of an earlier rule takes that rule's place.
	Custom []Custom `json:"custom"`

	index    int
	selector labels.Selector
}

// String names the override as the policy file has it.
func (o *Override) String() string { return fmt.Sprintf("overrides[%d]", o.index) }

// Expired reports whether the override's last day is over.
func (o *Override) Expired(now time.Time) bool { return expired(o.Expires, now) }

func expired(lastDay string, now time.Time) bool {
	return lastDay != "" && now.UTC().Format(time.DateOnly) > lastDay
}

// holds reports whether the override applies, and whether that can be told.
func (o *Override) holds(namespace string, set labels.Set, now time.Time) (holds, certain bool) {
	named := len(o.Namespaces) == 0 || slices.ContainsFunc(o.Namespaces, func(pattern string) bool { return matches(pattern, namespace) })
	if !named || o.Expired(now) {
		return false, true
	}
	if o.selector == nil || set != nil {
		return o.selector == nil || o.selector.Matches(set), true
	}
	requirements, _ := o.selector.Requirements()
	certain = true
	for _, r := range requirements {
		if r.Key() != corev1.LabelMetadataName {
			certain = false
		} else if !r.Matches(labels.Set{corev1.LabelMetadataName: namespace}) {
			return false, true
		}
	}
	return certain, certain
}

// For is In for the present, and for a namespace whose labels are not known.
func (p *Policy) For(namespace string) *Policy { return p.In(namespace, nil, time.Now()) }

// In returns the policy with a namespace's overrides applied, in their order. Maps are merged key by key; lists and
// single values are replaced. Nil labels are not known, and an override that depends on them is then left out.
func (p *Policy) In(namespace string, labels map[string]string, now time.Time) *Policy {
	matched := make([]byte, len(p.Overrides))
	for i := range p.Overrides {
		if holds, _ := p.Overrides[i].holds(namespace, labels, now); holds {
			matched[i] = 1
		}
	}
	if !slices.Contains(matched, 1) {
		return p
	}
	if cached, ok := p.scopes.Load(string(matched)); ok {
		return cached.(*Policy)
	}
	scoped, merged := *p, Override{Scoped: defaultScoped()}
	scoped.Overrides, scoped.Custom = nil, slices.Clone(p.Custom)
	_ = json.Unmarshal(p.layers[0], &merged) // Parse has read the same text.
	for i := range p.Overrides {
		if matched[i] == 1 {
			_ = json.Unmarshal(p.layers[i+1], &merged)
			scoped.applied = append(scoped.applied, &p.Overrides[i])
			scoped.Custom = withCustom(scoped.Custom, p.Overrides[i].Custom)
		}
	}
	scoped.Scoped, scoped.Ray, scoped.Images = merged.Scoped, merged.Ray, merged.Images
	scoped.Ray.compile()
	p.scopes.Store(string(matched), &scoped)
	return &scoped
}

func withCustom(rules, more []Custom) []Custom {
	for _, rule := range more {
		if i := slices.IndexFunc(rules, func(c Custom) bool { return c.ID == rule.ID }); i >= 0 {
			rules[i] = rule
		} else {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Applied returns the overrides that In has applied, in their order.
func (p *Policy) Applied() []*Override { return p.applied }

// Layers returns the JSON of the file, then that of each override that In has applied.
func (p *Policy) Layers() (layers [][]byte) {
	if len(p.layers) > 0 {
		layers = append(layers, slices.Clone(p.layers[0]))
	}
	for _, o := range p.applied {
		layers = append(layers, slices.Clone(p.layers[o.index+1]))
	}
	return layers
}

// ByLabels returns the overrides that may or may not apply to a namespace, depending on its labels.
func (p *Policy) ByLabels(namespace string, now time.Time) []*Override {
	var open []*Override
	for i := range p.Overrides {
		if _, certain := p.Overrides[i].holds(namespace, nil, now); !certain {
			open = append(open, &p.Overrides[i])
		}
	}
	return open
}

// Assuming returns the policy as it would be if the namespaceSelector of one of its overrides matched.
func (p *Policy) Assuming(o *Override) *Policy {
	assumed := *p
	assumed.Overrides = slices.Clone(p.Overrides)
	assumed.Overrides[o.index].selector = nil
	return &assumed
}

// AllCustom returns the custom rules of the policy and of its overrides, with the first one of each id.
func (p *Policy) AllCustom() []Custom {
	all := slices.Clone(p.Custom)
	for _, o := range p.Overrides {
		for _, rule := range o.Custom {
			if !slices.ContainsFunc(all, func(c Custom) bool { return c.ID == rule.ID }) {
				all = append(all, rule)
			}
		}
	}
	return all
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok || pattern == ""
}

func (r *reader) checkOverride(at finding.Path, o *Override) {
	if len(o.Namespaces) == 0 && o.NamespaceSelector == nil {
		r.fail(at.Child("namespaces"), "name at least one namespace or pattern, or give a namespaceSelector")
	}
	for i, pattern := range o.Namespaces {
		r.checkPattern(at.Child("namespaces").Index(i), pattern)
		r.require(at.Child("namespaces").Index(i), pattern)
	}
	if o.NamespaceSelector != nil {
		var err error
		// A misspelt key would leave a selector that matches every namespace.
		if o.selector, err = metav1.LabelSelectorAsSelector(o.NamespaceSelector); err != nil {
			r.fail(at.Child("namespaceSelector"), "%v", err)
		} else if o.selector.Empty() {
			r.fail(at.Child("namespaceSelector"), `needs matchLabels or matchExpressions; for all namespaces, write namespaces: ["*"]`)
		}
	}
	r.checkDate(at.Child("expires"), o.Expires)
	r.checkScoped(at, &o.Scoped)
	r.checkImages(at, o.Ray, o.Images)
}
