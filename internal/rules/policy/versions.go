package policy

import (
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

var versionNotAllowed = check.Rule{
	ID:       "version-not-allowed",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "An image's Ray version is outside the policy's ray.versions.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		allowed := obj.Policy().Ray.Versions
		if !allowed.Set() {
			return
		}
		for _, g := range obj.Groups() {
			switch image := obj.Image(g.Image()); {
			case image.Ray.Known() && !allowed.Allows(image.Ray):
				report.At(g.RayPath("image"), "Ray %s is outside the policy's ray.versions, %s%s", image.Ray, check.Quote(allowed.String()), check.VersionsAsLocked(image)).
					Fix("use an image with an allowed Ray version").WarnIf(image.Guessed)
			case image.Tagged.Known() && !allowed.Allows(image.Tagged):
				// Whoever writes the manifest may also write the lock, so it admits nothing that the tag would not.
				report.At(g.RayPath("image"), "the tag's Ray %s is outside the policy's ray.versions, %s, whatever the lock says", image.Tagged, check.Quote(allowed.String())).
					Fix("use an image with an allowed Ray version, or list this one under ray.images in the policy")
			}
		}
	},
}

var versionUnknown = check.Rule{
	ID:       "version-unknown",
	Severity: finding.Warning,
	Policy:   true,
	Summary:  "ray.versions is set, and an image's Ray version cannot be told.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.Policy().Ray.Versions.Set() {
			return
		}
		for _, g := range obj.Groups() {
			if g.Image() != "" && !obj.Image(g.Image()).RayKnown() {
				report.At(g.RayPath("image"), "the Ray version of %s cannot be told, so the policy's ray.versions was not checked", check.Quote(g.Image())).
					Fix("use a versioned Ray tag, lock a fixed tag with `raygate images lock`, or list the image under ray.images in the policy")
			}
		}
	},
}
