package fix

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
)

const (
	jobStart = "apiVersion: ray.io/v1\nkind: RayJob\nmetadata: {name: a}\nspec:\n"
	cluster  = `  rayClusterSpec:
    rayVersion: 2.50 # old
    headGroupSpec:
      rayStartParams: {num-cpus: 1, resources: '{"a": 1}'}
      template: {spec: {containers: [{name: a, image: "rayproject/ray:2.54.0"}]}}
`
)

var seeds = []string{
	"  entrypoint: a && b\n",
	"  entrypoint: >-\n    a &&\n    b\n",
	"  entrypoint: |\r\n    echo \"it's\" && b\r\n",
	"  entrypoint: a\n  runtimeEnvYAML: |\n    env_vars:\n      É: 1 # c\n      B: yes\n",
	"  entrypoint: a\n  runtimeEnvYAML: '{env_vars: {A: 1.0}}'\n",
	"  entrypoint: &e a && b\n  jobId: *e\n",
	"  entrypoint: a\n  submitterPodTemplate:\n    spec:\n      containers:\n      - {name: a, imagePullPolicy: always}\n",
	"  entrypoint: a\n  submitterPodTemplate: {spec: {containers: [{name: a}], restartPolicy: }}\n",
}

func newLinter() *lint.Linter {
	return &lint.Linter{Engine: engine.Engine{Policy: policy.Default(), Store: &inventory.Store{}}, Schema: schema.Builtin()}
}

func sourcesOf(t testing.TB, text string) []*manifest.Source {
	sources, err := manifest.Find([]string{"-"}, strings.NewReader(text), false)
	require.NoError(t, err)
	return sources
}

// fixed returns the text after the repairs, and how many there were.
func fixed(t *testing.T, text string) (string, int) {
	files, err := Plan(newLinter(), sourcesOf(t, text))
	require.NoError(t, err)
	if len(files) == 0 {
		return text, 0
	}
	if files[0].Made() == 0 {
		return text, 0
	}
	content, err := files[0].repaired()
	if errors.Is(err, errEncoding) {
		return text, 0
	}
	require.NoError(t, err)
	return string(content), files[0].Made()
}

func errorsOf(t *testing.T, text string) []string {
	r, err := newLinter().Check(sourcesOf(t, text), nil)
	require.NoError(t, err)
	var found []string
	for _, f := range r.Findings {
		if f.Severity == finding.Error {
			found = append(found, f.Rule+" "+string(f.Field))
		}
	}
	return found
}

func TestEverySeedIsRepaired(t *testing.T) {
	for _, seed := range seeds {
		after, _ := fixed(t, jobStart+seed+cluster)
		assert.Contains(t, after, "rayVersion: 2.54.0 # old", seed)
		if !strings.Contains(seed, "&e") {
			assert.Empty(t, errorsOf(t, after), after)
			assert.NotContains(t, after, seed)
		}
	}
}

func TestFileThatChangedMeanwhileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.yaml")
	require.NoError(t, os.WriteFile(path, []byte(jobStart+seeds[0]+cluster), 0o600))
	sources, err := manifest.Find([]string{path}, nil, false)
	require.NoError(t, err)
	files, err := Plan(newLinter(), sources)
	require.NoError(t, err)

	newer := jobStart + seeds[1] + cluster
	require.NoError(t, os.WriteFile(path, []byte(newer), 0o600))
	files[0].Write()
	require.ErrorIs(t, files[0].Notes[0].Declined, errChanged)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, newer, string(content))
}

// FuzzFix checks that repairs bring no error, keep what follows, and leave nothing for a second run.
func FuzzFix(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed + cluster)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		const tail = "\n---\n# Untouched.\nkind:   Other\n"
		text := jobStart + spec + tail
		after, made := fixed(t, text)
		require.Equal(t, made > 0, after != text)
		require.True(t, strings.HasSuffix(after, tail))
		require.Subset(t, errorsOf(t, text), errorsOf(t, after))
		again, _ := fixed(t, after)
		require.Equal(t, after, again)
	})
}
