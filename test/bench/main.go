// Command bench runs raygate and its peers side by side on loopback, and prints how they compare. It needs Linux.
//
//	go run ./test/bench [files] [growth] [webhook] [soak] [heavy] [cluster] [nodes] [images]
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

// bench holds what the parts share.
type bench struct {
	scope   *process.Scope
	raygate string
}

func main() {
	b := &bench{scope: must(process.NewScope())}
	defer b.scope.Close()
	b.raygate = must(tools.Build(b.scope.Dir))
	fmt.Printf("%d cores, %s\n", runtime.NumCPU(), runtime.Version())
	for _, part := range []struct {
		name string
		run  func()
	}{{"files", b.files}, {"growth", b.growth}, {"webhook", b.webhook}, {"soak", b.soak}, {"heavy", b.heavy}, {"cluster", b.cluster}, {"nodes", b.nodes}, {"images", b.images}} {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], part.name) {
			fmt.Printf("\n%s\n", part.name)
			part.run()
		}
	}
}

// build compiles a package of the module in a folder of the checkout.
func (b *bench) build(module, pkg string) string {
	binary := b.scope.Path(filepath.Base(pkg))
	cmd := exec.Command("go", "build", "-ldflags", "-s -w", "-o", binary, pkg)
	cmd.Dir, cmd.Stderr = filepath.Join(tools.Root(), module), os.Stderr
	check(cmd.Run())
	return binary
}

// compare prints one figure of raygate's beside another, with the ratio and its target, such as "<= 0.5".
func compare(what, unit string, ours float64, peer string, theirs float64, relation string, target float64) {
	ratio, verdict := ours/theirs, "met"
	if relation == "<=" && ratio > target || relation == ">=" && ratio < target {
		verdict = "MISSED"
	}
	fmt.Printf("  %-36s %8.1f %-5s  %-12s %8.1f   ratio %5.2f  (target %s %g: %s)\n", what, ours, unit, peer, theirs, ratio, relation, target, verdict)
}

func median[T any](samples []T, figure func(T) float64) float64 {
	figures := make([]float64, len(samples))
	for i, sample := range samples {
		figures[i] = figure(sample)
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

// check ends the run. The scope's processes end with it.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
