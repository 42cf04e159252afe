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
		for _, g := range obj.Groups() {
			if image := obj.Image(g.Image()); image.Ray.Known() && !allowed.Allows(image.Ray) {
				report.At(g.RayPath("image"), "Ray %s is outside the policy's ray.versions, %s", image.Ray, check.Quote(allowed.String())).
					Fix("use an image with an allowed Ray version").WarnIf(image.Guessed)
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
			if g.Image() != "" && !obj.Image(g.Image()).Ray.Known() {
				report.At(g.RayPath("image"), "the Ray version of %s cannot be told, so the policy's ray.versions was not checked", check.Quote(g.Image())).
					Fix("use a versioned Ray tag, or list the image under ray.images in the policy")
			}
		}
	},
}
