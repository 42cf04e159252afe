// Package imagelock is the format of raygate.lock, which records what is inside images. docs/images.md describes it.
package imagelock

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/distribution/reference"
	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
)

// Version is the format that this release reads and writes.
const Version = 1

// FileName is the lock's usual name.
const FileName = "raygate.lock"

// Lock is what was read of some images. A nil Lock knows none.
type Lock struct {
	Version int `json:"version"`
	// Images has the result of Key for its keys.
	Images map[string]*Image `json:"images"`
}

// Image is what a reference named when it was read.
type Image struct {
	// Missing says that the registry had no such image. Any other fields are from an earlier reading.
	Missing bool `json:"missing,omitzero"`
	// Digest is that of the index or manifest. An archive has none, so there it is that of the config.
	Digest    string   `json:"digest,omitzero"`
	Platforms []string `json:"platforms,omitempty"`
	// Read is the platform that the fields below describe.
	Read string `json:"read,omitzero"`
	User string `json:"user,omitzero"`
	// RayLabel is io.ray.ray-version, which an image inherits even if it installs another Ray.
	RayLabel string `json:"rayLabel,omitzero"`
	// Files is nil where only the config was read.
	Files *Files `json:"files,omitzero"`
}

// Files is what the layers hold.
type Files struct {
	// Ray is the version in the environment that PATH leads to, and Python that environment's.
	Ray    string `json:"ray,omitzero"`
	Python string `json:"python,omitzero"`
	// OtherRay lists the versions found elsewhere, if Ray is empty. A login shell or a command may switch to one.
	OtherRay []string `json:"otherRay,omitempty"`
	// Programs and Packages say of each one that was looked for whether it is there.
	Programs map[string]bool `json:"programs,omitempty"`
	Packages map[string]bool `json:"packages,omitempty"`
}

// What KubeRay and Ray call, and what Ray's dashboard and Serve import.
var (
	Programs          = []string{"bash", "podman", "ray", "wget"}
	DashboardPackages = []string{"aiohttp", "aiohttp_cors", "grpc", "opencensus", "prometheus_client"}
	ServePackages     = []string{"fastapi", "starlette", "uvicorn"}
)

// Lacks reports whether a program or a package is known to be absent.
func (i *Image) Lacks(name string) bool {
	if i == nil || i.Files == nil {
		return false
	}
	has, known := i.Files.Programs[name]
	if !known {
		has, known = i.Files.Packages[name]
	}
	return known && !has
}

// LacksRay reports whether the files hold no trace of Ray.
func (i *Image) LacksRay() bool {
	return i.Lacks("ray") && i.Files.Ray == "" && len(i.Files.OtherRay) == 0
}

// ShortDigest is the digest as messages show it.
func (i *Image) ShortDigest() string { return i.Digest[:min(len(i.Digest), len("sha256:")+12)] }

// Key spells a reference in full, with its digest or else its tag. It is empty for one that does not parse.
func Key(ref string) string {
	if _, err := rayversion.ParseImage(ref); err != nil {
		return ""
	}
	named, err := reference.ParseDockerRef(ref)
	if err != nil {
		return ""
	}
	return named.String()
}

// Find returns a reference's entry, or nil.
func (l *Lock) Find(ref string) *Image {
	if l == nil || len(l.Images) == 0 {
		return nil
	}
	if image := l.Images[ref]; image != nil {
		return image
	}
	return l.Images[Key(ref)]
}

var digestPattern = regexp.MustCompile(`^sha(256|512):[0-9a-f]+$`)

// Parse reads a lock file. It passes over unknown keys, so that a later release can add some within a version.
func Parse(data []byte) (*Lock, error) {
	var head struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("it is not a lock file: %w", err)
	}
	if head.Version == 0 {
		return nil, errors.New("it is not a lock file: it has no version")
	} else if head.Version != Version {
		return nil, fmt.Errorf("it has format version %d, and this raygate reads only version %d", head.Version, Version)
	}
	lock := &Lock{}
	if err := json.Unmarshal(data, lock); err != nil {
		return nil, err
	}
	for key, image := range lock.Images {
		_, pinned, _ := strings.Cut(key, "@")
		switch {
		case key == "" || Key(key) != key:
			return nil, fmt.Errorf("%s is not an image reference in full, such as docker.io/rayproject/ray:2.54.0", finding.Quote(key))
		case image == nil || !digestPattern.MatchString(image.Digest) && (!image.Missing || image.Digest != "" || image.Files != nil):
			return nil, fmt.Errorf("the entry for %s has no valid digest", finding.Quote(key))
		case pinned != "" && image.Digest != "" && image.Digest != pinned:
			return nil, fmt.Errorf("the entry for %s has another digest", finding.Quote(key))
		}
	}
	return lock, nil
}

// Marshal returns the file's text, which is sorted and has one fact on each line.
func (l *Lock) Marshal() ([]byte, error) {
	data, err := json.Marshal(l, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n'), err
}
