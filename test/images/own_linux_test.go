package images_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/tools"
)

func TestOwnImageIsPushedPulledAndRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	ref := w.ref("raygate:test")
	// Without -trimpath the build shares the cache of the other tests.
	cmd := exec.CommandContext(t.Context(), "make", "image", "IMAGE="+ref, "PUSH=1", "VERSION=v9.9.9", "DIST="+w.dir, "DIST_FLAGS=", "IMAGE_PLATFORMS=linux/"+runtime.GOARCH)
	cmd.Dir, cmd.Env = tools.Root(), append(os.Environ(), "DOCKER_CONFIG="+w.dir)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)

	tag, err := name.NewTag(ref)
	require.NoError(t, err)
	image, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	require.NoError(t, err)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	dockerfile, err := os.ReadFile(filepath.Join(tools.Root(), "Dockerfile"))
	require.NoError(t, err)
	assert.Contains(t, string(dockerfile), fmt.Sprintf("USER %s\nENTRYPOINT %q\n", config.Config.User, config.Config.Entrypoint))

	files := mutate.Extract(image)
	defer files.Close()
	for archive := tar.NewReader(files); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		data, err := io.ReadAll(archive)
		require.NoError(t, err)
		// A process that another test forks meanwhile would keep the file open for writing, and so from running.
		syscall.ForkLock.RLock()
		err = os.WriteFile(w.path(filepath.Base(header.Name)), data, header.FileInfo().Mode())
		syscall.ForkLock.RUnlock()
		require.NoError(t, err)
	}
	assert.Contains(t, w.read("LICENSE"), "Apache License")
	out, err = w.command(w.path(config.Config.Entrypoint[0]), "version").CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "v9.9.9")

	w.use("raygate:test")
	w.lock(0, "--from", ref+"="+w.path("image"))
	assert.Contains(t, w.lock(0, "--check"), "no Ray", "the layout is not what was pushed")
}
