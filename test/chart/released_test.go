package chart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/tools"
)

// `helm upgrade --reuse-values` renders the new templates with the old chart's values in place of the new defaults.
func TestReleasedValuesStillRender(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(tools.Root(), "test", "released", "*", "values.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		values, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, render(t, ""), render(t, string(values)), file)

		reused := t.TempDir()
		require.NoError(t, os.CopyFS(reused, os.DirFS(filepath.Join(tools.Root(), chart))))
		require.NoError(t, os.WriteFile(filepath.Join(reused, "values.yaml"), values, 0o600))
		manifests, err := run(t, "", "", "helm", "template", "raygate", reused, "--namespace", namespace)
		require.NoError(t, err)
		assert.Equal(t, render(t, ""), manifests, file)

		const newValue = "webhook: {failClosedForUsers: true}"
		manifests, err = run(t, "", newValue, "helm", "template", "raygate", reused, "--namespace", namespace, "--values", "-")
		require.NoError(t, err)
		assert.Equal(t, render(t, newValue), manifests, file)
	}
}
