package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/tools"
)

// The clone holds the last commit, so this also finds a file that the build needs and git does not have.
func TestBinaryFromACloneRunsWithoutTheCheckout(t *testing.T) {
	t.Parallel()
	clone, home := t.TempDir(), t.TempDir()
	command := func(dir string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir = dir
		return cmd
	}
	for _, args := range [][]string{{"git", "clone", "--quiet", "--depth=1", "file://" + tools.Root(), "."}, {"make", "build"}} {
		output, err := command(clone, args...).CombinedOutput()
		require.NoError(t, err, string(output))
	}
	require.NoError(t, os.Rename(filepath.Join(clone, "bin", "raygate"), filepath.Join(home, "raygate")))
	require.NoError(t, os.Rename(filepath.Join(clone, "examples"), filepath.Join(home, "manifests")))
	require.NoError(t, os.RemoveAll(clone))

	validate := command(home, "./raygate", "validate", "manifests")
	validate.Env = []string{"HOME=" + home}
	output, err := validate.CombinedOutput()
	require.EqualError(t, err, "exit status 1", string(output))
	assert.Contains(t, string(output), "broken-rayjob.yaml")
	assert.Contains(t, string(output), "version-worker-mismatch")

	output, err = command(home, "./raygate", "mutate", "manifests/rayjob.yaml", "manifests/queues.yaml").Output()
	require.NoError(t, err)
	assert.Contains(t, string(output), "kueue.x-k8s.io/queue-name: default")
}
