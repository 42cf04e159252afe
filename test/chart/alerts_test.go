package chart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestAlertsPassPromtool(t *testing.T) {
	t.Parallel()
	rule := only[*unstructured.Unstructured](t, decode(t, render(t, variants["alerts"])))
	assert.Equal(t, "prometheus", rule.GetLabels()["release"])
	groups, err := yaml.Marshal(rule.Object["spec"])
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "alerts"))))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), groups, 0o600))

	_, err = run(t, "", "", "promtool", "check", "rules", filepath.Join(dir, "rules.yaml"))
	require.NoError(t, err)
	_, err = run(t, "", "", "promtool", "test", "rules", filepath.Join(dir, "series.yaml"))
	require.NoError(t, err)
}
