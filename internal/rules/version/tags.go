package version

import (
	"regexp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// variant matches the parts of a tag that tell builds of one release apart.
var variant = regexp.MustCompile(`^(cpu|gpu|tpu|(cu|cuda|cudnn|rocm)[\d.]*|aarch64|arm64|amd64|x86|slim|base|head|workers?|latest)$`)

// release returns a tag without its variants.
func release(tag string) string {
	parts := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(tag), "x86_64", "amd64"), func(r rune) bool { return r == '-' || r == '_' })
	return strings.Join(slices.DeleteFunc(parts, variant.MatchString), "-")
}

func oneRelease(a, b facts.Image) bool {
	return a.Name == b.Name && (a.Tag == b.Tag || release(a.Tag) == release(b.Tag))
}

var versionTagsDiffer = check.Rule{
	ID:       "version-tags-differ",
	Severity: finding.Warning,
	Summary:  "The head and a group use one repository at different tags, and nothing shows that their Ray agrees.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Image(obj.Cluster.Head().Image())
		for _, g := range obj.Cluster.Workers() {
			switch image := obj.Image(g.Image()); {
			case image.Ray.Known() && head.Ray.Known() || image.Floating() != head.Floating():
			case image.Name != head.Name || image.Tag == "" || head.Tag == "" || oneRelease(image, head):
			case image.Pinned && release(image.Tag) == "" || head.Pinned && release(head.Tag) == "":
			case image.Locked != nil && head.Locked != nil && image.Locked.Digest != "" && image.Locked.Digest == head.Locked.Digest:
			default:
				report.At(g.RayPath("image"), "%s has the tag %s but the head has %s, and workers never join if their Ray differs", check.GroupName(g), check.Quote(image.Tag), check.Quote(head.Tag)).
					Fix("use one tag, or run `raygate images lock` to compare what is inside")
			}
		}
	},
}

var versionFloatingBesideFixed = check.Rule{
	ID:       "version-floating-beside-fixed",
	Severity: finding.Warning,
	Summary:  "One group's tag is `latest`, `nightly` or absent while another's is fixed, so their Ray drifts apart.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		groups := obj.Groups()
		i := slices.IndexFunc(groups, func(g workload.Group) bool {
			return obj.Image(g.Image()).Name != "" && !obj.Image(g.Image()).Floating()
		})
		if i < 0 || obj.Policy().Images.ForbidFloatingTags {
			return
		}
		fixed := obj.Image(groups[i].Image())
		for _, g := range groups {
			// A name that spells out its Ray keeps it when the tag moves.
			if image := obj.Image(g.Image()); image.Name != "" && image.Floating() && (!image.Ray.Known() || image.RayFromLock) && (fixed.Pinned || !oneRelease(image, fixed)) {
				report.At(g.RayPath("image"), "%s can move to another Ray while %s stays at %s, and workers then never join", check.Quote(g.Image()), check.GroupName(groups[i]), check.Quote(groups[i].Image())).
					Fix("use a fixed tag with the same Ray in every group")
			}
		}
	},
}

// pythonAsLocked is check.VersionsAsLocked for Python, which ray.images does not replace.
func pythonAsLocked(a, b facts.Image) string {
	a.RayFromLock, b.RayFromLock = a.FullPython != "", b.FullPython != ""
	return check.VersionsAsLocked(a, b)
}

// `ray start` compares Python down to the patch, unless a variable says otherwise. Only the lock tells the patch.
func checkPythonPatches(obj *facts.Object, report *check.Reporter) {
	head := obj.Image(obj.Cluster.Head().Image())
	for _, g := range obj.Cluster.Workers() {
		image := obj.Image(g.Image())
		if image.FullPython == head.FullPython || image.Python != head.Python || !rayversion.Parse(image.FullPython).Differs(rayversion.Parse(head.FullPython)) {
			continue
		}
		if level, _ := g.Env("RAY_DEFAULT_PYTHON_VERSION_MATCH_LEVEL"); level == nil {
			report.At(g.RayPath("image"), "%s runs Python %s but the head runs %s, so `ray start` may refuse to join them%s", check.GroupName(g), image.FullPython, head.FullPython, pythonAsLocked(image, head)).
				Fix("build every group's image on the same Python").WarnIf(true)
		}
	}
}
