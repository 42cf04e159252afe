package validate

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/shell"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/finding"
)

// embedded is a string field that holds YAML.
type embedded struct {
	check   *check
	field   finding.Path
	doc     yamldoc.Document
	fault   *yamldoc.Error
	locator lazy[*yamldoc.Locator]
}

func (c *check) embed(field finding.Path, text string) *embedded {
	e := &embedded{check: c, field: field}
	if text == "" {
		return e
	}
	if doc, err := yamldoc.Parse(text); err != nil {
		e.fault = yamldoc.AsError(err)
	} else {
		e.doc = *doc
	}
	return e
}

func (e *embedded) root() value { return value{in: e, data: e.doc.Value} }

// reportSyntax reports text that is not a YAML mapping, and says whether it is one.
func (e *embedded) reportSyntax(consequence string) bool {
	_, mapping := e.doc.Value.(map[string]any)
	switch {
	case e.fault != nil && !e.fault.Limit:
		n := e.check.report(e.field, "the text is not valid YAML (%s), so %s", oneLine(e.fault.Message), consequence).fix("correct the YAML")
		n.Line, n.Column = e.fault.Line, e.fault.Column
	case e.fault == nil && !mapping && e.doc.Value != nil:
		e.check.report(e.field, "the text is %s, not a mapping, so %s", e.root().kind(), consequence).fix("write it as key: value lines under `|`")
	default:
		return true
	}
	return false
}

// reportDuplicates reports keys that lose their value to a later one.
func (e *embedded) reportDuplicates() {
	for _, d := range e.doc.Duplicates {
		n := e.check.report(e.field, "%s is set twice, and only the last counts", oneLine(string(d.Field))).fix("merge the two")
		n.Line, n.Column = d.Key.Line, d.Key.Column
	}
}

func embeddedLimit(c *check) {
	for _, e := range []*embedded{c.jobRuntimeEnv().in, c.serve().in} {
		if e.fault != nil && e.fault.Limit {
			c.report(e.field, "%s, so raygate did not check the embedded YAML", e.fault.Message).fix("make it smaller")
		}
	}
	for _, g := range c.Groups() {
		for key, text := range g.Params {
			if len(text) > shell.MaxLength {
				c.report(g.ParamPath(key), "the value is longer than %d KiB, so raygate did not check it", shell.MaxLength>>10).fix("make it smaller")
			}
		}
	}
	orderByField(c.findings[c.ruleStart:])
}

// value is a value inside embedded YAML. One that is absent or null has nil data.
type value struct {
	in   *embedded
	path finding.Path
	data any
}

func (v value) present() bool { return v.data != nil }

// written also holds for a key with nothing after it.
func (v value) written() bool { return v.path != "" }

// empty reports whether Python takes the value for false.
func (v value) empty() bool {
	switch data := v.data.(type) {
	case []any:
		return len(data) == 0
	case map[string]any:
		return len(data) == 0
	}
	return slices.Contains([]any{nil, "", false, int64(0), 0.0}, v.data)
}

func (v value) fields() map[string]any {
	fields, _ := v.data.(map[string]any)
	return fields
}

// get returns a key's value. The key is one of Ray's, and so a plain word.
func (v value) get(key string) value {
	data, ok := v.fields()[key]
	if !ok {
		return value{in: v.in}
	}
	return value{v.in, v.path.Child(key), data}
}

// entries yields a mapping's values by key.
func (v value) entries() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for key, data := range sorted(v.fields()) {
			if !yield(key, value{v.in, v.path.Key(key), data}) {
				return
			}
		}
	}
}

// items returns a list's values.
func (v value) items() []value {
	list, _ := v.data.([]any)
	items := make([]value, len(list))
	for i, data := range list {
		items[i] = value{v.in, v.path.Index(i), data}
	}
	return items
}

// strings visits the wanted strings at or below the value, as many as one rule can report.
func (v value) strings(wanted func(string) bool, visit func(value, string)) {
	left := maxFindings
	var walk func(data any, path func() finding.Path)
	walk = func(data any, path func() finding.Path) {
		switch data := data.(type) {
		case string:
			if left > 0 && wanted(data) {
				left--
				visit(value{v.in, path(), data}, data)
			}
		case []any:
			for i, item := range data {
				walk(item, func() finding.Path { return path().Index(i) })
			}
		case map[string]any:
			for key, item := range sorted(data) {
				walk(item, func() finding.Path { return path().Key(key) })
			}
		}
	}
	if holds(v.data, wanted) {
		walk(v.data, func() finding.Path { return v.path })
	}
}

// holds spares the usual case the walk in order.
func holds(data any, wanted func(string) bool) bool {
	switch data := data.(type) {
	case string:
		return wanted(data)
	case []any:
		return slices.ContainsFunc(data, func(item any) bool { return holds(item, wanted) })
	case map[string]any:
		for _, item := range data {
			if holds(item, wanted) {
				return true
			}
		}
	}
	return false
}

// number reads a value as Pydantic does, which also takes a number in quotes, and a boolean.
func (v value) number() (float64, bool) {
	switch data := v.data.(type) {
	case int64:
		return float64(data), true
	case float64:
		return data, true
	case bool:
		if data {
			return 1, true
		}
		return 0, true
	case string:
		number, err := strconv.ParseFloat(strings.TrimSpace(data), 64)
		return number, err == nil
	}
	return 0, false
}

// The kinds of value, as messages name them.
const (
	aString  = "a string"
	aNumber  = "a number"
	aBoolean = "a boolean"
	aList    = "a list"
	aMapping = "a mapping"
)

func (v value) kind() string {
	switch v.data.(type) {
	case string:
		return aString
	case int64, float64:
		return aNumber
	case bool:
		return aBoolean
	case []any:
		return aList
	case map[string]any:
		return aMapping
	}
	return "empty"
}

// report adds a finding at the value's line. The message starts with the value's path.
func (v value) report(format string, args ...any) note {
	return v.reportAt(yamldoc.Place.Node, format, args...)
}

// reportKey is for a fault in the value's key.
func (v value) reportKey(format string, args ...any) note {
	return v.reportAt(func(p yamldoc.Place) *yaml.Node { return cmp.Or(p.Key, p.Value) }, format, args...)
}

func (v value) reportAt(part func(yamldoc.Place) *yaml.Node, format string, args ...any) note {
	message := fmt.Sprintf(format, args...)
	n := v.in.check.report(v.in.field, "%s", message)
	if n.Rule == "" {
		return n // The rule has said all that it may.
	}
	if v.path != "" {
		n.Message = oneLine(string(v.path)) + ": " + message
	}
	// An entry that moves within its list stays the same finding.
	n.Identity = withoutIndexes(v.path) + message
	if v.in.doc.Node != nil {
		node := part(v.in.locator.get(func() *yamldoc.Locator { return yamldoc.NewLocator(v.in.doc.Node) }).Find(v.path))
		n.Line, n.Column = node.Line, node.Column
	}
	return n
}

func withoutIndexes(path finding.Path) string {
	var keys strings.Builder
	for _, step := range path.Steps() {
		keys.WriteString(step.Key + ".")
	}
	return keys.String()
}
