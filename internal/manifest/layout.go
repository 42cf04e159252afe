package manifest

import (
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"raygate.io/raygate/internal/ignore"
	"raygate.io/raygate/internal/yamldoc"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// layout knows which files belong to Helm or Kustomize, and so are not whole manifests. Paths are absolute.
type layout struct {
	patches map[string]bool
	charts  map[string]bool
	visited map[string]bool

	workDir string
	// walked holds the folders whose kustomizations have all been read. The rest are searched for on demand.
	walked []string
	search sync.Mutex
}

func newLayout(workDir string) *layout {
	return &layout{workDir: workDir, patches: map[string]bool{}, charts: map[string]bool{}, visited: map[string]bool{}}
}

// ListedAsPatch reports whether any kustomization in its repository lists a found file as a patch. That takes a
// search of the repository, so it is only for a file that would otherwise draw a finding.
func (s *Source) ListedAsPatch() bool {
	l := s.layout
	if l == nil {
		return false
	}
	l.search.Lock()
	defer l.search.Unlock()
	within := func(dir string) bool { return ignore.Within(s.path, dir) }
	root, budget := RepositoryRoot(filepath.Dir(s.path)), math.MaxInt
	if root == "" && within(l.workDir) {
		root, budget = l.workDir, maxEntriesOutsideRepository
	}
	if root != "" && !slices.ContainsFunc(l.walked, func(dir string) bool { return ignore.Within(root, dir) }) {
		l.walked = append(slices.Clip(l.walked), root)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // What cannot be read lists nothing.
			switch budget--; {
			case budget < 0:
				return fs.SkipAll
			case err != nil || entry.IsDir() && slices.Contains(toolFolders, entry.Name()):
				return fs.SkipDir
			case slices.Contains(kustomizationNames, entry.Name()):
				l.readKustomization(path)
			}
			return nil
		})
	}
	return l.patches[s.path]
}

// maxEntriesOutsideRepository keeps a run in a home folder from searching all of it.
const maxEntriesOutsideRepository = 20_000

// KustomizationIn returns the path of a folder's kustomization, or "".
func KustomizationIn(dir string) string {
	for _, name := range kustomizationNames {
		if path := filepath.Join(dir, name); isRegular(path) {
			return path
		}
	}
	return ""
}

// inChart reports whether a folder lies within a Helm chart's templates.
func (l *layout) inChart(dir string) bool {
	inside, known := l.charts[dir]
	if parent := filepath.Dir(dir); !known && parent != dir {
		inside = filepath.Base(dir) == "templates" && isRegular(filepath.Join(parent, "Chart.yaml")) || l.inChart(parent)
		l.charts[dir] = inside
	}
	return inside
}

// readAbove reads the kustomizations in the folders above a path, which a walk from there would not meet.
func (l *layout) readAbove(path string) {
	for dir := filepath.Dir(path); !l.visited[dir]; dir = filepath.Dir(dir) {
		l.visited[dir] = true
		for _, name := range kustomizationNames {
			l.readKustomization(filepath.Join(dir, name))
		}
	}
}

// readKustomization notes the patch files that a kustomization names. Its faults are Kustomize's to report.
func (l *layout) readKustomization(path string) {
	if !isRegular(path) {
		return
	}
	_ = (&Source{Name: path}).split(func(c *Chunk) bool {
		doc, err := yamldoc.Parse(string(c.body()))
		if err != nil {
			return true
		}
		fields, _ := doc.Value.(map[string]any)
		for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			patches, _ := fields[key].([]any)
			for _, patch := range patches {
				if entry, ok := patch.(map[string]any); ok {
					patch = entry["path"]
				}
				if name, ok := patch.(string); ok {
					l.patches[filepath.Join(filepath.Dir(path), name)] = true
				}
			}
		}
		return true
	})
}
