// Package images_test runs `raygate images lock` against real registries on loopback, and uses what it writes.
package images_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/registry"
	"raygate.io/raygate/test/internal/tools"
)

var (
	scope  *process.Scope
	binary string
)

func TestMain(m *testing.M) {
	var err error
	if scope, err = process.NewScope(); err == nil {
		defer scope.Close()
		binary, err = tools.Build(scope.Dir)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// world is a registry, and a folder that is the working directory, the cache and the Docker config.
type world struct {
	*registry.Registry
	t   *testing.T
	dir string
}

func newWorld(t *testing.T, login bool) *world {
	t.Helper()
	r, err := registry.Start(scope, login)
	require.NoError(t, err)
	t.Cleanup(r.Stop)
	w := &world{r, t, t.TempDir()}
	w.write("config.json", "{}")
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }
func (w *world) ref(tag string) string   { return w.Host + "/" + tag }

func (w *world) write(name, text string) {
	w.t.Helper()
	require.NoError(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	require.NoError(w.t, os.WriteFile(w.path(name), []byte(text), 0o700))
}

func (w *world) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.path(name))
	require.NoError(w.t, err)
	return string(data)
}

// use writes a cluster whose head and groups have these images of the registry.
func (w *world) use(tags ...string) {
	w.t.Helper()
	var refs []string
	for _, tag := range tags {
		refs = append(refs, w.ref(tag))
	}
	w.write("cluster.yaml", registry.Cluster(refs[0], refs[1:]...))
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), program, args...)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), "HOME="+w.dir, "DOCKER_CONFIG="+w.dir, "XDG_CACHE_HOME="+w.path("cache"), "PATH="+w.dir+":"+os.Getenv("PATH"))
	return cmd
}

// run returns both of raygate's streams.
func (w *world) run(status int, args ...string) string {
	w.t.Helper()
	cmd := w.command(binary, args...)
	out, _ := cmd.CombinedOutput() // The status is checked below.
	require.Equal(w.t, status, cmd.ProcessState.ExitCode(), "raygate %s:\n%s", args, out)
	return string(out)
}

func (w *world) lock(status int, flags ...string) string {
	w.t.Helper()
	return w.run(status, append([]string{"images", "lock", "cluster.yaml"}, flags...)...)
}

func (w *world) entry(tag string) *imagelock.Image {
	w.t.Helper()
	lock, err := imagelock.Parse([]byte(w.read("raygate.lock")))
	require.NoError(w.t, err)
	return lock.Find(w.ref(tag))
}

// layer takes "gz" or "zst".
func (w *world) layer(compression string, contents ...registry.Content) v1.Layer {
	w.t.Helper()
	layer, err := registry.Layer(filepath.Join(w.t.TempDir(), "layer."+compression), contents...)
	require.NoError(w.t, err)
	return layer
}

func (w *world) image(config v1.Config, layers ...v1.Layer) v1.Image {
	w.t.Helper()
	image, err := registry.Image("amd64", config, layers...)
	require.NoError(w.t, err)
	return image
}

// push returns the image's digest.
func (w *world) push(tag string, image v1.Image) string {
	w.t.Helper()
	require.NoError(w.t, w.Push(tag, image))
	digest, err := image.Digest()
	require.NoError(w.t, err)
	return digest.String()
}

// environment is the few files by which a Python with Ray is known.
func environment(prefix, python, ray string) registry.Content {
	site := prefix + "/lib/python" + python + "/site-packages"
	return registry.Files(prefix+"/bin/python"+python+"*", prefix+"/bin/python -> python"+python, prefix+"/bin/ray*",
		site+"/ray/__init__.py", site+"/ray/_version.py: version = \""+ray+"\"", site+"/ray-"+ray+".dist-info/")
}

func (w *world) withRay(version string) v1.Image {
	return w.image(v1.Config{}, w.layer("gz", registry.Files("bin/bash*"), environment("usr/local", "3.11", version)))
}
