// Package tools finds the checkout and the programs that the tests run.
package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Root returns the checkout's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Path returns the path of a program that hack/tool.sh knows, installing it if necessary.
func Path(name string) (string, error) {
	return output("bash", "hack/tool.sh", name)
}

// ModuleDir returns the folder of a module that go.mod pins, such as KubeRay with its CRDs.
func ModuleDir(module string) (string, error) {
	if _, err := output("go", "mod", "download", module); err != nil {
		return "", err
	}
	return output("go", "list", "-m", "-f", "{{.Dir}}", module)
}

// ReleaseDir returns the folder of any release of a module.
func ReleaseDir(module, version string) (string, error) {
	// Outside the checkout, the download leaves go.sum alone.
	if _, err := output("go", "-C", os.TempDir(), "mod", "download", module+"@v"+version); err != nil {
		return "", err
	}
	return output("go", "-C", os.TempDir(), "list", "-m", "-f", "{{.Dir}}", module+"@v"+version)
}

// Build compiles raygate into dir and returns the binary's path.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "raygate")
	_, err := output("go", "build", "-ldflags", "-s -w", "-o", binary, "./cmd/webhook")
	return binary, err
}

// BuildStack compiles the one tool of a module under test/stack into dir, and returns the binary's path.
func BuildStack(module, dir string) (string, error) {
	binary := filepath.Join(dir, module)
	_, err := output("go", "-C", filepath.Join("test", "stack", module), "build", "-ldflags", "-s -w", "-o", binary, "tool")
	return binary, err
}

func output(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir = Root()
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}
