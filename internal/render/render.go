// Package render runs the user's own Helm and Kustomize on the charts and overlays of the input, and traces what
// they print back to the files that it came from.
package render

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/policy"
)

// Result is the input once it has been rendered.
type Result struct {
	// Sources has what was rendered in the place of the files that it was rendered from.
	Sources   []*manifest.Source
	Failures  []Failure
	Unchecked []manifest.Gap
}

// Failure is a chart or an overlay that does not render.
type Failure struct {
	File  string
	Fault manifest.Fault
}

// outcome is that of one chart or overlay.
type outcome struct {
	source  *manifest.Source
	failure *Failure
	gap     *manifest.Gap
	// covered holds the files that are judged through the source.
	covered []string
}

// target is a chart with its values, or an overlay.
type target interface {
	render(ctx context.Context, input *manifest.Input) (outcome, error)
	// gap says what goes unchecked without rendering, beyond the templates and patches themselves. It may be nil.
	gap() *manifest.Gap
}

func targets(input *manifest.Input, listed []policy.Chart) []target {
	return append(findCharts(input, listed), findOverlays(input)...)
}

// Skip returns the input as it is, with what goes unchecked since nothing is rendered.
func Skip(input *manifest.Input, listed []policy.Chart) Result {
	result := Result{Sources: input.Sources}
	for _, t := range targets(input, listed) {
		if gap := t.gap(); gap != nil && !slices.Contains(result.Unchecked, *gap) {
			result.Unchecked = append(result.Unchecked, *gap)
		}
	}
	return result
}

// Run renders the input's charts and overlays, and the listed charts that belong to it. The paths of those must be
// relative to the working directory.
func Run(ctx context.Context, input *manifest.Input, listed []policy.Chart) (Result, error) {
	all := targets(input, listed)
	outcomes := make([]outcome, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range all {
		group.Go(func() (err error) {
			outcomes[i], err = t.render(ctx, input)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	var result Result
	covered := map[string]bool{}
	for _, o := range outcomes {
		for _, path := range o.covered {
			covered[absolute(path)] = true
		}
		switch {
		case o.source != nil:
			result.Sources = append(result.Sources, o.source)
		case o.failure != nil && !slices.Contains(result.Failures, *o.failure):
			result.Failures = append(result.Failures, *o.failure)
		case o.gap != nil:
			result.Unchecked = append(result.Unchecked, *o.gap)
		}
	}
	plain := slices.DeleteFunc(slices.Clone(input.Sources), func(s *manifest.Source) bool { return s.Found && !s.Stream && covered[absolute(s.Name)] })
	result.Sources = append(plain, result.Sources...)
	return result, nil
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// subject is what a file has to do with raygate.
type subject int

const (
	unrelated subject = iota
	// standIns are rendered for the sake of the Ray objects, but are no concern of raygate's if they fail to.
	standIns
	ray
)

func subjectOf(path string) subject {
	switch doc := manifest.ReadText(path); {
	case doc.Mentions("ray.io", "Ray") && manifest.AboutRay(doc.Raw):
		return ray
	case doc.Mentions("kueue.x-k8s.io/v1"):
		return standIns
	}
	return unrelated
}

// firstObject returns the first mapping in a file, or nil.
func firstObject(path string) *manifest.Object {
	if objects := manifest.ReadObjects(path); len(objects) > 0 {
		return objects[0]
	}
	return nil
}

// lineOf returns a line of a file.
func lineOf(path string, line int) manifest.Traced {
	return manifest.Traced{File: path, Location: manifest.ReadText(path).LocateLine(line)}
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func text(value any, key string) string {
	fields, _ := value.(map[string]any)
	s, _ := fields[key].(string)
	return s
}
