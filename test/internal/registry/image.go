package registry

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"raygate.io/raygate/test/internal/tools"
)

// Content writes a part of a layer.
type Content func(*tar.Writer) error

// Files has a line for each entry: "folder/", "link -> target", "hard link => target", "program*", or "file" with
// ": text" if it has any.
func Files(lines ...string) Content {
	return func(archive *tar.Writer) error {
		for _, line := range lines {
			line, text, _ := strings.Cut(line, ": ")
			header := &tar.Header{Name: line, Mode: 0o644, Size: int64(len(text))}
			if name, target, ok := strings.Cut(line, " -> "); ok {
				header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeSymlink
			} else if name, target, ok := strings.Cut(line, " => "); ok {
				header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeLink
			} else if name, ok := strings.CutSuffix(line, "*"); ok {
				header.Name, header.Mode = name, 0o755
			}
			if err := archive.WriteHeader(header); err != nil {
				return err
			}
			if _, err := io.WriteString(archive, text); err != nil {
				return err
			}
		}
		return nil
	}
}

// Folder is a folder on disk, under another name. Links to files outside it become copies.
func Folder(dir, as string) Content {
	return func(archive *tar.Writer) error {
		return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			target, _ := os.Readlink(path) // Most are no links.
			if outside, err := os.Stat(path); filepath.IsAbs(target) && err == nil && outside.Mode().IsRegular() {
				info = outside
			}
			header, err := tar.FileInfoHeader(info, target)
			if err != nil {
				return err
			}
			header.Name = as + strings.TrimPrefix(path, dir)
			if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
				return err
			}
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			_, err = io.Copy(archive, file)
			return err
		})
	}
}

// Layer writes a layer to a file, with zstd if its name ends in .zst and otherwise with gzip.
func Layer(path string, contents ...Content) (v1.Layer, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var compressed io.WriteCloser = gzip.NewWriter(file)
	mediaType := types.OCILayer
	if strings.HasSuffix(path, ".zst") {
		mediaType = types.OCILayerZStd
		if compressed, err = zstd.NewWriter(file); err != nil {
			return nil, err
		}
	}
	archive := tar.NewWriter(compressed)
	for _, content := range contents {
		if err := content(archive); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(archive.Close(), compressed.Close()); err != nil {
		return nil, err
	}
	return tarball.LayerFromFile(path, tarball.WithMediaType(mediaType))
}

// Image returns an image for Linux.
func Image(architecture string, config v1.Config, layers ...v1.Layer) (v1.Image, error) {
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err := mutate.ConfigFile(base, &v1.ConfigFile{OS: "linux", Architecture: architecture, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layers...)
}

// RayInstall returns the folder of a real install of a Ray release.
func RayInstall(version string) (string, error) {
	python, err := tools.Path("ray-" + version)
	return filepath.Dir(filepath.Dir(python)), err
}

// Cluster returns a RayCluster that is valid but for its images: the head's, then each group's.
func Cluster(head string, workers ...string) string {
	template := func(image string) string {
		return fmt.Sprintf(`template: {spec: {containers: [{name: ray, image: %q, resources: {limits: {cpu: "1", memory: 4Gi}}}]}}`, image)
	}
	text := "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {name: train}\nspec:\n  rayVersion: 2.54.0\n  headGroupSpec: {rayStartParams: {}, " + template(head) + "}\n  workerGroupSpecs:\n"
	for i, image := range workers {
		text += fmt.Sprintf("  - {groupName: g%d, replicas: 1, maxReplicas: 1, rayStartParams: {}, %s}\n", i, template(image))
	}
	return text
}
