package ignore

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAgreesWithGit(t *testing.T) {
	const gitignore = "\ufeff*.gen.yaml\r\n!keep.gen.yaml\n# note\n/top.yaml \nbuild/\nout/**\n!out/kept.yaml\ndocs/*.yaml\n**/tmp/*.json\n\\#odd\n{a,b}.yaml\nv[0-9]\n"
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(gitignore), 0o600))
	require.NoError(t, exec.CommandContext(t.Context(), "git", "init", "--quiet", dir).Run())
	rules, ignored := Rules{}.With(dir, gitignore), 0
	for _, name := range []string{
		"a.gen.yaml", "x/a.gen.yaml", "x/keep.gen.yaml", "top.yaml", "x/top.yaml", "build/a.yaml", "x/build/keep.gen.yaml", "y/build", "out/a/b.yaml",
		"out/kept.yaml", "docs/a.yaml", "docs/x/a.yaml", "x/docs/a.yaml", "tmp/a.json", "x/tmp/a.json", "#odd", "a.yaml", "{a,b}.yaml", "v1/a.yaml", "v10/a.yaml",
	} {
		want := exec.CommandContext(t.Context(), "git", "-C", dir, "check-ignore", "--quiet", name).Run() == nil
		if assert.Equal(t, want, rules.Covers(dir, filepath.Join(dir, name), false), name); want {
			ignored++
		}
	}
	assert.Equal(t, 12, ignored)
}

func TestAUsersPatternsMayLeadOutOfTheirFolder(t *testing.T) {
	rules, err := Parse("/repo/ci", []string{"../old/*.yaml", "./here.yaml", "/repo/ci/full.yaml", "*.{bak,orig}"})
	require.NoError(t, err)
	for name, want := range map[string]bool{
		"/repo/old/a.yaml": true, "/repo/ci/here.yaml": true, "/repo/ci/x/here.yaml": false, "/repo/ci/full.yaml": true, "/elsewhere/a.bak": true,
	} {
		assert.Equal(t, want, rules.Match(name, false), name)
	}
}
