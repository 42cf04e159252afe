// Command raygate is an admission webhook and offline validator for KubeRay objects.
package main

import (
	"os"

	"raygate.io/raygate/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[0], os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
