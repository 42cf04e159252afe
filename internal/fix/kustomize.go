package fix

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"raygate.io/raygate/internal/manifest"
)

// Kustomize picks what to patch by apiVersion, among others, and says nothing of a target that matches no object.
var errKustomized = errors.New("a kustomization lists the file, and patches that name the old version would stop applying")

// listedByKustomization looks in the file's folder and in those above it, from where Kustomize lets a file be listed.
func listedByKustomization(source *manifest.Source) bool {
	path, err := filepath.Abs(source.Name)
	if err != nil || source.Stream {
		return false
	}
	for below, dir := path, filepath.Dir(path); dir != below; below, dir = dir, filepath.Dir(dir) {
		relative, _ := filepath.Rel(dir, path) // Both are absolute.
		for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
			if text, err := manifest.ReadFile(filepath.Join(dir, name)); err == nil && bytes.Contains(text, []byte(filepath.ToSlash(relative))) {
				return true
			}
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
	}
	return false
}
