package runtimeenv

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

var (
	// rayRequirement splits a requirement for Ray into its version specifiers and its environment marker.
	rayRequirement = regexp.MustCompile(`(?i)^\s*ray\s*(?:\[[^\]]*\])?\s*\(?([<>=!~][^;#)]*)\)?\s*(;)?`)
	specifier      = regexp.MustCompile(`^\s*(===?|!=|~=|<=?|>=?)\s*v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}))?(\.\*)?\s*$`)
)

// excludes reports whether one of PEP 440's specifiers rules a release out. It passes over those for pre-releases and the like.
func excludes(specifiers string, ray rayversion.Version) bool {
	for text := range strings.SplitSeq(specifiers, ",") {
		match := specifier.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		var bound []int
		for _, digits := range match[2:5] {
			if number, err := strconv.Atoi(digits); err == nil {
				bound = append(bound, number)
			}
		}
		release := []int{ray.Major, ray.Minor, ray.Patch}
		if match[5] != "" {
			release = release[:len(bound)]
		}
		order := slices.Compare(release, slices.Concat(bound, []int{0, 0})[:len(release)])
		allowed := map[string]bool{
			"==": order == 0, "===": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
			"~=": order >= 0 && slices.Equal(release[:len(bound)-1], bound[:len(bound)-1]),
		}
		// Without the cluster's patch release, a bound within its series decides nothing.
		undecided := ray.Patch < 0 && len(release) == 3 && len(bound) > 1 && slices.Equal(release[:2], bound[:2])
		if !allowed[match[1]] && !undecided {
			return true
		}
	}
	return false
}

// After pip or uv has run, Ray checks that its own version has not changed (check_ray in dependency_utils.py). To a
// conda environment it adds a pin of its own, with which another conflicts.
var runtimeenvRayVersion = check.Rule{
	ID:       "runtimeenv-ray-version",
	Severity: finding.Error,
	Summary:  "The runtime env's requirements rule out the cluster's Ray. It is a warning where the images do not tell that Ray for certain.",
	Check: eachEnv(func(obj *facts.Object, report *check.Reporter, env embedded.Value) {
		if !obj.Ray().Known() {
			return
		}
		for _, key := range []string{"pip", "uv", "conda"} {
			env.Get(key).Strings(func(text string) bool { return len(text) > 3 && strings.EqualFold(text[:3], "ray") }, func(v embedded.Value, requirement string) {
				if match := rayRequirement.FindStringSubmatch(requirement); match != nil && excludes(match[1], obj.Ray()) {
					ofCluster := obj.OwnsCluster() && !slices.ContainsFunc(obj.Groups()[:min(len(obj.Groups()), facts.MaxSearched)], func(g workload.Group) bool { return !surelyRuns(obj, g) })
					report.AtValue(v, "%s installs another Ray than the cluster's %s, so Ray refuses the runtime env", check.Quote(requirement), obj.Ray()).
						Fix("remove the version").WarnIf(!ofCluster || match[2] != "" || key == "conda" || !envSchema.Knows(obj.Ray(), key) || obj.RayIsNewer())
				}
			})
		}
	}),
}

// surelyRuns reports whether a group is certain to run the cluster's Ray.
func surelyRuns(obj *facts.Object, g workload.Group) bool {
	image := obj.Image(g.Image())
	return image.Ray == obj.Ray() && !image.Guessed && !facts.MayAlterImage(g)
}

// Ray starts the processes of image_uri and container with podman. Where the lock has read the images, image-program-missing knows.
var runtimeenvNoPodman = check.Rule{
	ID:       "runtimeenv-no-podman",
	Severity: finding.Warning,
	Summary:  "image_uri and container need podman, which the stock images lack.",
	Applies:  func(obj *facts.Object) bool { return obj.OwnsCluster() && len(obj.RuntimeEnvImages()) > 0 },
	Check: func(obj *facts.Object, report *check.Reporter) {
		if slices.ContainsFunc(obj.Groups(), func(g workload.Group) bool {
			image := obj.Image(g.Image())
			return !image.Official || image.Locked != nil && image.Locked.Files != nil || facts.MayAlterImage(g)
		}) {
			return
		}
		for _, image := range obj.RuntimeEnvImages() {
			report.AtValue(image.At, "Ray runs this image with podman, which the groups' stock images lack, so the runtime env cannot be set up").
				Fix("run the groups in this image and remove the key, or install podman in theirs and make them privileged")
		}
	},
}
