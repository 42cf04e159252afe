package policy

import (
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

// reportFunc reports at the place that names an image.
type reportFunc func(format string, args ...any) *check.Finding

// eachImage visits the wanted ones among the images that the kubelet pulls, and that Ray pulls for runtime envs.
func eachImage(obj *facts.Object, report *check.Reporter, wanted func(ref string) bool, visit func(ref string, at reportFunc)) {
	obj.PodImages(wanted, func(ref string, field finding.Path) {
		visit(ref, func(format string, args ...any) *check.Finding { return report.At(field, format, args...) })
	})
	for _, image := range obj.RuntimeEnvImages() {
		if wanted(image.Ref) {
			visit(image.Ref, func(format string, args ...any) *check.Finding { return report.AtValue(image.At, format, args...) })
		}
	}
}

var imageRegistryNotAllowed = check.Rule{
	ID:       "image-registry-not-allowed",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "An image is outside the policy's images.allowedRegistries.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		images := obj.Policy().Images
		if len(images.AllowedRegistries) == 0 {
			return
		}
		eachImage(obj, report, func(ref string) bool { return !images.Allows(obj.Image(ref).Name) }, func(ref string, at reportFunc) {
			at("%s is not from a registry that the policy allows", check.Quote(ref)).
				Fix("use an image under %s", check.OneLine(strings.Join(images.AllowedRegistries, ", ")))
		})
	},
}

var imageFloatingTag = check.Rule{
	ID:       "image-floating-tag",
	Severity: finding.Error,
	Policy:   true,
	Summary:  "The policy sets images.forbidFloatingTags, and an image has no tag, `latest` or `nightly`.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.Policy().Images.ForbidFloatingTags {
			return
		}
		eachImage(obj, report, func(ref string) bool { return obj.Image(ref).Name != "" && obj.Image(ref).Floating() }, func(ref string, at reportFunc) {
			at("%s can change from one pull to the next, which the policy forbids", check.Quote(ref)).Fix("pin a version tag or a digest")
		})
	},
}
