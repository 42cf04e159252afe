// Command raygate is an admission webhook and offline validator for KubeRay objects.
package main

import (
	"os"
	"runtime"

	"raygate.io/raygate/internal/cli"
)

func main() {
	// Libraries link the heap profiler in, and raygate never reads its samples.
	runtime.MemProfileRate = 0
	os.Exit(cli.Run(os.Args[0], os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
