package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"raygate.io/raygate/test/internal/registry"
)

// images locks an image of two real Ray installs, beside gzip -t on the same layers.
func (b *bench) images() {
	const rounds = 3
	r := must(registry.Start(b.scope, false))
	defer r.Stop()
	dir := b.scope.Path("images")
	check(os.Mkdir(dir, 0o700))
	check(os.Setenv("DOCKER_CONFIG", dir))
	var layers []v1.Layer
	var files []string
	var size float64
	for _, version := range []string{"2.54.0", "2.52.1"} {
		files = append(files, filepath.Join(dir, version+".gz"))
		layer := must(registry.Layer(files[len(files)-1], registry.Folder(must(registry.RayInstall(version)), "opt/"+version)))
		layers, size = append(layers, layer), size+float64(must(layer.Size()))/1e6
	}
	image := must(registry.Image("amd64", v1.Config{Env: []string{"PATH=/opt/2.54.0/bin"}}, layers...))
	check(r.Push("bench:v1", image))

	type sample struct{ seconds, kib float64 }
	measurer := b.build(".", "./test/bench/measure")
	measure := func(args ...string) (s sample) {
		cmd := exec.Command(measurer, args...)
		cmd.Stderr = os.Stderr
		must(fmt.Sscan(string(must(cmd.Output())), &s.seconds, &s.kib))
		return s
	}
	// With --refresh, only the cache can spare a layer.
	lock := func(host string, cache int) sample {
		manifest := filepath.Join(dir, "cluster.yaml")
		check(os.WriteFile(manifest, []byte(registry.Cluster(host+"/bench:v1")), 0o600))
		return measure(b.raygate, "images", "lock", "--refresh", "--lock", filepath.Join(dir, "raygate.lock"), "--cache-dir", filepath.Join(dir, strconv.Itoa(cache)), manifest)
	}
	var ours, gzips []sample
	for round := range rounds {
		ours, gzips = append(ours, lock(r.Direct, round)), append(gzips, measure(append([]string{"gzip", "-t"}, files...)...))
	}
	rate := func(s sample) float64 { return size / s.seconds }
	compare(fmt.Sprintf("scan of %.0f MB in %d layers", size, len(layers)), "MB/s", median(ours, rate), "gzip -t", median(gzips, rate), ">=", 1)
	compare("peak memory", "MiB", median(ours, func(s sample) float64 { return s.kib / 1024 }), "limit", 128, "<=", 1)
	again := lock(r.Host, 0)
	fmt.Printf("  second run: %.2f s, %d bytes of layers fetched (target 0)\n", again.seconds, r.BlobBytes.Load()-must(image.Manifest()).Config.Size)
}
