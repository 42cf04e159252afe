// Package rayversion reads Ray and Python versions from image references and manifests, and knows which
// Ray release brought which feature.
package rayversion

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Version is a Ray release. The zero Version means that the release is not known.
type Version struct {
	Major, Minor int
	// Patch is -1 where only major and minor are stated.
	Patch int
}

// Parse reads "2.46.0", "v2.46" or "2.46.0.0e19ea-py39": the numbers at the start of the text.
// It returns the zero Version for anything else, such as "nightly".
func Parse(text string) Version {
	v, _ := cut(strings.TrimPrefix(strings.TrimSpace(text), "v"))
	return v
}

// ParseSemantic is Parse for the places where KubeRay wants a semantic version, and so refuses "2.46.0.0e19ea".
func ParseSemantic(text string) Version {
	if _, err := semver.NewVersion(text); err != nil {
		return Version{}
	}
	return Parse(text)
}

// cut splits the leading major.minor[.patch] from the text.
func cut(text string) (Version, string) {
	numbers, count := [3]int{0, 0, -1}, 0
	for rest := text; count < len(numbers); count++ {
		after := strings.TrimLeftFunc(rest, func(r rune) bool { return r >= '0' && r <= '9' })
		if after == rest {
			break
		}
		number, err := strconv.Atoi(rest[:len(rest)-len(after)])
		if err != nil {
			break
		}
		numbers[count], text = number, after
		rest, _ = strings.CutPrefix(after, ".")
	}
	if count < 2 {
		return Version{}, ""
	}
	return Version{numbers[0], numbers[1], numbers[2]}, text
}

// Known reports whether v is a release.
func (v Version) Known() bool { return v != Version{} }

// Before reports whether v is known to be older than other.
func (v Version) Before(other Version) bool { return v.Known() && v.compare(other) < 0 }

// AtLeast reports whether v is known to be other or newer.
func (v Version) AtLeast(other Version) bool { return v.Known() && v.compare(other) >= 0 }

// Differs reports whether both are known, and differ in a part that both state.
func (v Version) Differs(other Version) bool {
	return v.Known() && other.Known() && v.compare(other) != 0
}

func (v Version) compare(other Version) int {
	order := cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
	if v.Patch < 0 || other.Patch < 0 {
		return order
	}
	return cmp.Or(order, cmp.Compare(v.Patch, other.Patch))
}

func (v Version) String() string {
	if v.Patch < 0 {
		return fmt.Sprintf("%d.%d", v.Major, v.Minor)
	}
	return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch)
}

// Since returns the release series 2.minor, which compares equal to each of its patch releases.
func Since(minor int) Version { return Version{2, minor, -1} }

// Constraint is a set of Ray releases, such as ">=2.47.0 <2.60.0". The zero Constraint is not set.
type Constraint struct {
	text  string
	check *semver.Constraints
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Constraint) UnmarshalText(text []byte) (err error) {
	if *c = (Constraint{text: string(text)}); c.text != "" {
		c.check, err = semver.NewConstraint(c.text)
	}
	return err
}

// Set reports whether there is a constraint.
func (c Constraint) Set() bool { return c.check != nil }

// Allows reports whether a known version meets the constraint.
func (c Constraint) Allows(v Version) bool {
	return c.check == nil || c.check.Check(semver.New(uint64(v.Major), uint64(v.Minor), uint64(max(0, v.Patch)), "", ""))
}

func (c Constraint) String() string { return c.text }
