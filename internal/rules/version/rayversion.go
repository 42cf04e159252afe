package version

import (
	"slices"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

const mismatchID = "version-rayversion-mismatch"

// KubeRay never looks at the image: it picks probes and allows features by rayVersion alone.
var versionRayversionMismatch = check.Rule{
	ID:       mismatchID,
	Severity: finding.Error,
	Summary:  "rayVersion is newer than the Ray in the images, and KubeRay therefore uses what that Ray lacks.",
	Applies:  rayVersionDiffers,
	Check: func(obj *facts.Object, report *check.Reporter) {
		g, image := obj.ReferenceImage()
		if effect, depends := effectOfRayVersion(obj); effect != "" {
			reportRayVersion(obj, report, "so "+effect).WarnIf(image.Guessed || altered(g, image)).With(depends)
		} else if coversStale(obj) {
			reportRayVersion(obj, report, noEffect).WarnIf(true)
		}
	},
}

var versionRayversionStale = check.Rule{
	ID:       "version-rayversion-stale",
	Severity: finding.Warning,
	Summary:  "rayVersion differs from the Ray in the images, without doing harm. A policy that sets a severity for " + mismatchID + ", and none for this rule, gets these findings under that id.",
	Applies:  rayVersionDiffers,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if effect, _ := effectOfRayVersion(obj); effect == "" && !coversStale(obj) {
			reportRayVersion(obj, report, noEffect)
		}
	},
}

const noEffect = "so KubeRay may pick features for the wrong release"

// coversStale reports whether the policy speaks of any difference under the one id.
func coversStale(obj *facts.Object) bool {
	return facts.Has(obj.Policy().Rules, mismatchID) && !facts.Has(obj.Policy().Rules, "version-rayversion-stale")
}

func rayVersionDiffers(obj *facts.Object) bool {
	if !obj.OwnsCluster() {
		return false
	}
	_, image := obj.ReferenceImage()
	return obj.DeclaredRay().Differs(image.Ray)
}

// effectOfRayVersion says what KubeRay does by rayVersion that the images cannot bear, or is empty.
func effectOfRayVersion(obj *facts.Object) (effect string, depends *platform.Capability) {
	_, image := obj.ReferenceImage()
	declared := obj.DeclaredRay()
	overstates := func(since rayversion.Version) bool { return declared.AtLeast(since) && image.Ray.Before(since) }
	if overstates(platform.RayUnifiedHealthCheck) && obj.Platform().Has(platform.HTTPProbes) && slices.ContainsFunc(obj.Groups(), func(g workload.Group) bool {
		return g.Ray() != nil && (g.Ray().LivenessProbe == nil || g.Ray().ReadinessProbe == nil)
	}) {
		return "KubeRay probes an endpoint that this Ray does not serve", platform.HTTPProbes
	}
	eachVersionedFeature(obj, func(_ finding.Path, feature string, since rayversion.Version) {
		if overstates(since) {
			effect = "KubeRay allows " + feature + ", which that Ray lacks"
		}
	})
	return effect, nil
}

func reportRayVersion(obj *facts.Object, report *check.Reporter, consequence string) *check.Finding {
	g, image := obj.ReferenceImage()
	f := report.At(obj.Cluster.Path.Child("rayVersion"), "rayVersion is %s but %s runs Ray %s, %s%s",
		check.Quote(obj.Cluster.RayVersion), check.GroupName(g), image.Ray, consequence, check.VersionsAsLocked(image)).
		Fix("set rayVersion to %q, or change the images", image.Ray)
	if agreed := agreedVersion(obj); agreed.Known() {
		f.Repair(agreed.String())
	}
	return f
}
