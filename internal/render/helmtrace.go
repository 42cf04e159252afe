package render

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// chartOrigin traces a field to the line of its template, and from there to the values that the line uses.
type chartOrigin struct {
	chart *chart

	mu        sync.Mutex
	templates map[string]*outline
	// values has the files in the order in which they count: the last that was given comes first.
	values []*manifest.Object
}

func (c *chartOrigin) Name(doc *manifest.Document) string {
	name := cmp.Or(doc.HelmSource(), c.chart.Path)
	if len(c.chart.Values) > 0 {
		name += " with " + strings.Join(c.chart.Values, " and ")
	}
	return name
}

func (c *chartOrigin) Trace(doc *manifest.Document, o *manifest.Object, at manifest.Spot) manifest.Traced {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.load()
	path := c.chart.template(doc.HelmSource())
	if path != "" && c.templates[path] == nil {
		c.templates[path] = outlineOf(manifest.ReadText(path))
	}
	template, fallback := c.templates[path], lineOf(cmp.Or(path, c.chart.file()), 1)
	if o == nil {
		return fallback
	}
	place, steps := o.Find(at.Field), at.Field.Steps()
	steps = steps[:len(steps)-place.Missing]
	if template != nil {
		if line, depth := template.find(outlineOf(doc), steps, place); depth > 0 {
			fallback.Location = template.doc.LocateLine(line + 1)
			if traced, ok := template.inner(line, o, at); ok {
				return traced
			}
			if depth == len(steps) && (place.Value.Kind != yaml.ScalarNode || !strings.Contains(template.lines[line].text, "{{")) {
				return fallback
			}
			if traced, ok := c.referenced(template.references(line, depth < len(steps)), steps[depth:], place.Value, at); ok {
				return traced
			}
		}
	}
	if traced, ok := c.search(o, steps, place.Value, at); ok {
		return traced
	}
	return fallback
}

func (c *chartOrigin) load() {
	if c.templates != nil {
		return
	}
	c.templates = map[string]*outline{}
	for _, path := range slices.Backward(append([]string{filepath.Join(c.chart.Path, "values.yaml")}, c.chart.Values...)) {
		if o := firstObject(path); o != nil {
			c.values = append(c.values, o)
		}
	}
}

// referenced returns the value that one of a template's references has brought, at the given steps below it.
func (c *chartOrigin) referenced(references []finding.Path, below []finding.Step, rendered *yaml.Node, at manifest.Spot) (manifest.Traced, bool) {
	for _, values := range c.values {
		// Of a repository and a tag, it is the tag that changes.
		for _, reference := range slices.Backward(references) {
			at.Field = join(reference, below)
			if place := values.Find(at.Field); place.Missing == 0 && place.Value.Kind == rendered.Kind && strings.Contains(rendered.Value, place.Value.Value) &&
				(place.Value.Value != "" || rendered.Value == "") {
				return values.Trace(at), true
			}
		}
	}
	return manifest.Traced{}, false
}

// search finds a value where the template does not say which it uses, as within a range or an archive. Of the values
// that have the field's name and content, it takes the one whose path has the most in common with the field's.
func (c *chartOrigin) search(o *manifest.Object, steps []finding.Step, rendered *yaml.Node, at manifest.Spot) (manifest.Traced, bool) {
	if len(steps) == 0 {
		return manifest.Traced{}, false
	}
	key, context := steps[len(steps)-1].Key, strings.ToLower(o.StablePath(join("", steps)))
	var best manifest.Traced
	bestScore := -1
	for _, values := range c.values {
		consider := func(parent finding.Path, fields map[string]any) {
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				if name != key && (name != "tag" || key != "image") {
					continue
				}
				at.Field = parent.Key(name)
				node := values.Find(at.Field).Value
				if node.Kind != rendered.Kind || node.Value != rendered.Value && (name != "tag" || !strings.HasSuffix(rendered.Value, ":"+node.Value)) {
					continue
				}
				// A value of the other kind of group is never the source.
				score, first := 0, strings.ToLower(string(parent))
				if strings.HasPrefix(first, "head") && strings.Contains(context, "workergroupspecs") || strings.Contains(first, "worker") && strings.Contains(context, "headgroupspec") {
					continue
				}
				for _, step := range parent.Steps() {
					if step.Key != "" && strings.Contains(context, strings.ToLower(step.Key)) {
						score++
					}
					if step.Key != "" && strings.Contains(context, "[name="+strings.ToLower(step.Key)+"]") {
						score += len(steps)
					}
				}
				if score > bestScore {
					best, bestScore = values.Trace(at), score
				}
			}
		}
		consider("", values.Value)
		manifest.Visit(values.Value, consider)
	}
	return best, bestScore >= 0
}

func join(path finding.Path, steps []finding.Step) finding.Path {
	for _, step := range steps {
		if step.Index >= 0 {
			path = path.Index(step.Index)
		} else {
			path = path.Key(step.Key)
		}
	}
	return path
}

// outline is the keys of a template, told from its indentation, since it cannot be parsed.
type outline struct {
	doc   *manifest.Document
	lines []outlineLine
	// byKeys lists the lines that have each path of keys.
	byKeys map[string][]int
}

type outlineLine struct {
	text  string
	isKey bool
}

var (
	keyLine        = regexp.MustCompile(`^([ -]*)["']?([\w./-]+)["']?:(?:\s|$)`)
	valueReference = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
)

func outlineOf(doc *manifest.Document) *outline {
	o := &outline{doc: doc, byKeys: map[string][]int{}}
	var indents []int
	var keys []string
	for i, line := range strings.Split(string(doc.Text.Bytes), "\n") {
		key := keyLine.FindStringSubmatch(line)
		if o.lines = append(o.lines, outlineLine{strings.TrimSpace(line), key != nil}); key == nil {
			continue
		}
		depth, _ := slices.BinarySearch(indents, len(key[1]))
		indents, keys = append(indents[:depth], len(key[1])), append(keys[:depth], key[2])
		path := strings.Join(keys, "\n")
		o.byKeys[path] = append(o.byKeys[path], i)
	}
	return o
}

// find returns the line of a field or of its nearest parent, counted from 0, and how many steps lead to it.
func (o *outline) find(rendered *outline, steps []finding.Step, place yamldoc.Place) (line, depth int) {
	for depth = len(steps); depth > 0; depth-- {
		var keys []string
		for _, step := range steps[:depth] {
			if step.Index < 0 {
				keys = append(keys, step.Key)
			}
		}
		path := strings.Join(keys, "\n")
		candidates, others := o.byKeys[path], rendered.byKeys[path]
		if len(candidates) == 0 || len(others) == 0 || steps[depth-1].Index >= 0 && depth < len(steps) {
			continue
		}
		// Of the rendered lines with these keys, the field's is the last that starts at or before it.
		rank, _ := slices.BinarySearch(others, place.Node().Line)
		rank = max(rank-1, 0)
		if len(candidates) == len(others) {
			return candidates[rank], depth
		}
		wanted := rendered.lines[others[rank]].text
		if i := slices.IndexFunc(candidates, func(line int) bool { return o.lines[line].text == wanted }); i >= 0 {
			return candidates[i], depth
		}
		if i := slices.IndexFunc(candidates, func(line int) bool { return strings.Contains(o.lines[line].text, "{{") }); i >= 0 {
			return candidates[i], depth
		}
	}
	return 0, 0
}

// inner finds a line of embedded YAML that the template has just as it was rendered.
func (o *outline) inner(line int, object *manifest.Object, at manifest.Spot) (manifest.Traced, bool) {
	lines := strings.Split(object.Find(at.Field).Value.Value, "\n")
	if at.Line == 0 || at.Line > len(lines) {
		return manifest.Traced{}, false
	}
	wanted := strings.TrimSpace(lines[at.Line-1])
	earlier := len(slices.DeleteFunc(lines[:at.Line-1], func(l string) bool { return strings.TrimSpace(l) != wanted }))
	for i := line + 1; i < len(o.lines) && wanted != ""; i++ {
		if o.lines[i].text == wanted {
			if earlier--; earlier < 0 {
				return manifest.Traced{File: o.doc.Source.Name, Location: o.doc.LocateLine(i + 1), Inner: true}, true
			}
		}
	}
	return manifest.Traced{}, false
}

// references returns the values that a line uses. For a list or a mapping, the actions around the line count too.
func (o *outline) references(line int, around bool) []finding.Path {
	from, to := line, line+1
	for around && from > 0 && !o.lines[from-1].isKey {
		from--
	}
	for around && to < len(o.lines) && !o.lines[to].isKey {
		to++
	}
	var paths []finding.Path
	for _, l := range o.lines[from:to] {
		for _, reference := range valueReference.FindAllStringSubmatch(l.text, -1) {
			paths = append(paths, finding.Path(reference[1][1:]))
		}
	}
	return paths
}
