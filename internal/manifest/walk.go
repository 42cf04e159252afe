package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"raygate.io/raygate/internal/ignore"
)

// toolFolders hold what tools have fetched or keep for themselves, and are not entered unless they are named.
var toolFolders = []string{".git", ".hg", ".svn", ".terraform", ".venv", "node_modules"}

// Search says how to find the input.
type Search struct {
	// AsFound has named files treated like those in a folder.
	AsFound bool
	// StdinName, if set, is what standard input is called.
	StdinName string
	// Exclude holds the patterns for what a walk passes over, and ExcludeAlways those that hold for named files too.
	Exclude, ExcludeAlways ignore.Rules
	// Variables has values for placeholders.
	Variables map[string]string
}

// Input is what a search has found.
type Input struct {
	// Sources has each file or stream once: in the order given, and by name within a folder.
	Sources []*Source
	// Charts and Kustomizations hold the paths of the files that describe those.
	Charts, Kustomizations []string
	// Roots holds the absolute paths of the folders that were walked.
	Roots     []string
	variables map[string]string
}

// Find returns the sources behind paths. With asFound, named files are treated like those in a folder.
func Find(paths []string, stdin io.Reader, asFound bool) ([]*Source, error) {
	input, err := Search{AsFound: asFound}.Run(paths, stdin)
	return input.Sources, err
}

// Run finds the input behind paths.
func (s Search) Run(paths []string, stdin io.Reader) (Input, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return Input{}, err
	}
	f := finder{Search: s, workDir: workDir, seen: map[string]*Source{}, layout: newLayout(workDir), room: &atomic.Int64{}}
	f.room.Store(rememberedBytes)
	for _, path := range paths {
		if path == "-" {
			err = f.stdin(stdin)
		} else {
			err = f.named(path)
		}
		if err != nil {
			return Input{}, err
		}
	}
	// A kustomization may name a patch in a folder that was walked before it.
	for path, source := range f.seen {
		if source.Found {
			source.path, source.layout = path, f.layout
			source.inChart, source.patch = f.layout.inChart(filepath.Dir(path)), f.layout.patches[path]
		}
	}
	f.input.variables, f.layout.walked = s.Variables, f.input.Roots
	return f.input, nil
}

type finder struct {
	Search
	workDir string
	input   Input
	// seen is keyed by absolute path.
	seen      map[string]*Source
	readStdin bool
	layout    *layout
	room      *atomic.Int64
}

func (f *finder) stdin(r io.Reader) error {
	if f.readStdin {
		return nil
	}
	f.readStdin = true
	data, err := readAll("standard input", r)
	source := &Source{Name: cmp.Or(f.StdinName, StdinName), Stream: true, held: data, variables: f.Variables}
	if f.StdinName != "" {
		if f.excludes(f.StdinName) {
			return err
		}
		f.classify(source, f.AsFound)
		f.seen[f.absolute(f.StdinName)] = source
	}
	f.input.Sources = append(f.input.Sources, source)
	return err
}

func (f *finder) excludes(named string) bool {
	path := f.absolute(named)
	return f.ExcludeAlways.Covers(f.workDir, path, false) || f.AsFound && f.Exclude.Covers(cmp.Or(RepositoryRoot(f.workDir), f.workDir), path, false)
}

func (f *finder) named(path string) error {
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", path, pathErr.Err)
	} else if err != nil {
		return err
	}
	switch mode := info.Mode(); {
	case mode.IsDir():
		root := f.absolute(path)
		if f.ExcludeAlways.Covers(f.workDir, root, true) {
			return nil
		}
		f.layout.readAbove(root)
		f.input.Roots = append(f.input.Roots, root)
		return f.walk(path, gitignoreAbove(root))
	case mode.IsRegular():
		if f.excludes(path) {
			return nil
		}
		if f.AsFound {
			f.layout.readAbove(f.absolute(path))
		}
		if !f.describes(path) || !f.AsFound {
			f.add(path, f.AsFound)
		}
		return nil
	case mode&fs.ModeNamedPipe != 0:
		source := f.add(path, false)
		source.Stream = true
		source.held, err = source.Content()
		return err
	default:
		return fmt.Errorf("%s is not a file, a folder or a pipe", path)
	}
}

// walk follows links to files but not to folders, so it cannot loop.
func (f *finder) walk(dir string, ignored ignore.Rules) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == gitignore }) {
		ignored = withGitignore(ignored, f.absolute(dir))
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		form, known := formOf(name)
		switch {
		case entry.IsDir():
			if !slices.Contains(toolFolders, name) && !f.passesOver(path, true, ignored) {
				if err := f.walk(path, ignored); err != nil {
					return err
				}
			}
		case (!known || form == Markdown) && !slices.Contains(kustomizationNames, name):
		case f.passesOver(path, false, ignored) || !entry.Type().IsRegular() && !isRegular(path):
		case !f.describes(path):
			f.add(path, true)
		}
	}
	return nil
}

func (f *finder) passesOver(path string, folder bool, ignored ignore.Rules) bool {
	if len(ignored)+len(f.Exclude)+len(f.ExcludeAlways) == 0 {
		return false
	}
	path = f.absolute(path)
	return ignored.Match(path, folder) || f.Exclude.Match(path, folder) || f.ExcludeAlways.Match(path, folder)
}

// describes notes a file that describes a chart or a kustomization, and reports whether it is nothing more than
// that. A Chart.yaml may also pin a release.
func (f *finder) describes(path string) bool {
	switch name := filepath.Base(path); {
	case name == "Chart.yaml":
		f.input.Charts = append(f.input.Charts, path)
	case slices.Contains(kustomizationNames, name):
		f.input.Kustomizations = append(f.input.Kustomizations, path)
		f.layout.readKustomization(f.absolute(path))
		return true
	}
	return false
}

func (f *finder) add(path string, found bool) *Source {
	key := f.absolute(path)
	source := f.seen[key]
	if source == nil {
		source = &Source{Name: filepath.Clean(path), Found: true, room: f.room, variables: f.Variables}
		f.seen[key], f.input.Sources = source, append(f.input.Sources, source)
	}
	f.classify(source, source.Found && found)
	return source
}

// classify reads a named file as a manifest whatever its name, unless it is Markdown.
func (f *finder) classify(source *Source, found bool) {
	source.Found = found
	if source.Form, _ = formOf(source.Name); !found && source.Form != Markdown {
		source.Form = Manifest
	}
}

func (f *finder) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.workDir, path)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
