package policy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"raygate.io/raygate/pkg/rayversion"
)

// Ray holds the settings on Ray versions.
type Ray struct {
	Versions rayversion.Constraint `json:"versions"`
	// Images maps an image reference, or a pattern in which * stands for any text, to its Ray version.
	Images map[string]string `json:"images"`

	patterns []imagePattern
}

type imagePattern struct {
	match   *regexp.Regexp
	version rayversion.Version
}

// compile puts the most specific patterns, those with the most fixed text, first.
func (r *Ray) compile() {
	fixed := func(pattern string) int { return len(pattern) - 2*strings.Count(pattern, "*") }
	patterns := slices.SortedFunc(maps.Keys(r.Images), func(a, b string) int {
		return cmp.Or(cmp.Compare(fixed(b), fixed(a)), cmp.Compare(a, b))
	})
	for _, pattern := range patterns {
		expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
		r.patterns = append(r.patterns, imagePattern{regexp.MustCompile(expression), rayversion.Parse(r.Images[pattern])})
	}
}

// VersionOf returns the version that ray.images gives to an image, or the zero Version. An entry is matched
// against the reference as written, with and without Docker Hub's host, and against the repository alone.
func (r *Ray) VersionOf(ref string, image rayversion.Image) rayversion.Version {
	if len(r.patterns) == 0 {
		return rayversion.Version{}
	}
	spellings := []string{ref, image.Name, strings.TrimPrefix(image.Name, "docker.io/")}
	if strings.HasPrefix(image.Name, "docker.io/") {
		short := strings.TrimPrefix(ref, "docker.io/")
		spellings = append(spellings, short, "docker.io/"+short)
	}
	for _, pattern := range r.patterns {
		if slices.ContainsFunc(spellings, pattern.match.MatchString) {
			return pattern.version
		}
	}
	return rayversion.Version{}
}

// Images holds the settings on where images come from.
type Images struct {
	// AllowedRegistries holds hosts, each with or without a path.
	AllowedRegistries  []string `json:"allowedRegistries"`
	ForbidFloatingTags bool     `json:"forbidFloatingTags"`
}

// Allows reports whether a repository, named in full, lies under an allowed registry. Only whole host names and
// path segments match.
func (i Images) Allows(repository string) bool {
	return len(i.AllowedRegistries) == 0 || slices.ContainsFunc(i.AllowedRegistries, func(allowed string) bool {
		return strings.HasPrefix(strings.ToLower(repository)+"/", strings.ToLower(strings.TrimSuffix(allowed, "/"))+"/")
	})
}
