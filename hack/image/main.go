// Command image builds raygate's container image without a daemon. It makes what the Dockerfile does.
//
//	go run ./hack/image [-platforms linux/amd64,linux/arm64] [-output dist/image] [-push] IMAGE
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"
)

var (
	platforms  = flag.String("platforms", "linux/amd64,linux/arm64", "the platforms to build for")
	output     = flag.String("output", "dist/image", "the folder of the OCI layout to write")
	push       = flag.Bool("push", false, "also push the image, with the user's Docker credentials")
	ldflags    = flag.String("ldflags", "-s -w", "flags for the linker")
	buildFlags = flag.String("build-flags", "-trimpath", "further flags for go build")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: image [flags] IMAGE")
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(ref string) error {
	tag, err := name.NewTag(ref)
	if err != nil {
		return err
	}
	// The default name would mean Docker Hub's own library.
	if *push && !strings.Contains(ref, "/") {
		return fmt.Errorf("%s names no registry or account to push to", ref)
	}
	var index v1.ImageIndex = empty.Index
	for text := range strings.SplitSeq(*platforms, ",") {
		platform, err := v1.ParsePlatform(text)
		if err != nil {
			return err
		}
		image, err := build(platform)
		if err != nil {
			return fmt.Errorf("building for %s: %w", text, err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	dir, err := layout.Write(*output, empty.Index)
	if err != nil {
		return err
	}
	names := map[string]string{"io.containerd.image.name": ref, "org.opencontainers.image.ref.name": tag.TagStr()}
	if err := dir.AppendIndex(index, layout.WithAnnotations(names)); err != nil {
		return err
	}
	if *push {
		if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return err
		}
	}
	digest, err := index.Digest()
	fmt.Printf("%s@%s\n", ref, digest)
	return err
}

func build(platform *v1.Platform) (v1.Image, error) {
	dir, err := os.MkdirTemp("", "raygate-image")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "raygate")
	cmd := exec.Command("go", slices.Concat([]string{"build"}, strings.Fields(*buildFlags), []string{"-ldflags", *ldflags, "-o", binary, "./cmd/webhook"})...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	layer, err := layerOf(binary)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532:65532", Entrypoint: []string{"/raygate"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// layerOf writes no time or owner, so that the same binary gives the same digest.
func layerOf(binary string) (v1.Layer, error) {
	var blob bytes.Buffer
	zipped := gzip.NewWriter(&blob)
	archive := tar.NewWriter(zipped)
	for _, file := range []struct {
		path string
		mode int64
	}{{"LICENSE", 0o644}, {binary, 0o755}} {
		data, err := os.ReadFile(file.path)
		if err != nil {
			return nil, err
		}
		if err := archive.WriteHeader(&tar.Header{Name: filepath.Base(file.path), Mode: file.mode, Size: int64(len(data))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(data); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(archive.Close(), zipped.Close()); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(blob.Bytes())), nil }, tarball.WithMediaType(types.OCILayer))
}
