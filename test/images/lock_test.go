package images_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/test/internal/registry"
)

func TestALockShowsWhatTagsAndDigestsHide(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	head, worker := w.push("ml/app:v12", w.withRay("2.54.0")), w.push("ml/app:v11", w.withRay("2.47.1"))
	w.use("ml/app:v12", "ml/app@"+worker)
	assert.Contains(t, w.run(0, "validate", "."), "Ray version unknown in 1 object (run `raygate images lock`")
	assert.Contains(t, w.run(0, "validate", "--format=json", "."), `"unknownRayVersion": 1`)

	assert.Contains(t, w.lock(0), "Ray 2.47.1 on Python 3.11")
	asked := w.Requests.Load()
	out := w.run(1, "validate", ".")
	assert.Contains(t, out, fmt.Sprintf("runs Ray 2.47.1 but the head runs 2.54.0, so its workers never join (locked at %.19s and %.19s)", worker, head))
	assert.NotContains(t, out, "unknown")
	assert.Equal(t, asked, w.Requests.Load(), "validate called the registry")

	w.write("ci/policy.yaml", "mode: enforce\n")
	w.run(1, "validate", "--policy=ci/policy.yaml", "cluster.yaml")
	w.write("ci/raygate.lock", `{"version": 1}`)
	w.run(0, "validate", "--policy=ci/policy.yaml", "cluster.yaml")
	w.run(1, "validate", "--policy=ci/policy.yaml", "--lock=raygate.lock", "cluster.yaml")
	assert.Contains(t, w.run(2, "validate", "--lock=absent", "."), "cannot read the lock")

	w.write("raygate.lock", `{"version": 2}`)
	assert.Contains(t, w.run(2, "validate", "."), "format version 2")
	w.lock(2)
	assert.JSONEq(t, `{"version": 2}`, w.read("raygate.lock"))
}

func TestOnlyNewLayersAreFetched(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	base, app := w.layer("gz", environment("usr/local", "3.11", "2.54.0")), w.layer("zst", registry.Files("bin/bash*"))
	config := v1.Config{User: "1000", Labels: map[string]string{"io.ray.ray-version": "2.40.0"}}
	first, rebuilt := w.image(config, base), w.image(config, base, app)
	fetched := func(status int, image v1.Image, flags ...string) int64 {
		manifest, err := image.Manifest()
		require.NoError(t, err)
		w.BlobBytes.Store(0)
		w.lock(status, flags...)
		return w.BlobBytes.Load() - manifest.Config.Size
	}
	size := func(layer v1.Layer) int64 {
		n, err := layer.Size()
		require.NoError(t, err)
		return n
	}
	digest := w.push("ml/app:v1", first)
	w.use("ml/app:v1")
	assert.Zero(t, fetched(0, first, "--quick"))
	assert.Equal(t, &imagelock.Image{Digest: digest, Platforms: []string{"linux/amd64"}, Read: "linux/amd64", User: "1000", RayLabel: "2.40.0"}, w.entry("ml/app:v1"))
	assert.Equal(t, size(base), fetched(0, first))
	full := w.read("raygate.lock")
	for _, flag := range []string{"--refresh", "--quick", "--check"} {
		assert.Zero(t, fetched(0, first, flag), flag)
		assert.Equal(t, full, w.read("raygate.lock"), flag)
	}

	w.write("raygate.lock", strings.Replace(full, `"2.54.0"`, `"2.53.0"`, 1))
	assert.Contains(t, w.lock(1, "--check", "--refresh"), "changed")
	w.write("raygate.lock", full)
	w.push("ml/app:v1", rebuilt)
	assert.Contains(t, w.lock(1, "--check"), "moved: "+digest[:19])
	assert.Equal(t, full, w.read("raygate.lock"))
	assert.Equal(t, size(app), fetched(0, rebuilt))
	assert.True(t, w.entry("ml/app:v1").Files.Programs["bash"])

	w.push("ml/app:v2", rebuilt)
	w.use("ml/app:v2")
	assert.Contains(t, w.lock(1, "--check"), "not locked")
	w.lock(0)
	assert.NotNil(t, w.entry("ml/app:v1"))
	w.lock(0, "--prune")
	assert.Nil(t, w.entry("ml/app:v1"))
}

func TestLogins(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.push("ml/app:v1", w.withRay("2.54.0"))
	w.use("ml/app:v1")
	encoded := func(password string) string {
		return base64.StdEncoding.EncodeToString([]byte(registry.User + ":" + password))
	}
	config := func(password string) string {
		return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, w.Host, encoded(password))
	}
	assert.Contains(t, w.lock(2), "refused the login")
	assert.NoFileExists(t, w.path("raygate.lock"))

	w.write("config.json", config(registry.Password))
	said := w.lock(0)
	good := w.read("raygate.lock")
	w.write("config.json", config(registry.Password+"-wrong"))
	said += w.lock(2)

	w.write("config.json", `{"credsStore": "test"}`)
	w.write("docker-credential-test", fmt.Sprintf("#!/bin/sh\necho '{\"Username\": %q, \"Secret\": %q}'\n", registry.User, registry.Password))
	said += w.lock(0)
	w.Intercept.Store(new(func(answer http.ResponseWriter, request *http.Request) bool {
		if !strings.Contains(request.URL.Path, "/manifests/") {
			return false
		}
		http.Error(answer, request.Header.Get("Authorization"), http.StatusBadRequest)
		return true
	}))
	said += w.lock(2)
	w.write("docker-credential-test", "#!/bin/sh\necho "+registry.Password+"\nexit 1\n")
	said += w.lock(2)

	assert.Contains(t, said, "answered HTTP 400")
	assert.Contains(t, said, "credential helper")
	assert.Equal(t, good, w.read("raygate.lock"))
	assert.NotContains(t, said+good, registry.Password)
	assert.NotContains(t, said+good, encoded(registry.Password)[:20])
}

func TestOneFailureLeavesTheOtherEntriesWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	limited := w.push("ml/limited:v1", w.withRay("2.54.0"))
	w.use("ml/limited:v1", "ml/app:v9")
	assert.Contains(t, w.lock(1), "ml/app:v9: missing: the registry has no such tag")
	assert.Contains(t, w.run(0, "validate", "."), "[image-not-found]")

	w.push("ml/app:v9", w.withRay("2.53.0"))
	w.push("ml/limited:v1", w.withRay("2.52.0"))
	w.push("ml/damaged:v1", w.withRay("2.51.0"))
	layers, err := w.withRay("2.51.0").Layers()
	require.NoError(t, err)
	damaged, err := layers[0].Digest()
	require.NoError(t, err)
	w.Intercept.Store(new(func(answer http.ResponseWriter, request *http.Request) bool {
		if strings.Contains(request.URL.Path, "/limited/") {
			answer.WriteHeader(http.StatusTooManyRequests)
			return true
		} else if strings.HasSuffix(request.URL.Path, damaged.Hex) {
			_, _ = answer.Write(make([]byte, 1024)) // This is an empty archive.
			return true
		}
		return false
	}))
	w.use("ml/limited:v1", "ml/app:v9", "ml/damaged:v1")
	out := w.lock(2)
	assert.Contains(t, out, "ml/limited:v1: failed: the registry's rate limit is reached")
	assert.Contains(t, out, "ml/damaged:v1: failed: layer "+damaged.Hex[:12])
	assert.Equal(t, limited, w.entry("ml/limited:v1").Digest)
	assert.Nil(t, w.entry("ml/damaged:v1"))
	assert.False(t, w.entry("ml/app:v9").Missing)

	w.Intercept.Store(nil)
	w.lock(0)
	assert.Equal(t, "2.51.0", w.entry("ml/damaged:v1").Files.Ray)
}

func TestOnlyAllowedRegistriesAreContacted(t *testing.T) {
	t.Parallel()
	w, other := newWorld(t, false), newWorld(t, false)
	w.push("ml/app:v1", w.withRay("2.54.0"))
	w.write(".raygate.yaml", fmt.Sprintf("images: {allowedRegistries: [%q]}\n", w.Host))
	w.write("cluster.yaml", registry.Cluster(w.ref("ml/app:v1"), other.ref("ml/app:v1"), "me:hunter2@"+w.ref("ml/app:v1")))
	out := w.lock(1)
	assert.Contains(t, out, other.ref("ml/app:v1")+": not allowed")
	assert.Contains(t, out, "does not parse")
	assert.NotContains(t, out, "hunter2")
	assert.Zero(t, other.Requests.Load())
	assert.NotNil(t, w.entry("ml/app:v1"))
}

func TestIndexesLayoutsAndArchives(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	arm, err := registry.Image("arm64", v1.Config{}, w.layer("zst", environment("usr/local", "3.12", "2.53.0")))
	require.NoError(t, err)
	on := func(image v1.Image, system, architecture string) mutate.IndexAddendum {
		return mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: system, Architecture: architecture}}}
	}
	index := mutate.AppendManifests(empty.Index, on(empty.Image, "unknown", "unknown"), on(arm, "linux", "arm64"), on(w.withRay("2.54.0"), "linux", "amd64"))
	dir, err := layout.Write(w.path("layout"), empty.Index)
	require.NoError(t, err)
	require.NoError(t, dir.AppendImage(arm))
	require.NoError(t, dir.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": "multi"})))
	tag, err := name.NewTag(w.ref("ml/app:saved"))
	require.NoError(t, err)
	saved := w.withRay("2.50.0")
	require.NoError(t, tarball.WriteToFile(w.path("saved.tar"), tag, saved))

	w.use("ml/app:multi", "ml/app:saved")
	w.lock(0, "--from", w.ref("ml/app:multi")+"=layout", "--from", w.ref("ml/app:saved")+"=saved.tar")
	assert.Zero(t, w.Requests.Load())
	assert.Equal(t, []string{"linux/amd64", "linux/arm64"}, w.entry("ml/app:multi").Platforms)
	assert.Equal(t, "2.54.0", w.entry("ml/app:multi").Files.Ray)
	assert.Equal(t, "2.50.0", w.entry("ml/app:saved").Files.Ray)
	assert.Contains(t, w.lock(2, "--from", w.ref("ml/app:other")+"=saved.tar"), "which no Ray object in the input uses")

	require.NoError(t, w.Push("ml/app:multi", index))
	w.push("ml/app:saved", saved)
	w.lock(0, "--check")
	w.lock(0, "--platform=linux/arm64")
	assert.Equal(t, "2.53.0", w.entry("ml/app:multi").Files.Ray)
}
