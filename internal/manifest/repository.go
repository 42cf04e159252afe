package manifest

import (
	"os"
	"path/filepath"
	"slices"

	"raygate.io/raygate/internal/ignore"
)

const gitignore = ".gitignore"

// RepositoryRoot returns the top folder of the git repository that holds an absolute path, or "".
func RepositoryRoot(path string) string {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		} else if path == filepath.Dir(path) {
			return ""
		}
	}
}

// gitignoreAbove returns what the repository ignores in a folder. Whoever names an ignored folder wants it checked,
// so rules that ignore all of it do not count.
func gitignoreAbove(dir string) ignore.Rules {
	root := RepositoryRoot(dir)
	var above []string
	for parent := dir; root != "" && parent != root; {
		parent = filepath.Dir(parent)
		above = append(above, parent)
	}
	var rules ignore.Rules
	for _, parent := range slices.Backward(above) {
		rules = withGitignore(rules, parent)
	}
	if rules.Covers(root, filepath.Join(dir, "any"), true) {
		return nil
	}
	return rules
}

func withGitignore(rules ignore.Rules, dir string) ignore.Rules {
	path := filepath.Join(dir, gitignore)
	if !isRegular(path) {
		return rules
	}
	text, _ := ReadFile(path) // Git too goes on without a file that it cannot read.
	return rules.With(dir, string(text))
}
