package images_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/test/internal/registry"
)

func TestTheFilesAreTheTruth(t *testing.T) {
	t.Parallel()
	const site = "opt/conda/lib/python3.11/site-packages"
	type layers = []registry.Content
	files, conda := registry.Files, environment("opt/conda", "3.11", "2.54.0")
	venv := func(config string) registry.Content {
		return files("venv/pyvenv.cfg: "+config, "venv/bin/python -> /opt/conda/bin/python")
	}
	cases := map[string]struct {
		layers layers
		env    string
		want   string
	}{
		"plain":            {layers{conda}, "", "2.54.0 3.11 [] [ray]"},
		"patch":            {layers{conda, files(`opt/conda/include/python3.11/patchlevel.h: #define PY_VERSION "3.11.9"`)}, "", "2.54.0 3.11.9 [] [ray]"},
		"whiteout":         {layers{conda, files(site+"/.wh.ray", "opt/conda/bin/.wh.ray")}, "", " 3.11 [] []"},
		"whiteout-above":   {layers{conda, files("opt/.wh.conda")}, "", "  [] []"},
		"opaque-last":      {layers{conda, files(site+"/ray/__init__.py", site+"/ray-2.40.0.dist-info/", site+"/.wh..wh..opq")}, "", "2.40.0 3.11 [] [ray]"},
		"copied-over":      {layers{conda, environment("opt/conda", "3.11", "2.41.0")}, "", "2.41.0 3.11 [] [ray]"},
		"first-on-path":    {layers{conda, environment("envs/b", "3.12", "2.47.1")}, "PATH=/envs/b/bin:/opt/conda/bin", "2.47.1 3.12 [] [ray]"},
		"second-on-path":   {layers{conda, environment("envs/b", "3.12", "2.47.1")}, "PATH=/opt/conda/bin:/envs/b/bin", "2.54.0 3.11 [] [ray]"},
		"off-path":         {layers{conda}, "PATH=/usr/bin", "  [2.54.0] []"},
		"linked-folder":    {layers{conda, files("a/b/c/current -> ../../../opt/conda")}, "PATH=/a/b/c/current/bin", "2.54.0 3.11 [] [ray]"},
		"hard-link":        {layers{conda, files(`pkgs/x/ray/_version.py: version = "2.50.1"`, site+"/ray/_version.py => pkgs/x/ray/_version.py")}, "", "2.50.1 3.11 [] [ray]"},
		"venv-shared":      {layers{conda, venv("include-system-site-packages = true")}, "PATH=/venv/bin", "2.54.0 3.11 [] []"},
		"venv-closed":      {layers{conda, venv("include-system-site-packages = false")}, "PATH=/venv/bin", " 3.11 [2.54.0] []"},
		"user-site":        {layers{conda, files(`root/.local/lib/python3.11/site-packages/ray/__init__.py: __version__ = "2.6.3"`)}, "", "2.6.3 3.11 [] [ray]"},
		"python-path":      {layers{conda, files(`src/ray/__init__.py: __version__ = "2.6.3"`)}, "PYTHONPATH=/src", "2.6.3 3.11 [] [ray]"},
		"merged-usr":       {layers{files("bin -> usr/bin", "usr/bin/bash*", "usr/bin/wget -> /opt/box/1/busybox", "opt/box/1/busybox*")}, "PATH=/bin", "  [] [bash wget]"},
		"unusable":         {layers{files("bin/bash", "bin/wget -> gone", "bin/podman -> podman")}, "PATH=/bin", "  [] []"},
		"climbing-archive": {layers{files("../../bin/bash*")}, "PATH=/bin", "  [] [bash]"},
		"debian": {layers{files("usr/bin/python3.10*", "usr/bin/python3 -> python3.10", "usr/local/bin/ray*", "usr/local/lib/python3.10/dist-packages/ray/__init__.py",
			"usr/local/lib/python3.10/dist-packages/ray-2.9.3.dist-info/")}, "PATH=/usr/local/bin:/usr/bin", "2.9.3 3.10 [] [ray]"},
	}
	w := newWorld(t, false)
	var tags []string
	for name, tc := range cases {
		var stack []v1.Layer
		for i, content := range tc.layers {
			stack = append(stack, w.layer([]string{"gz", "zst"}[i%2], content))
		}
		tags = append(tags, "ml/app:"+name)
		w.push("ml/app:"+name, w.image(v1.Config{Env: []string{"PATH=/opt/conda/bin", tc.env}}, stack...))
	}
	w.use(tags...)
	w.lock(0)
	for name, tc := range cases {
		found := w.entry("ml/app:" + name).Files
		programs := slices.DeleteFunc(slices.Clone(imagelock.Programs), func(name string) bool { return !found.Programs[name] })
		assert.Equal(t, tc.want, fmt.Sprintf("%s %s %s %s", found.Ray, found.Python, found.OtherRay, programs), name)
	}
	fresh := w.read("raygate.lock")
	w.lock(0, "--refresh")
	assert.Equal(t, fresh, w.read("raygate.lock"), "the cache gives another answer")
}

func TestALayerOfEndlessLinksIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	var links []string
	for i := range 7000 {
		links = append(links, fmt.Sprintf("%d -> %s", i, strings.Repeat("a", 4000)))
	}
	w.push("ml/app:v1", w.image(v1.Config{}, w.layer("zst", registry.Files(links...))))
	w.use("ml/app:v1")
	assert.Contains(t, w.lock(2), "more links and programs than fit")
}
