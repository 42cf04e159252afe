package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/policy"
)

// defaultPolicyFile is looked for when no policy is named.
const defaultPolicyFile = ".raygate.yaml"

// findPolicy returns the named policy file, else the nearest default one from the working directory up to the
// repository's root, else "". Outside a repository, the search ends below a folder in which anyone may write.
func findPolicy(named string) string {
	if named != "" {
		return named
	}
	workDir, _ := os.Getwd() // Without one, only the first place is tried.
	root := manifest.RepositoryRoot(workDir)
	for dir, relative := workDir, "."; ; dir, relative = filepath.Dir(dir), filepath.Join(relative, "..") {
		if info, err := os.Stat(dir); dir != workDir && root == "" && (err != nil || info.Mode().Perm()&0o002 != 0) {
			return ""
		}
		path := filepath.Join(dir, defaultPolicyFile)
		if info, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			// Where the working directory was reached through a link, .. leads elsewhere.
			if short, err := os.Lstat(filepath.Join(relative, defaultPolicyFile)); err == nil && os.SameFile(info, short) {
				return filepath.Join(relative, defaultPolicyFile)
			}
			return path
		}
		if dir == root || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// listedCharts returns the policy's charts, with paths that are relative to the working directory.
func listedCharts(p *policy.Policy, policyFile string) []policy.Chart {
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(filepath.Dir(policyFile), path)
	}
	charts := slices.Clone(p.Validate.Charts)
	for i := range charts {
		c := &charts[i]
		c.Path, c.Values = resolve(c.Path), slices.Clone(c.Values)
		for j, values := range c.Values {
			c.Values[j] = resolve(values)
		}
	}
	return charts
}
