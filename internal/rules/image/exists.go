package image

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

var (
	rayRepositories = []string{"docker.io/rayproject/ray", "docker.io/rayproject/ray-ml", "docker.io/rayproject/ray-llm"}
	// rayTag takes in the usual slips. ray-llm once had versions of its own, all below 1.
	rayTag = regexp.MustCompile(`^(?:[vV]?([12]\.\d+)(\.\d+(?:\.\w+)?)?|(latest|nightly))((?:-[\w.]+)*)$`)
	// raySuffixes is in the order in which Ray's build writes them.
	raySuffixes = []*regexp.Regexp{regexp.MustCompile(`^py3\d+$`), regexp.MustCompile(`^(cpu|gpu|cu\d+)$`), regexp.MustCompile(`^aarch64$`)}
)

// respelt returns a tag as Ray's build would write it. Suffixes stay as they are if one of them is unknown.
func respelt(tag string) string {
	parts := rayTag.FindStringSubmatch(tag)
	if parts == nil {
		return tag
	}
	version := cmp.Or(parts[3], parts[1]+cmp.Or(parts[2], ".0"))
	suffixes := strings.Split(strings.Replace(parts[4], "-py3.", "-py3", 1), "-")[1:]
	rank := func(suffix string) int {
		return slices.IndexFunc(raySuffixes, func(kind *regexp.Regexp) bool { return kind.MatchString(suffix) })
	}
	if !slices.ContainsFunc(suffixes, func(suffix string) bool { return rank(suffix) < 0 }) {
		slices.SortStableFunc(suffixes, func(a, b string) int { return rank(a) - rank(b) })
	}
	return strings.Join(append([]string{version}, suffixes...), "-")
}

// Ray's build writes VERSION[-pyXY][-cpu|-gpu|-cuXYZ][-aarch64]. A mirror may have tags of its own.
var imageTagMisspelt = check.Rule{
	ID:       "image-tag-misspelt",
	Severity: finding.Warning,
	Summary:  "Ray never publishes such a tag: it has a `v`, no patch, or its suffixes out of order.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		obj.PodImages(func(ref string) bool {
			image := obj.Image(ref)
			plain := image.Ray.Known() && !strings.Contains(strings.TrimSuffix(strings.TrimSuffix(image.Tag, "-gpu"), "-cpu"), "-")
			return !plain && !image.Pinned && image.Locked == nil && slices.Contains(rayRepositories, image.Name) && respelt(image.Tag) != image.Tag
		}, func(ref string, field finding.Path) {
			tag := obj.Image(ref).Tag
			report.At(field, "Ray publishes no tag of the form %s, so the pull fails", check.Quote(tag)).Fix("write it as %s", check.Quote(respelt(tag)))
		})
	},
}

// The tag may have been pushed since, so this never denies.
var imageNotFound = check.Rule{
	ID:       "image-not-found",
	Severity: finding.Warning,
	Summary:  "The registry did not have the image when the lock was written.",
	Applies:  hasLock,
	Check: func(obj *facts.Object, report *check.Reporter) {
		obj.PodImages(func(ref string) bool { return obj.Image(ref).Locked != nil && obj.Image(ref).Locked.Missing }, func(ref string, field finding.Path) {
			report.At(field, "%s was not in its registry when the lock was written, so the pull fails", check.Quote(ref)).
				Fix("correct the tag, or push the image and run `raygate images lock` again")
		})
	},
}
