package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"raygate.io/raygate/internal/ignore"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/finding"
)

// kustomization is one file of Kustomize's, with what it refers to.
type kustomization struct {
	path string
	// fields is empty if the file does not parse.
	fields map[string]any
	// bases has the kustomizations that it builds on, resources the manifests that it lists, and files all that it reads.
	bases            []*kustomization
	resources, files []string
	// obstacle says what it needs that --render does not allow.
	obstacle string
	isBase   bool
}

// library holds the kustomizations that have been read, by their absolute paths.
type library map[string]*kustomization

// findOverlays returns the kustomizations of the input on which no other builds.
func findOverlays(input *manifest.Input) []target {
	read := library{}
	var found []*kustomization
	for _, path := range input.Kustomizations {
		if k := read.get(path); !slices.Contains(found, k) {
			found = append(found, k)
		}
	}
	var overlays []target
	for _, k := range found {
		if !k.isBase && k.fields["kind"] != "Component" {
			overlays = append(overlays, k)
		}
	}
	return overlays
}

var (
	// listKeys have a list of paths, and pathKeys are the keys of a path, or a list of them, at any depth.
	listKeys = []string{"resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators", "patchesStrategicMerge"}
	pathKeys = []string{"path", "files", "envs", "env"}
	remote   = regexp.MustCompile(`^(?:[\w+]+://|git::|[\w.-]+@[\w.-]+[:/]|(?:[\w-]+\.)+[a-z]+[:/])`)
)

func (read library) get(path string) *kustomization {
	if k := read[absolute(path)]; k != nil {
		return k
	}
	k := &kustomization{path: path}
	read[absolute(path)] = k
	if o := firstObject(path); o != nil {
		k.fields = o.Value
	}
	for _, key := range listKeys {
		for _, entry := range list(k.fields[key]) {
			if name, ok := entry.(string); ok {
				k.refer(read, name, key)
			}
		}
	}
	manifest.Visit(k.fields, func(_ finding.Path, fields map[string]any) {
		for _, key := range pathKeys {
			for _, entry := range append(list(fields[key]), fields[key]) {
				if name, ok := entry.(string); ok {
					k.refer(read, name[strings.IndexByte(name, '=')+1:], key)
				}
			}
		}
	})
	if k.fields["helmCharts"] != nil || k.fields["helmChartInflationGenerator"] != nil {
		k.obstacle = "Helm, which may fetch charts"
	}
	return k
}

func (k *kustomization) refer(read library, name, key string) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(filepath.Dir(k.path), name)
	}
	info, err := os.Stat(path)
	switch {
	case strings.Contains(name, "\n"):
	case remote.MatchString(name) && (err != nil || strings.Contains(name, "://")):
		k.obstacle = "the network"
	case err != nil:
	case !info.IsDir():
		if k.files = append(k.files, path); key == "resources" {
			k.resources = append(k.resources, path)
		}
	case manifest.KustomizationIn(path) != "":
		base := read.get(manifest.KustomizationIn(path))
		// Of kustomizations that build on one another in a circle, one must be left for Kustomize to refuse.
		if !slices.Contains(base.layers(), k) {
			k.bases, base.isBase = append(k.bases, base), true
		}
	}
}

// layers returns the kustomization and all that it builds on, those first that have the last word.
func (k *kustomization) layers() []*kustomization {
	layers := []*kustomization{k}
	for i := 0; i < len(layers); i++ {
		for _, base := range slices.Backward(layers[i].bases) {
			if !slices.Contains(layers, base) {
				layers = append(layers, base)
			}
		}
	}
	return layers
}

func (k *kustomization) subject() subject {
	found := unrelated
	for _, layer := range k.layers() {
		if slices.ContainsFunc(list(layer.fields["helmCharts"]), func(c any) bool { return text(c, "name") == manifest.RayChart }) ||
			patchesRay.Match(manifest.ReadText(layer.path).Raw) {
			return ray
		}
		for _, file := range layer.files {
			if found = max(found, subjectOf(file)); found == ray {
				return ray
			}
		}
	}
	return found
}

var patchesRay = regexp.MustCompile(`\bkind["']?:\s*["']?Ray(Cluster|Job|Service|CronJob)\b`)

// inertKeys are those of a kustomization that changes none of the objects which it lists.
var inertKeys = []string{"apiVersion", "kind", "metadata", "resources", "bases", "crds", "sortOptions", "buildMetadata"}

func (k *kustomization) gap() *manifest.Gap {
	for _, layer := range k.layers() {
		for key := range layer.fields {
			if slices.Contains(inertKeys, key) {
				continue
			} else if k.subject() != ray {
				return nil
			}
			return &manifest.Gap{File: k.path, Reason: "what the overlay makes of its Ray objects is checked only with --render"}
		}
	}
	return nil
}

func (k *kustomization) render(ctx context.Context, input *manifest.Input) (outcome, error) {
	subject := k.subject()
	if subject == unrelated && k.fields != nil {
		return outcome{}, nil
	}
	blocked := func(obstacle string) outcome {
		if subject != ray {
			return outcome{}
		}
		return outcome{gap: &manifest.Gap{File: k.path, Reason: fmt.Sprintf("the overlay needs %s, and --render does not allow that; pipe `kustomize build` to raygate", obstacle)}}
	}
	var files []string
	for _, layer := range k.layers() {
		if files = append(files, layer.files...); layer.obstacle != "" {
			return blocked(layer.obstacle), nil
		}
	}
	program, args := "kustomize", []string{"build", absolute(filepath.Dir(k.path))}
	if _, err := exec.LookPath(program); err != nil {
		if _, err := exec.LookPath("kubectl"); err == nil {
			program, args[0] = "kubectl", "kustomize"
		}
	}
	if k.sharesFiles(input) {
		args = append(args, "--load-restrictor=LoadRestrictionsNone")
	}
	output, err := run(ctx, program, args...)
	said, refused := errors.AsType[refusal](err)
	switch {
	case refused && said.needsNetwork():
		return blocked("the network"), nil
	case refused && (strings.Contains(string(said), "plugins disabled") || strings.Contains(string(said), "unable to load external plugin")):
		return blocked("a plugin"), nil
	case refused && (subject == ray || k.fields == nil && k.besideRay()):
		return outcome{failure: k.failure(said)}, nil
	case refused:
		return outcome{}, nil
	case err != nil:
		return outcome{}, err
	}
	return outcome{source: input.Rendered(k.path, output, &overlayOrigin{overlay: k}), covered: files}, nil
}

// besideRay guesses the subject of a kustomization that does not parse, from the files and folders that its words name.
func (k *kustomization) besideRay() bool {
	guess := &kustomization{path: k.path}
	for _, name := range strings.FieldsFunc(string(manifest.ReadText(k.path).Raw), func(r rune) bool { return strings.ContainsRune(" \t\r\n[],\"'", r) }) {
		guess.refer(library{}, name, "resources")
	}
	return guess.subject() == ray
}

// sharesFiles reports whether the overlay reads files from beyond a kustomization's own folder, all of them within
// the repository. Kustomize allows that only on request, which Flux always makes.
func (k *kustomization) sharesFiles(input *manifest.Input) bool {
	resolved := func(path string) string {
		target, _ := filepath.EvalSymlinks(absolute(path))
		return cmp.Or(target, absolute(path))
	}
	roots := append([]string{"."}, input.Roots...)
	if root := manifest.RepositoryRoot(absolute(filepath.Dir(k.path))); root != "" {
		roots = []string{root}
	}
	shares := false
	for _, layer := range k.layers() {
		// The files that a transformer's own configuration names are not known here.
		if layer.fields["transformers"] != nil || layer.fields["generators"] != nil || layer.fields["validators"] != nil {
			return false
		}
		for _, file := range layer.files {
			if !slices.ContainsFunc(roots, func(root string) bool { return ignore.Within(resolved(file), resolved(root)) }) {
				return false
			}
			shares = shares || !ignore.Within(resolved(file), resolved(filepath.Dir(layer.path)))
		}
	}
	return shares
}

// failure points at the entry that Kustomize names, if it names one.
func (k *kustomization) failure(said refusal) *Failure {
	at := lineOf(k.path, 1)
	if o := firstObject(k.path); o != nil {
		for _, key := range append([]string{"patches"}, listKeys...) {
			for i, entry := range list(o.Value[key]) {
				name, _ := entry.(string)
				if name = cmp.Or(name, text(entry, "path")); name != "" && strings.Contains(string(said), name) {
					at = o.Trace(manifest.Spot{Field: finding.Path(key).Index(i)})
				}
			}
		}
	}
	return &Failure{at.File, manifest.Fault{
		Location: at.Location, Message: "kustomize cannot build the overlay: " + manifest.ReadText(k.path).Conceal(said.brief()),
		Fix: fmt.Sprintf("run `kustomize build %s`, and correct what it names", filepath.Dir(k.path)),
	}}
}
