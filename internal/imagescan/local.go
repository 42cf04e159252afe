package imagescan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"raygate.io/raygate/internal/imagelock"
)

// FromDisk reads an image from the folder of an OCI layout, or from the output of `docker save`. If that holds
// several, the reference picks one.
func FromDisk(path, ref string, platform v1.Platform) (*Image, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	read := fromArchive
	if info.IsDir() {
		read = func(dir, ref string) (*Image, error) { return fromLayout(layout.Path(dir), ref, platform) }
	}
	image, err := read(path, ref)
	if err != nil {
		return nil, fmt.Errorf("%s, read as an OCI layout or a `docker save` archive: %w", path, err)
	}
	return image, nil
}

func fromLayout(dir layout.Path, ref string, platform v1.Platform) (*Image, error) {
	index, err := dir.ImageIndex()
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(manifest.Manifests, func(d v1.Descriptor) bool {
		given := cmp.Or(d.Annotations["io.containerd.image.name"], d.Annotations["org.opencontainers.image.ref.name"])
		return len(manifest.Manifests) == 1 || imagelock.Key(given) == ref || strings.HasSuffix(ref, ":"+given) || strings.HasSuffix(ref, "@"+d.Digest.String())
	})
	if i < 0 {
		return nil, fmt.Errorf("none of its %d images has that name", len(manifest.Manifests))
	}
	var image v1.Image
	var platforms []string
	top := manifest.Manifests[i]
	if !top.MediaType.IsIndex() {
		image, err = index.Image(top.Digest)
	} else if index, err = index.ImageIndex(top.Digest); err == nil {
		image, platforms, err = pick(index, platform)
	}
	if err != nil {
		return nil, err
	}
	return fromManifest(top.Digest, image, platforms, func(_ context.Context, digest v1.Hash) (io.ReadCloser, error) {
		blob, err := dir.Blob(digest)
		if err != nil {
			return nil, err
		}
		return verified(blob, digest), nil
	})
}

// An archive has no digests of compressed layers, and to work them out would take longer than the scan.
func fromArchive(path, ref string) (*Image, error) {
	image, err := tarball.ImageFromPath(path, nil)
	if tag, notTag := name.NewTag(ref); err != nil && notTag == nil {
		image, err = tarball.ImageFromPath(path, &tag)
	}
	if err != nil {
		return nil, err
	}
	found, err := fromConfig(image, nil)
	if err != nil {
		return nil, err
	}
	found.Entry.Digest = found.ID
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	for _, id := range config.RootFS.DiffIDs {
		stored, err := image.LayerByDiffID(id)
		if err != nil {
			return nil, err
		}
		found.layers = append(found.layers, layer{digest: id, open: func(context.Context) (io.ReadCloser, error) {
			blob, err := stored.Uncompressed()
			if err != nil {
				return nil, err
			}
			return verified(blob, id), nil
		}})
	}
	return found, nil
}

// verified keeps a file from filling the cache under another layer's digest.
func verified(blob io.ReadCloser, digest v1.Hash) io.ReadCloser {
	hash := sha256.New()
	return struct {
		io.Reader
		io.Closer
	}{readerFunc(func(p []byte) (int, error) {
		n, err := blob.Read(p)
		if hash.Write(p[:n]); errors.Is(err, io.EOF) && hex.EncodeToString(hash.Sum(nil)) != digest.Hex {
			err = errors.New("its content does not have its digest")
		}
		return n, err
	}), blob}
}
