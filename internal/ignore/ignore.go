// Package ignore matches paths against patterns in the syntax of .gitignore.
package ignore

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules is a list of patterns, of which the last that matches decides. All paths are absolute.
type Rules []rule

type rule struct {
	// glob is matched against the path below dir, or with byName against its last element.
	dir, glob                    string
	byName, foldersOnly, negated bool
}

// Parse reads the patterns that a user has given, relative to a folder. Unlike git's, they may lead out of it.
func Parse(dir string, patterns []string) (Rules, error) {
	var rules Rules
	for _, pattern := range patterns {
		r := parse(dir, strings.TrimPrefix(pattern, dir))
		if r.glob == "" || !doublestar.ValidatePattern(r.glob) {
			return nil, fmt.Errorf("%q is not a pattern", pattern)
		}
		for r.glob = path.Clean(r.glob); strings.HasPrefix(r.glob, "../"); {
			r.dir, r.glob = filepath.Dir(r.dir), r.glob[len("../"):]
		}
		rules = append(rules, r)
	}
	return rules, nil
}

// Git has no alternatives in braces.
var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

// With returns the rules followed by those of a folder's .gitignore.
func (rules Rules) With(dir, gitignore string) Rules {
	rules = slices.Clip(rules)
	for line := range strings.Lines(strings.TrimPrefix(gitignore, "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line != "" && line[0] != '#' {
			rules = append(rules, parse(dir, literalBraces.Replace(line)))
		}
	}
	return rules
}

func parse(dir, pattern string) rule {
	r := rule{dir: dir}
	pattern, r.negated = strings.CutPrefix(pattern, "!")
	pattern, r.foldersOnly = strings.CutSuffix(pattern, "/")
	// Git's dir/** matches what is in the folder, and not the folder.
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	r.glob, r.byName = strings.TrimPrefix(pattern, "/"), !strings.Contains(pattern, "/")
	return r
}

// Match reports whether a file or folder is ignored for its own sake.
func (rules Rules) Match(name string, folder bool) bool {
	for _, r := range slices.Backward(rules) {
		below, inside := strings.CutPrefix(name, strings.TrimSuffix(r.dir, string(filepath.Separator))+string(filepath.Separator))
		if r.byName {
			below = filepath.Base(name)
		}
		if inside = inside || r.byName || strings.HasPrefix(r.glob, "**/"); inside && (folder || !r.foldersOnly) {
			if ok, _ := doublestar.Match(r.glob, strings.TrimPrefix(filepath.ToSlash(below), "/")); ok {
				return !r.negated
			}
		}
	}
	return false
}

// Covers reports whether a path is ignored, or one of the folders between it and top.
func (rules Rules) Covers(top, name string, folder bool) bool {
	for ; len(rules) > 0 && !Within(top, name); name, folder = filepath.Dir(name), true {
		if rules.Match(name, folder) {
			return true
		}
	}
	return false
}

// Within reports whether a path is a folder or lies below it.
func Within(name, dir string) bool {
	relative, err := filepath.Rel(dir, name)
	return err != nil && dir == filepath.Dir(dir) || err == nil && filepath.IsLocal(relative)
}
