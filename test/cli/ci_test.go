package cli_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/test/internal/tools"
)

func decodeYAML[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

// recipe returns the YAML block of docs/ci.md that starts with a comment naming a file.
func recipe(t *testing.T, file string) string {
	t.Helper()
	match := regexp.MustCompile("(?s)```yaml\n(# " + regexp.QuoteMeta(file) + "\n.*?)```").FindStringSubmatch(readProjectFile(t, "docs/ci.md"))
	require.NotNil(t, match, file)
	return match[1]
}

func withRaygateOnPath() []string {
	return []string{"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH")}
}

func TestPreCommitHooks(t *testing.T) {
	r := newRepo(t, deployments)
	r.write("job.yml", denied)
	hooks := decodeYAML[[]struct{ ID, Entry, Files string }](t, readProjectFile(t, ".pre-commit-hooks.yaml"))
	require.Len(t, hooks, 2)
	assert.Contains(t, recipe(t, ".pre-commit-config.yaml"), "id: "+hooks[0].ID+"\n")
	for i, program := range []string{"webhook", "raygate"} {
		entry := strings.Fields(hooks[i].Entry)
		assert.Equal(t, program, entry[0])
		args := entry[1:]
		for name := range deployments {
			if regexp.MustCompile(hooks[i].Files).MatchString(name) && !strings.HasPrefix(name, "node_modules") {
				args = append(args, name)
			}
		}
		assert.Contains(t, r.run(0, args...).stdout, "skipped 1 unrendered template; skipped 1 Kustomize patch")
		r.run(1, append(args, "job.yml")...)
	}
}

func TestGitLabRecipe(t *testing.T) {
	r := newRepo(t, files{"job.yaml": denied})
	r.env = withRaygateOnPath()
	job := decodeYAML[map[string]struct {
		Script    []string
		Artifacts struct{ Reports struct{ JUnit string } }
	}](t, recipe(t, ".gitlab-ci.yml"))["raygate"]
	script := strings.Join(job.Script, "\n")
	assert.Contains(t, r.exec(1, "sh", "-ec", script).stdout, "job.yaml:26:20: error")
	assert.Contains(t, r.read(job.Artifacts.Reports.JUnit), `<failure message=`)
	r.write("job.yaml", clean)
	r.exec(0, "sh", "-ec", script)
}

func TestDist(t *testing.T) {
	r := newRepo(t, files{"job.yaml": denied})
	// Without -trimpath the build shares its cache with the tests'.
	r.exec(0, "make", "-C", tools.Root(), "dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+r.dir, "DIST_FLAGS=", "VERSION=v9.9.9")
	name := "raygate_v9.9.9_" + runtime.GOOS + "_" + runtime.GOARCH
	assert.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(r.read(name+".tar.gz"))), name), r.read("checksums.txt"))
	r.exec(0, "tar", "-xzf", name+".tar.gz")
	assert.Contains(t, r.read(name+"/LICENSE"), "Apache License")
	assert.Contains(t, r.exec(0, r.path(name+"/raygate"), "version").stdout, "raygate v9.9.9 ")
	r.exec(1, r.path(name+"/raygate"), "validate", "job.yaml")
}
