// Package platform describes the KubeRay and the Kueue that an object will meet: their releases, what each release
// does, and how they are configured.
package platform

import "fmt"

// Target is the release of one product that objects are judged for.
type Target struct {
	Product Product
	Release Release
	// Source says why, as in "the policy".
	Source string
	// Stated says that the user named the release, which then goes before all that is found.
	Stated bool
	// Assumed says that nothing told the release, so that it is the newest known.
	Assumed bool
	// OrNewer says that the release was read from a CRD, which Helm does not upgrade with its controller.
	OrNewer bool
	// Gates holds the controller's --feature-gates. It is nil if they could not be read.
	Gates map[string]bool
}

// Newest returns the target that holds where nothing tells the release.
func Newest(product Product) Target {
	_, newest := product.Known()
	return Target{Product: product, Release: newest, Source: "the newest known", Assumed: true}
}

// Unknown reports whether the release is newer than raygate knows.
func (t Target) Unknown() bool {
	_, newest := t.Product.Known()
	return t.Release.Compare(newest) > 0
}

// Name is the product and its release.
func (t Target) Name() string { return string(t.Product) + " " + t.Release.String() }

// Caveat ends the message of a finding that may not hold on a release that raygate does not know.
func (t Target) Caveat() string {
	return fmt.Sprintf(" (unless that has changed: %s is newer than raygate knows)", t.Name())
}

func (t Target) String() string {
	if t.Unknown() {
		return fmt.Sprintf("%s (%s; newer than raygate knows)", t.Name(), t.Source)
	}
	return fmt.Sprintf("%s (%s)", t.Name(), t.Source)
}

// Platform is both targets, and what Kueue manages.
type Platform struct {
	KubeRay, Kueue Target
	KueueConfig    KueueConfig
}

// Target returns a product's target.
func (p *Platform) Target(product Product) *Target {
	if product == KubeRay {
		return &p.KubeRay
	}
	return &p.Kueue
}

// Has reports whether the target release has a capability.
func (p *Platform) Has(c *Capability) bool { return c.In(p.Target(c.Product).Release) }

// gatesOnByDefault holds the first release in which a gate of KubeRay's is on. The others that rules ask for are off.
var gatesOnByDefault = map[string]Release{"RayJobDeletionPolicy": {1, 6, 0}, "RayServiceIncrementalUpgrade": {1, 7, 0}}

// KubeRayGate reports whether a feature gate is on, and whether that is certain, which it is if the operator's flags
// were read. Where not even the operator's release is known, every gate counts as on.
func (p *Platform) KubeRayGate(gate string) (on, certain bool) {
	t := p.KubeRay
	if on, set := t.Gates[gate]; set {
		return on, true
	}
	from, graduated := gatesOnByDefault[gate]
	return t.Assumed || t.OrNewer || t.Unknown() || graduated && t.Release.Compare(from) >= 0, t.Gates != nil
}
