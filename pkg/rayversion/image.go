package rayversion

import (
	_ "crypto/sha256" // The parser accepts only digests whose algorithm is linked in.
	_ "crypto/sha512"
	"path"
	"regexp"
	"strings"

	"github.com/distribution/reference"
)

// Image is what an image reference tells.
type Image struct {
	// Name is the repository in full, such as docker.io/rayproject/ray.
	Name, Tag string
	Pinned    bool // by a digest

	// Ray is the zero Version where the reference does not tell.
	Ray Version
	// Python is "3.11" for the suffix -py311, and empty where the tag states none.
	Python string
	// Official says that this is one of Ray's own images or a mirror of one, so that its contents are known.
	Official bool
	// Guessed says that Ray was read from the tag of a private image named like Ray's, whose owner may number
	// it in another way.
	Guessed bool
}

// officialRepositories are matched against the end of the path, which takes in mirrors and pull-through caches.
var officialRepositories = []string{
	"/rayproject/ray", "/rayproject/ray-ml", "/rayproject/ray-llm", "/modh/ray", "/rhoai/ray", "/anyscale/ray", "/anyscale/ray-ml",
}

// raySuffix is what may follow the version in a tag of Ray's own build.
var raySuffix = regexp.MustCompile(`^(\.[0-9a-f]{6}|\.deprecated)?(-(extra|slim|py3\d+|cpu|gpu|cu\d+|rocm\d+|aarch64))*$`)

// maxReference is above the longest valid reference: a name, a tag and a SHA-512 digest.
const maxReference = 1024

// ParseImage reads an image reference.
func ParseImage(ref string) (Image, error) {
	if len(ref) > maxReference {
		return Image{}, reference.ErrNameTooLong
	}
	return images.get(ref, parseImage)
}

func parseImage(ref string) (Image, error) {
	named, err := reference.ParseNormalizedNamed(ref)
	if err != nil {
		return Image{}, err
	}
	image := Image{Name: named.Name()}
	if tagged, ok := named.(reference.Tagged); ok {
		image.Tag = tagged.Tag()
	}
	_, image.Pinned = named.(reference.Digested)
	for _, repository := range officialRepositories {
		image.Official = image.Official || strings.HasSuffix(image.Name, repository)
	}
	version, suffix := cut(image.Tag)
	switch base := path.Base(image.Name); {
	case image.Official:
		// rayproject/ray-llm once had versions of its own, all below 1.
		if version.Patch >= 0 && (version.Major >= 1 || base == "ray") {
			image.Ray = version
		}
	case base == "ray" || base == "ray-ml" || base == "ray-llm":
		// A mirror often keeps only the last part of the path. Its tags then look just like Ray's.
		if version.Major != 2 || version.Patch < 0 {
			return image, nil
		}
		image.Ray, image.Guessed = version, !raySuffix.MatchString(suffix)
	default:
		return image, nil
	}
	image.Python = python(image.Tag)
	return image, nil
}

func python(tag string) string {
	for part := range strings.SplitSeq(tag, "-") {
		if minor, ok := strings.CutPrefix(part, "py3"); ok && minor != "" && strings.Trim(minor, "0123456789") == "" {
			return "3." + minor
		}
	}
	return ""
}

// Floating reports whether the reference names a moving image: one without a digest whose tag is absent,
// `latest` or `nightly`, with or without suffixes. A dated nightly (nightly.250101.abcdef) stays put.
func (i Image) Floating() bool {
	base, _, _ := strings.Cut(i.Tag, "-")
	return !i.Pinned && (base == "" || base == "latest" || base == "nightly")
}

// DefaultPython returns the Python of an official image whose tag states none. It is empty for releases next
// to a change of default, where the boundary is unconfirmed.
func (i Image) DefaultPython() string {
	switch v := i.Ray; {
	case !i.Official || !strings.Contains(i.Name, "/rayproject/") || strings.HasSuffix(i.Name, "-llm"):
		return ""
	case v.AtLeast(Since(12)) && v.Before(Since(51)):
		return "3.9"
	case v.AtLeast(Since(53)) && v.Before(Since(55)):
		return "3.10"
	}
	return ""
}
