//go:build e2e

package releases

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/tools"
)

func TestEachReleasesCRDTellsThatRelease(t *testing.T) {
	check := func(module, version, file string) {
		dir, err := tools.ReleaseDir(module, version)
		require.NoError(t, err)
		text, err := os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err)
		data, err := yaml.YAMLToJSON(text)
		require.NoError(t, err)
		pins := platform.Pins(data)
		require.Len(t, pins, 1, version)
		want, _ := platform.ParseRelease(version)
		assert.Equal(t, want.MinorOnly(), pins[0].Release, version)
	}
	for _, release := range schema.Releases {
		check(cluster.KubeRayModule, release.String(), "config/crd/bases/ray.io_rayjobs.yaml")
	}
	for _, version := range listed(*kueueFlag) {
		check(cluster.KueueModule, version, "config/components/crd/bases/kueue.x-k8s.io_workloads.yaml")
	}
}

func TestEachReleasesSamplesPassUnderThatRelease(t *testing.T) {
	for _, release := range platform.KubeRayReleases {
		dir, err := tools.ReleaseDir(cluster.KubeRayModule, release.String())
		require.NoError(t, err)
		files, err := filepath.Glob(filepath.Join(dir, "config", "samples", "*.yaml"))
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			findings, err := catalog.Validate(fmt.Sprintf("kuberay: {version: %s}", release), string(text), false)
			require.NoError(t, err)
			assert.Empty(t, errorsIn(findings), "%s of %s", filepath.Base(file), release)
		}
	}
}
