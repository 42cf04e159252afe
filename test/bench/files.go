package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"raygate.io/raygate/test/internal/tools"
)

type usage struct{ seconds, kib float64 }

func milliseconds(u usage) float64 { return u.seconds * 1000 }
func mebibytes(u usage) float64    { return u.kib / 1024 }

// alternate runs the commands in turn, so that a busy moment weighs on each alike. The first round warms the
// file cache, and is left out.
func alternate(measure string, rounds int, commands ...[]string) [][]usage {
	samples := make([][]usage, len(commands))
	for round := range rounds + 1 {
		for i, command := range commands {
			cmd := exec.Command(measure, command...)
			cmd.Stderr = os.Stderr
			var u usage
			must(fmt.Sscan(string(must(cmd.Output())), &u.seconds, &u.kib))
			if round > 0 {
				samples[i] = append(samples[i], u)
			}
		}
	}
	return samples
}

// folder writes each text to a file in a new folder.
func (b *bench) folder(texts ...string) string {
	dir := b.scope.Path("manifests")
	check(os.Mkdir(dir, 0o700))
	for i, text := range texts {
		check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), []byte(text), 0o600))
	}
	return dir
}

func jobs(count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = job(i, 1)
	}
	return texts
}

// raySchema writes the RayJob CRD's schema for kubeconform. Naming it keeps kubeconform off the network.
func (b *bench) raySchema() string {
	module := must(tools.ModuleDir("github.com/ray-project/kuberay/ray-operator"))
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct{ OpenAPIV3Schema json.RawMessage }
			}
		}
	}
	check(yaml.Unmarshal(must(os.ReadFile(filepath.Join(module, "config/crd/bases/ray.io_rayjobs.yaml"))), &crd))
	path := b.scope.Path("rayjob.json")
	check(os.WriteFile(path, crd.Spec.Versions[0].Schema.OpenAPIV3Schema, 0o600))
	return path
}

func (b *bench) files() {
	measure := b.build(".", "./test/bench/measure")
	kubeconform, schema := must(tools.BuildStack("kubeconform", b.scope.Dir)), b.raySchema()
	both := func(rounds int, path string) (ours, theirs []usage) {
		samples := alternate(measure, rounds,
			[]string{b.raygate, "validate", "--fail-on", "warning", path}, []string{kubeconform, "-summary", "-schema-location", schema, path})
		return samples[0], samples[1]
	}
	dir := b.folder(jobs(10_000)...)
	ours, theirs := both(7, dir)
	compare("10,000 files, time", "ms", median(ours, milliseconds), "kubeconform", median(theirs, milliseconds), "<=", 0.5)
	compare("10,000 files, peak memory", "MiB", median(ours, mebibytes), "kubeconform", median(theirs, mebibytes), "<=", 1)
	ours, theirs = both(41, filepath.Join(dir, "0.yaml"))
	compare("one file, time", "ms", median(ours, milliseconds), "kubeconform", median(theirs, milliseconds), "<=", 0.25)
}

func (b *bench) growth() {
	measure := b.build(".", "./test/bench/measure")
	for _, shape := range []struct {
		what  string
		size  int
		texts func(int) []string
	}{
		{"files", 5000, jobs},
		{"documents in a file", 5000, func(n int) []string { return []string{strings.Join(jobs(n), "---\n")} }},
		{"groups in an object", 500, func(n int) []string { return []string{unqueued(job(0, n))} }},
	} {
		run := func(n int) []string { return []string{b.raygate, "validate", b.folder(shape.texts(n)...)} }
		samples := alternate(measure, 3, run(10*shape.size), run(shape.size))
		what, tenth := fmt.Sprintf("%d %s", 10*shape.size, shape.what), fmt.Sprint("at ", shape.size)
		compare(what+", time", "ms", median(samples[0], milliseconds), tenth, median(samples[1], milliseconds), "<=", 10)
		compare(what+", memory", "MiB", median(samples[0], mebibytes), tenth, median(samples[1], mebibytes), "<=", 10)
	}
}
