// Command generate writes the built-in schema, from the CRDs of the KubeRay module in go.mod, to the file it is given.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	json "github.com/go-json-experiment/json"

	"raygate.io/raygate/internal/schema"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(file string) error {
	download := exec.Command("go", "mod", "download", "-json", "github.com/ray-project/kuberay/ray-operator")
	download.Stderr = os.Stderr
	out, err := download.Output()
	if err != nil {
		return fmt.Errorf("finding the KubeRay module: %w: %s", err, out)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(out, &module); err != nil {
		return err
	}
	set, err := schema.Load(filepath.Join(module.Dir, "config", "crd", "bases"))
	if err != nil {
		return err
	}
	data, err := set.Marshal()
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}
