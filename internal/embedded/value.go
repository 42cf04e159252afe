package embedded

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/pkg/finding"
)

// Value is a value inside a Document. One that is absent or null has nil Data.
type Value struct {
	Document *Document
	Path     finding.Path
	Data     any
}

// Present reports whether the value is written, and is not null.
func (v Value) Present() bool { return v.Data != nil }

// Written also holds for a key with nothing after it.
func (v Value) Written() bool { return v.Path != "" }

// Empty reports whether Python takes the value for false.
func (v Value) Empty() bool {
	switch data := v.Data.(type) {
	case []any:
		return len(data) == 0
	case map[string]any:
		return len(data) == 0
	}
	return slices.Contains([]any{nil, "", false, int64(0), 0.0}, v.Data)
}

// Fields returns a mapping's entries, and nil for any other value.
func (v Value) Fields() map[string]any {
	fields, _ := v.Data.(map[string]any)
	return fields
}

// Get returns a key's value. The key is one of Ray's, and so a plain word.
func (v Value) Get(key string) Value {
	data, ok := v.Fields()[key]
	if !ok {
		return Value{Document: v.Document}
	}
	return Value{v.Document, v.Path.Child(key), data}
}

// Entries yields a mapping's values by key.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for key, data := range ordered.Entries(v.Fields()) {
			if !yield(key, Value{v.Document, v.Path.Key(key), data}) {
				return
			}
		}
	}
}

// Items returns a list's values.
func (v Value) Items() []Value {
	list, _ := v.Data.([]any)
	items := make([]Value, len(list))
	for i, data := range list {
		items[i] = Value{v.Document, v.Path.Index(i), data}
	}
	return items
}

// maxStrings bounds the strings that one search visits.
const maxStrings = 5000

// Strings visits the wanted strings at or below the value.
func (v Value) Strings(wanted func(string) bool, visit func(Value, string)) {
	left := maxStrings
	var walk func(Value)
	walk = func(v Value) {
		if text, ok := v.Data.(string); ok && left > 0 && wanted(text) {
			left--
			visit(v, text)
		}
		for _, item := range v.Items() {
			walk(item)
		}
		for _, entry := range v.Entries() {
			walk(entry)
		}
	}
	if holds(v.Data, wanted) {
		walk(v)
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

// Number reads a value as Pydantic does, which also takes a number in quotes, and a boolean.
func (v Value) Number() (float64, bool) {
	switch data := v.Data.(type) {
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
	String  = "a string"
	Number  = "a number"
	Boolean = "a boolean"
	List    = "a list"
	Mapping = "a mapping"
)

// Kind returns one of the kinds, or "empty".
func (v Value) Kind() string {
	switch v.Data.(type) {
	case string:
		return String
	case int64, float64:
		return Number
	case bool:
		return Boolean
	case []any:
		return List
	case map[string]any:
		return Mapping
	}
	return "empty"
}
