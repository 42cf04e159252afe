// Command generate writes the built-in schemas, from the CRDs in each KubeRay release's module, to the folder it is given.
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
		log.Fatal("usage: generate FOLDER")
	}
	for _, release := range schema.Releases {
		if err := generate(release.String(), os.Args[1]); err != nil {
			log.Fatal(err)
		}
	}
}

func generate(release, folder string) error {
	download := exec.Command("go", "mod", "download", "-json", "github.com/ray-project/kuberay/ray-operator@v"+release)
	// Outside the module, the download leaves go.sum alone.
	download.Dir, download.Stderr = os.TempDir(), os.Stderr
	out, err := download.Output()
	if err != nil {
		return fmt.Errorf("finding the module of KubeRay %s: %w: %s", release, err, out)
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
	return os.WriteFile(filepath.Join(folder, release+".json"), data, 0o644)
}
