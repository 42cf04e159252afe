package placeholder

import (
	"cmp"
	"slices"
	"strings"

	"raygate.io/raygate/pkg/finding"
)

// Holder says what a field makes of text that looks like a placeholder.
type Holder int

const (
	// Strict fields, such as names, images and numbers, cannot hold a placeholder.
	Strict Holder = iota
	// Shell fields are read by bash, for which $VAR is no placeholder.
	Shell
	// Embedded fields hold YAML, in whose environment variables Ray expands $VAR.
	Embedded
	// Free fields hold any text.
	Free
)

// holders is keyed by a field, or by the list or map that holds it.
var holders = map[string]Holder{
	"entrypoint": Shell, "rayStartParams": Shell, "entrypointResources": Shell,
	"runtimeEnvYAML": Embedded, "serveConfigV2": Embedded,
	"command": Free, "args": Free, "annotations": Free, "subPathExpr": Free, "data": Free, "stringData": Free, "status": Free, "managedFields": Free,
}

// Field is a value or a key that holds a placeholder.
type Field struct {
	Path   finding.Path
	Text   string
	Holder Holder
	// InKey says that Text is the last key of Path.
	InKey bool
	// dollars says that $VAR counts as a placeholder wherever it stands.
	dollars bool
}

// Fields returns the fields of an object that hold a placeholder, ordered by path. Where a field can hold such text,
// it counts only if the object is a template: if its file is named like one, or a field that cannot hold one has one.
func Fields(object map[string]any, templateFile bool) []Field {
	var w walker
	w.walk(object, Strict)
	template := slices.ContainsFunc(w.fields, func(f Field) bool { return f.Holder == Strict })
	// A tool that fills in {{ x }} leaves $VAR alone.
	dollars := templateFile && !template || slices.ContainsFunc(w.fields, func(f Field) bool { return f.Holder == Strict && strings.Contains(f.Text, "$") })
	fields := w.fields[:0]
	for _, f := range w.fields {
		whole := Whole(f.Text)
		// Nothing in the cluster would fill in a whole command or annotation.
		f.dollars = dollars || whole && (strings.HasSuffix(string(f.Path), ".entrypoint") || strings.Contains(string(f.Path), "metadata.annotations"))
		if (template || templateFile || whole || f.Holder != Free) && f.Replace(func(string) string { return "" }) != f.Text {
			fields = append(fields, f)
		}
	}
	slices.SortStableFunc(fields, func(a, b Field) int { return cmp.Compare(a.Path, b.Path) })
	return fields
}

// Replace returns the field's text with each of its placeholders replaced.
func (f Field) Replace(with func(placeholder string) string) string {
	var out strings.Builder
	variables := -1 // the indentation of the env_vars that the line belongs to
	for line := range strings.Lines(f.Text) {
		content := strings.TrimLeft(line, " -")
		if indent := len(line) - len(content); indent <= variables && strings.TrimSpace(content) != "" || variables < 0 {
			if variables = -1; strings.Contains(content, "env_vars") {
				variables = indent
			}
		}
		out.WriteString(Replace(line, func(placeholder string) string {
			expanded := f.Holder == Shell || f.Holder == Free || f.Holder == Embedded && variables >= 0 || strings.Contains(placeholder, "RAY_RUNTIME_ENV_CREATE_WORKING_DIR")
			// Kubernetes expands $(VAR) in commands and variables, whatever fills in the rest.
			if placeholder[0] == '$' && (expanded && !f.dollars || f.Holder != Strict && placeholder[1] == '(') {
				return placeholder
			}
			return with(placeholder)
		}))
	}
	return out.String()
}

type walker struct {
	steps  []finding.Step
	fields []Field
}

func (w *walker) walk(value any, holder Holder) {
	switch v := value.(type) {
	case string:
		w.note(v, holder, false)
	case []any:
		for i, item := range v {
			w.steps = append(w.steps, finding.Step{Index: i})
			w.walk(item, holder)
			w.steps = w.steps[:len(w.steps)-1]
		}
	case map[string]any:
		// The value of an environment variable or a header is free, where that of a toleration is not.
		_, named := v["name"]
		for key, item := range v {
			inner := max(holder, holders[key])
			if key == "value" && named {
				inner = Free
			}
			w.steps = append(w.steps, finding.Step{Key: key, Index: -1})
			w.note(key, Strict, true)
			w.walk(item, inner)
			w.steps = w.steps[:len(w.steps)-1]
		}
	}
}

func (w *walker) note(text string, holder Holder, inKey bool) {
	if First(text) == "" {
		return
	}
	var path finding.Path
	for _, step := range w.steps {
		if step.Index >= 0 {
			path = path.Index(step.Index)
		} else {
			path = path.Key(step.Key)
		}
	}
	w.fields = append(w.fields, Field{Path: path, Text: text, Holder: holder, InKey: inKey})
}
