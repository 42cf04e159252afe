package render

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// overlayOrigin traces a field to the last patch or setting that wrote it, or else to its base.
type overlayOrigin struct {
	overlay *kustomization

	mu      sync.Mutex
	objects map[string][]*manifest.Object
}

func (k *overlayOrigin) Name(*manifest.Document) string { return filepath.Dir(k.overlay.path) }

func (k *overlayOrigin) read(path string) []*manifest.Object {
	if k.objects == nil {
		k.objects = map[string][]*manifest.Object{}
	}
	if _, ok := k.objects[path]; !ok {
		k.objects[path] = manifest.ReadObjects(path)
	}
	return k.objects[path]
}

// wanted is the field to trace: the finding's own, or its nearest parent that was rendered.
type wanted struct {
	object *manifest.Object
	manifest.Spot
	steps []finding.Step
	node  *yaml.Node
}

func (k *overlayOrigin) Trace(_ *manifest.Document, o *manifest.Object, at manifest.Spot) manifest.Traced {
	k.mu.Lock()
	defer k.mu.Unlock()
	if o == nil {
		return lineOf(k.overlay.path, 1)
	}
	place, steps := o.Find(at.Field), at.Field.Steps()
	w := wanted{o, at, steps[:len(steps)-place.Missing], place.Value}
	w.Field = join("", w.steps)
	layers := k.overlay.layers()
	base := k.base(layers, o)
	for _, layer := range layers {
		for _, description := range k.read(layer.path) {
			if traced, ok := w.inSettings(description, base); ok {
				return traced
			}
			if traced, ok := k.inPatches(w, description, base); ok {
				return traced
			}
		}
	}
	if base == nil {
		return lineOf(k.overlay.path, 1)
	}
	return base.Trace(at)
}

func nameOf(object map[string]any) string { return text(object["metadata"], "name") }

// base returns the listed object that a rendered one was made from. Overlays may add to both ends of its name.
func (k *overlayOrigin) base(layers []*kustomization, o *manifest.Object) *manifest.Object {
	var best *manifest.Object
	fit := func(candidate *manifest.Object) int {
		score := 0
		if strings.Contains(nameOf(o.Value), nameOf(candidate.Value)) {
			score = 2 + 2*len(nameOf(candidate.Value))
		}
		if text(candidate.Value["metadata"], "namespace") == text(o.Value["metadata"], "namespace") {
			score++
		}
		return score
	}
	for _, layer := range layers {
		for _, path := range layer.resources {
			for _, candidate := range k.read(path) {
				if candidate.Kind == o.Kind && (best == nil || fit(candidate) > fit(best)) {
					best = candidate
				}
			}
		}
	}
	return best
}

// same reports whether a node that is written somewhere can be the rendered one.
func (w wanted) same(place yamldoc.Place) bool {
	return place.Missing == 0 && place.Value.Kind == w.node.Kind && place.Value.Value == w.node.Value
}

// inSettings looks at the keys of a kustomization that rewrite images, names and labels.
func (w wanted) inSettings(description, base *manifest.Object) (manifest.Traced, bool) {
	if base != nil && w.same(base.Find(w.Field)) || len(w.steps) == 0 {
		return manifest.Traced{}, false
	}
	var settings []finding.Path
	switch key := w.steps[len(w.steps)-1].Key; {
	case w.Field == "metadata.name":
		settings = []finding.Path{"namePrefix", "nameSuffix"}
	case w.Field == "metadata.namespace":
		settings = []finding.Path{"namespace"}
	case w.Field.Within("metadata"):
		settings = []finding.Path{finding.Path("commonLabels").Key(key), finding.Path("commonAnnotations").Key(key)}
		for i := range list(description.Value["labels"]) {
			settings = append(settings, finding.Path("labels").Index(i).Child("pairs").Key(key))
		}
	case key == "image":
		for i, entry := range list(description.Value["images"]) {
			if name := text(entry, "newName"); name != "" && strings.HasPrefix(w.node.Value, name) || name == "" && strings.HasPrefix(w.node.Value, text(entry, "name")) {
				for _, key := range []string{"newTag", "digest", "newName"} {
					settings = append(settings, finding.Path("images").Index(i).Child(key))
				}
			}
		}
	}
	for _, field := range settings {
		if place := description.Find(field); place.Missing == 0 && place.Value.Value != "" && strings.Contains(w.node.Value, place.Value.Value) {
			return description.Trace(manifest.Spot{Field: field}), true
		}
	}
	return manifest.Traced{}, false
}

func (k *overlayOrigin) inPatches(w wanted, description, base *manifest.Object) (manifest.Traced, bool) {
	for _, key := range []string{"patchesJson6902", "patches", "patchesStrategicMerge"} {
		for i, entry := range slices.Backward(list(description.Value[key])) {
			field, name := finding.Path(key).Index(i), text(entry, "path")
			var target any
			if fields, ok := entry.(map[string]any); ok {
				field, target = field.Child("patch"), fields["target"]
			} else if name, _ = entry.(string); strings.Contains(name, "\n") {
				name = ""
			}
			if !w.pickedBy(text(target, "kind"), text(target, "name")) {
				continue
			}
			patches := description.Within(field)
			if name != "" {
				patches = manifest.ReadDocuments(filepath.Join(filepath.Dir(description.Document.Source.Name), name))
			}
			for _, patch := range patches {
				if traced, ok := w.inPatch(patch, target != nil, base); ok {
					return traced, true
				}
			}
		}
	}
	return manifest.Traced{}, false
}

// pickedBy takes a kind or a name that is a regular expression to match.
func (w wanted) pickedBy(kind, name string) bool {
	const special = `*+?|[(\`
	return (kind == "" || kind == w.object.Kind || strings.ContainsAny(kind, special)) &&
		(strings.Contains(nameOf(w.object.Value), name) || strings.ContainsAny(name, special))
}

func (w wanted) inPatch(patch *manifest.Document, targeted bool, base *manifest.Object) (manifest.Traced, bool) {
	for _, o := range patch.Objects {
		// Kustomize merges mappings, so one that the base has too is the base's. The lists of a custom resource it replaces.
		inList := slices.ContainsFunc(w.steps, func(s finding.Step) bool { return s.Index >= 0 })
		merged := w.node.Kind == yaml.MappingNode && !inList && base != nil && base.Find(w.Field).Missing == 0
		if (targeted || w.pickedBy(o.Kind, nameOf(o.Value))) && !merged && w.same(o.Find(w.Field)) {
			return o.Trace(w.Spot), true
		}
	}
	for _, root := range patch.Roots {
		operations := yamldoc.NewLocator(root)
		for i := range slices.Backward(operations.Find("").Value.Content) {
			operation := finding.Path("").Index(i)
			pointer := operations.Find(operation.Child("path"))
			if below, ok := w.below(pointer.Value.Value); ok && pointer.Missing == 0 {
				if place := operations.Find(join(operation.Child("value"), below)); w.same(place) {
					return manifest.Traced{File: patch.Source.Name, Location: patch.LocateNode(place.Node())}, true
				}
			}
		}
	}
	return manifest.Traced{}, false
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// below returns the steps that lead from a JSON Pointer to the field, if it lies there.
func (w wanted) below(pointer string) ([]finding.Step, bool) {
	tokens := strings.Split(pointer, "/")[1:]
	if len(tokens) > len(w.steps) {
		return nil, false
	}
	for i, token := range tokens {
		step := w.steps[i]
		if step.Index >= 0 && token != "-" && token != strconv.Itoa(step.Index) || step.Index < 0 && pointerEscapes.Replace(token) != step.Key {
			return nil, false
		}
	}
	return w.steps[len(tokens):], true
}
