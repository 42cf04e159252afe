//go:build ray

package images_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/test/internal/registry"
)

const sitePackages = "/lib/python3.11/site-packages"

func rayInstall(t *testing.T, version string) string {
	t.Helper()
	dir, err := registry.RayInstall(version)
	require.NoError(t, err)
	return dir
}

func python(t *testing.T, install, code string) (string, error) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), install+"/bin/python", "-c", code).Output()
	return strings.TrimSpace(string(out)), err
}

func TestRealRayInImages(t *testing.T) {
	t.Parallel()
	w, newer, older := newWorld(t, false), rayInstall(t, "2.54.0"), rayInstall(t, "2.52.1")
	const site = "opt/ray" + sitePackages
	config := v1.Config{Env: []string{"PATH=/opt/ray/bin:/bin"}, Labels: map[string]string{"io.ray.ray-version": "2.54.0"}}
	base := w.layer("gz", registry.Files("bin/bash*"), registry.Folder(newer, "opt/ray"))
	// This is the layer that `pip install ray==2.52.1` leaves.
	downgrade := w.layer("zst", registry.Files(site+"/.wh.ray-2.54.0.dist-info", site+"/ray/.wh..wh..opq"),
		registry.Folder(older+sitePackages+"/ray", site+"/ray"), registry.Folder(older+sitePackages+"/ray-2.52.1.dist-info", site+"/ray-2.52.1.dist-info"))
	w.push("ml/app:base", w.image(config, base))
	w.push("ml/app:derived", w.image(config, base, downgrade))
	w.push("ml/app:stripped", w.image(config, base, w.layer("gz", registry.Files(site+"/.wh.aiohttp"))))
	w.use("ml/app:base", "ml/app:derived", "ml/app:stripped")
	w.lock(0)

	own, err := python(t, newer, "import platform, ray; print(ray.__version__, platform.python_version())")
	require.NoError(t, err)
	files := w.entry("ml/app:base").Files
	assert.Contains(t, own+".", files.Ray+" "+files.Python+".")
	for _, name := range slices.Concat(imagelock.DashboardPackages, imagelock.ServePackages) {
		assert.True(t, files.Packages[name], name)
	}
	assert.Equal(t, "2.54.0", w.entry("ml/app:derived").RayLabel)
	out := w.run(1, "validate", ".")
	assert.Contains(t, out, `group "g0" runs Ray 2.52.1 but the head runs 2.54.0`)
	assert.Contains(t, out, `stripped" lacks aiohttp, so`)
	assert.Contains(t, out, "1 error, 1 warning")
}

func TestRealRayNeedsThePackagesThatAreLookedFor(t *testing.T) {
	t.Parallel()
	install := rayInstall(t, "2.54.0")
	for module, packages := range map[string][]string{"ray.dashboard.optional_deps": imagelock.DashboardPackages, "ray.serve._private.proxy": imagelock.ServePackages} {
		_, err := python(t, install, "import "+module)
		require.NoError(t, err)
		for _, name := range packages {
			_, err := python(t, install, fmt.Sprintf("import sys; sys.modules[%q] = None; import %s", name, module))
			assert.Error(t, err, "%s does without %s", module, name)
		}
	}
}
