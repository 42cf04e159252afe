package imagescan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"raygate.io/raygate/internal/imagelock"
)

// maxConfig is far above any real config, and keeps a registry from filling the memory.
const maxConfig = 8 << 20

// pick returns the image for a platform, else the first for Linux, and all the platforms of the index.
func pick(index v1.ImageIndex, wanted v1.Platform) (image v1.Image, platforms []string, err error) {
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, nil, err
	}
	// Attestations have the platform unknown/unknown.
	images := slices.DeleteFunc(slices.Clone(manifest.Manifests), func(d v1.Descriptor) bool {
		return !d.MediaType.IsImage() || d.Platform != nil && d.Platform.OS == "unknown"
	})
	if len(images) == 0 {
		return nil, nil, errors.New("its index lists no image")
	}
	rank := func(d v1.Descriptor) int {
		return slices.Index([]bool{d.Platform != nil && d.Platform.Satisfies(wanted), d.Platform != nil && d.Platform.OS == "linux", true}, true)
	}
	for _, d := range images {
		if d.Platform != nil {
			platforms = append(platforms, d.Platform.String())
		}
	}
	image, err = index.Image(slices.MinFunc(images, func(a, b v1.Descriptor) int { return rank(a) - rank(b) }).Digest)
	return image, platforms, err
}

// fromConfig returns an image without its digest and layers.
func fromConfig(image v1.Image, platforms []string) (*Image, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	id, err := image.ConfigName()
	if err != nil {
		return nil, err
	}
	if config.OS == "" || config.Architecture == "" {
		return nil, errors.New("it is not a container image: its config names no platform")
	}
	read := config.Platform().String()
	if slices.Sort(platforms); len(platforms) == 0 {
		platforms = []string{read}
	}
	entry := imagelock.Image{Platforms: slices.Compact(platforms), Read: read, User: config.Config.User, RayLabel: config.Config.Labels["io.ray.ray-version"]}
	return &Image{Entry: entry, ID: id.String(), config: config.Config}, nil
}

// fromManifest returns an image whose layers come from open.
func fromManifest(digest v1.Hash, image v1.Image, platforms []string, open func(context.Context, v1.Hash) (io.ReadCloser, error)) (*Image, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	if size := manifest.Config.Size; size < 0 || size > maxConfig {
		return nil, fmt.Errorf("its config has a size of %d bytes", size)
	}
	found, err := fromConfig(image, platforms)
	if err != nil {
		return nil, err
	}
	found.Entry.Digest = digest.String()
	for _, d := range manifest.Layers {
		found.layers = append(found.layers, layer{d.Digest, d.Size, func(ctx context.Context) (io.ReadCloser, error) { return open(ctx, d.Digest) }})
	}
	return found, nil
}
