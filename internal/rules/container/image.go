package container

import (
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

var imageInvalid = check.Rule{
	ID:       "image-invalid",
	Severity: finding.Error,
	Summary:  "An image reference does not parse.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		obj.PodImages(func(ref string) bool { return obj.Image(ref).Name == "" }, func(ref string, field finding.Path) {
			report.At(field, "%s is not an image reference, so the container never starts", check.Quote(ref)).
				Fix("write it as registry/name:tag, with the name in lower case and no placeholder left")
		})
	},
}

// From 2.31 the ray-ml images were published only with a commit or `.deprecated` after the version, and after 2.49 not at all.
var imageUnpublished = check.Rule{
	ID:       "image-unpublished",
	Severity: finding.Warning,
	Summary:  "rayproject/ray-ml has no plain version tags after 2.30.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			image := obj.Image(g.Image())
			version, _, _ := strings.Cut(image.Tag, "-")
			if image.Name == "docker.io/rayproject/ray-ml" && !image.Pinned && image.Ray.AtLeast(platform.RayMLImagesRetired) && version == image.Ray.String() {
				report.At(g.RayPath("image"), "%s was never published, since ray-ml was retired after 2.30, so the pull fails", check.Quote(g.Image())).
					Fix("build on rayproject/ray, or use a tag such as 2.46.0.deprecated")
			}
		}
	},
}
