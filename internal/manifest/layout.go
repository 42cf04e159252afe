package manifest

import (
	"path/filepath"

	"raygate.io/raygate/internal/yamldoc"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// layout knows which files belong to Helm or Kustomize, and so are not whole manifests. Paths are absolute.
type layout struct {
	patches map[string]bool
	charts  map[string]bool
	visited map[string]bool
}

func newLayout() *layout {
	return &layout{patches: map[string]bool{}, charts: map[string]bool{}, visited: map[string]bool{}}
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
