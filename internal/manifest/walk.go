package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// toolFolders hold what tools have fetched or keep for themselves, and are not entered unless they are named.
var toolFolders = []string{".git", ".hg", ".svn", ".terraform", ".venv", "node_modules"}

// Find returns the sources behind paths, each once: in the order given, and by name within a folder.
// With asFound, named files are treated like those in a folder.
func Find(paths []string, stdin io.Reader, asFound bool) ([]*Source, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	f := finder{workDir: workDir, asFound: asFound, seen: map[string]*Source{}, layout: newLayout(), room: &atomic.Int64{}}
	f.room.Store(rememberedBytes)
	for _, path := range paths {
		if path == "-" {
			err = f.stdin(stdin)
		} else {
			err = f.named(path)
		}
		if err != nil {
			return nil, err
		}
	}
	// A kustomization may name a patch in a folder that was walked before it.
	for path, source := range f.seen {
		if source.Found {
			source.inChart, source.patch = f.layout.inChart(filepath.Dir(path)), f.layout.patches[path]
		}
	}
	return f.sources, nil
}

type finder struct {
	workDir string
	asFound bool
	sources []*Source
	// seen is keyed by absolute path.
	seen   map[string]*Source
	layout *layout
	room   *atomic.Int64
}

func (f *finder) stdin(r io.Reader) error {
	if f.seen["-"] != nil {
		return nil
	}
	data, err := readAll("standard input", r)
	f.seen["-"] = &Source{Name: StdinName, Stream: true, held: data}
	f.sources = append(f.sources, f.seen["-"])
	return err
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
		f.layout.readAbove(f.absolute(path))
		return f.walk(path)
	case mode.IsRegular():
		if f.asFound {
			f.layout.readAbove(f.absolute(path))
		}
		f.add(path, f.asFound)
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
func (f *finder) walk(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir():
			if !slices.Contains(toolFolders, name) {
				if err := f.walk(path); err != nil {
					return err
				}
			}
		case slices.Contains(kustomizationNames, name):
			f.layout.readKustomization(f.absolute(path))
		case isManifestName(name) && (entry.Type().IsRegular() || isRegular(path)):
			f.add(path, true)
		}
	}
	return nil
}

func (f *finder) add(path string, found bool) *Source {
	key := f.absolute(path)
	source := f.seen[key]
	if source == nil {
		source = &Source{Name: filepath.Clean(path), Found: true, room: f.room}
		f.seen[key], f.sources = source, append(f.sources, source)
	}
	source.Found = source.Found && found
	return source
}

func (f *finder) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.workDir, path)
}

func isManifestName(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".yaml" || ext == ".yml" || ext == ".json"
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
