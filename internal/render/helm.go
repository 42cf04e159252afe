package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raygate.io/raygate/internal/ignore"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/policy"
)

// chart is a Helm chart with one set of values.
type chart struct {
	policy.Chart
	listed bool
}

// findCharts returns the listed charts that have a file in the input, then the charts that were found and are
// neither listed nor part of another.
func findCharts(input *manifest.Input, listed []policy.Chart) []target {
	var charts []target
	taken := map[string]bool{}
	for _, c := range listed {
		inInput := slices.ContainsFunc(append([]string{c.Path}, c.Values...), func(path string) bool {
			path = absolute(path)
			return slices.ContainsFunc(input.Roots, func(root string) bool { return ignore.Within(path, root) }) ||
				slices.ContainsFunc(input.Sources, func(s *manifest.Source) bool { return s.Found && ignore.Within(absolute(s.Name), path) })
		})
		if taken[absolute(c.Path)] = true; inInput {
			charts = append(charts, &chart{c, true})
		}
	}
	for _, file := range input.Charts {
		dir := filepath.Dir(file)
		parent := filepath.Dir(absolute(dir))
		_, err := os.Stat(filepath.Join(parent, "..", "Chart.yaml"))
		if subchart := err == nil && filepath.Base(parent) == "charts"; !subchart && !taken[absolute(dir)] {
			taken[absolute(dir)], charts = true, append(charts, &chart{Chart: policy.Chart{Path: dir}})
		}
	}
	return charts
}

// file returns the file that stands for the chart as a whole.
func (c *chart) file() string {
	if len(c.Values) > 0 {
		return c.Values[len(c.Values)-1]
	} else if info, err := os.Stat(c.Path); err == nil && info.IsDir() {
		return filepath.Join(c.Path, "Chart.yaml")
	}
	return c.Path
}

func (c *chart) description() map[string]any {
	if o := firstObject(filepath.Join(c.Path, "Chart.yaml")); o != nil {
		return o.Value
	}
	return nil
}

func (c *chart) dependsOnRay() bool {
	return slices.ContainsFunc(list(c.description()["dependencies"]), func(d any) bool { return text(d, "name") == manifest.RayChart })
}

func (c *chart) gap() *manifest.Gap {
	if !c.listed && !c.dependsOnRay() {
		return nil
	}
	return &manifest.Gap{File: c.file(), Reason: "what the Helm chart renders to is checked only with --render"}
}

var remoteSchema = regexp.MustCompile(`"\$ref"\s*:\s*"https?:`)

// contents is what the files of a chart that is a folder tell.
type contents struct {
	subject           subject
	templates, values []string
	// remoteSchema says that Helm would fetch a part of the values' schema.
	remoteSchema bool
}

func (c *chart) contents() contents {
	var found contents
	if c.listed || c.dependsOnRay() {
		found.subject = ray
	}
	_ = filepath.WalkDir(c.Path, func(path string, entry fs.DirEntry, err error) error { // Helm reports what cannot be read.
		switch below, _ := filepath.Rel(c.Path, path); {
		case err != nil || entry.IsDir():
		case slices.Contains(strings.Split(filepath.ToSlash(below), "/"), "templates"):
			found.templates, found.subject = append(found.templates, path), max(found.subject, subjectOf(path))
		case entry.Name() == "values.yaml":
			found.values, found.subject = append(found.values, path), max(found.subject, subjectOf(path))
		case entry.Name() == "values.schema.json":
			found.remoteSchema = found.remoteSchema || remoteSchema.Match(manifest.ReadText(path).Raw)
		}
		return nil
	})
	return found
}

func (c *chart) render(ctx context.Context, input *manifest.Input) (outcome, error) {
	for _, path := range append([]string{c.Path}, c.Values...) {
		if _, err := os.Stat(path); err != nil {
			return outcome{}, fmt.Errorf("validate.charts in the policy names %s: %w", path, errors.Unwrap(err))
		}
	}
	contents := c.contents()
	if contents.subject == unrelated || c.description()["type"] == "library" {
		return outcome{}, nil
	}
	// Absolute paths cannot be taken for flags, URLs or the charts of a repository.
	args := []string{"template", "--namespace=" + cmp.Or(c.Namespace, "default")}
	for _, values := range c.Values {
		args = append(args, `--values="`+strings.ReplaceAll(absolute(values), `"`, `""`)+`"`)
	}
	if contents.remoteSchema {
		args = append(args, "--skip-schema-validation")
	}
	output, err := run(ctx, "helm", append(args, "--", cmp.Or(c.Release, "release"), absolute(c.Path))...)
	said, refused := errors.AsType[refusal](err)
	switch {
	case refused && contents.subject != ray:
		return outcome{}, nil
	case refused && said.needsNetwork():
		return outcome{gap: &manifest.Gap{File: c.file(), Reason: "the chart needs the network to render, which --render does not allow"}}, nil
	case refused:
		return outcome{failure: c.failure(said)}, nil
	case err != nil:
		return outcome{}, err
	}
	o := outcome{source: input.Rendered(c.file(), output, &chartOrigin{chart: c}), covered: slices.Concat(c.Values, contents.values)}
	// A template that these values switch off stays unchecked.
	for line := range bytes.Lines(output) {
		if name, ok := bytes.CutPrefix(line, []byte("# Source: ")); ok {
			o.covered = append(o.covered, c.template(string(bytes.TrimSpace(name))))
		}
	}
	for _, template := range contents.templates {
		if name := filepath.Base(template); strings.HasPrefix(name, "_") && manifest.AboutRay(output) {
			o.covered = append(o.covered, template)
		}
	}
	return o, nil
}

// template returns the file that Helm calls CHART/templates/NAME, or "" if it lies in an archive.
func (c *chart) template(name string) string {
	_, below, _ := strings.Cut(name, "/")
	path := filepath.Join(c.Path, filepath.FromSlash(below))
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(below) {
		return ""
	}
	return path
}

var (
	templateInError = regexp.MustCompile(`([^\s("]+/templates/[^\s:)"]+)(?::(\d+))?`)
	lineInError     = regexp.MustCompile(`yaml: line (\d+)`)
)

// failure points at the template or the values file that Helm names.
func (c *chart) failure(said refusal) *Failure {
	at := lineOf(c.file(), 1)
	for _, values := range append([]string{filepath.Join(c.Path, "values.yaml")}, c.Values...) {
		if line := lineInError.FindStringSubmatch(string(said)); line != nil && strings.Contains(string(said), filepath.Base(values)) {
			number, _ := strconv.Atoi(line[1])
			at = lineOf(values, number)
		}
	}
	for _, named := range templateInError.FindAllStringSubmatch(string(said), -1) {
		if path := c.template(named[1]); path != "" && (named[2] != "" || at.File != path) {
			number, _ := strconv.Atoi(named[2])
			at = lineOf(path, number)
		}
	}
	fix := "correct the chart, or list it with the values that it needs under validate.charts in the policy"
	if strings.Contains(string(said), "missing in charts/") {
		fix = "run `helm dependency build` first; --render fetches nothing"
	}
	message := said.brief()
	for _, values := range append([]string{filepath.Join(c.Path, "values.yaml")}, c.Values...) {
		message = manifest.ReadText(values).Conceal(message)
	}
	return &Failure{at.File, manifest.Fault{Location: at.Location, Message: "helm cannot render the chart: " + message, Fix: fix}}
}
