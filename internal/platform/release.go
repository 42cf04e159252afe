package platform

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Product is KubeRay or Kueue.
type Product string

// The products.
const (
	KubeRay Product = "KubeRay"
	Kueue   Product = "Kueue"
)

// Release is a version of a product. The zero Release is none.
type Release struct{ Major, Minor, Patch int }

// latestPatch is the Patch of a release that was given by its minor version alone.
const latestPatch = math.MaxInt32

// KubeRayReleases holds the latest patch of each KubeRay release that raygate knows, the oldest first.
var KubeRayReleases = []Release{{1, 1, 1}, {1, 2, 2}, {1, 3, 2}, {1, 4, 2}, {1, 5, 1}, {1, 6, 2}, {1, 7, 0}, {1, 8, 0}}

// Known returns the oldest and the newest minor release that raygate knows.
func (p Product) Known() (oldest, newest Release) {
	if p == KubeRay {
		return KubeRayReleases[0].MinorOnly(), KubeRayReleases[len(KubeRayReleases)-1].MinorOnly()
	}
	return Release{0, 10, latestPatch}, Release{0, 19, latestPatch}
}

// ParseRelease reads a minor or a full version, with or without "v". A pre-release counts as its release.
func ParseRelease(text string) (Release, bool) {
	v, err := semver.NewVersion(text)
	if err != nil || !strings.Contains(text, ".") || max(v.Major(), v.Minor(), v.Patch()) > 999 {
		return Release{}, false
	}
	r := Release{int(v.Major()), int(v.Minor()), int(v.Patch())}
	if core, _, _ := strings.Cut(text, "-"); strings.Count(core, ".") == 1 {
		r = r.MinorOnly()
	}
	return r, true
}

// Parse is ParseRelease for what a user states. It refuses a release that is older than raygate knows.
func (p Product) Parse(text string) (Release, error) {
	r, ok := ParseRelease(text)
	if oldest, newest := p.Known(); !ok || r.MinorOnly().Compare(oldest) < 0 || r.Major > newest.Major+1 {
		return Release{}, fmt.Errorf("%q is not a release of %s that raygate supports: write a version from %s on, such as %s", text, p, oldest, newest)
	}
	return r, nil
}

// MinorOnly returns the release's minor version, which stands for its latest patch.
func (r Release) MinorOnly() Release { return Release{r.Major, r.Minor, latestPatch} }

// Compare orders releases.
func (r Release) Compare(other Release) int {
	return cmp.Or(cmp.Compare(r.Major, other.Major), cmp.Compare(r.Minor, other.Minor), cmp.Compare(r.Patch, other.Patch))
}

func (r Release) String() string {
	if r.Patch == latestPatch {
		return fmt.Sprintf("%d.%d", r.Major, r.Minor)
	}
	return fmt.Sprintf("%d.%d.%d", r.Major, r.Minor, r.Patch)
}
