// Package rayschema describes what Ray takes in a runtime env or a Serve config, and holds embedded YAML to that.
package rayschema

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/rayversion"
)

// Schema says what Ray takes in one place of embedded YAML. The zero Schema takes anything.
type Schema struct {
	// Wants words what Accepts accepts.
	Wants   string
	Accepts func(embedded.Value) bool
	// Keys holds a mapping's known keys. Ray passes over the others, unless closed is set.
	Keys   map[string]Schema
	closed bool
	// each is the schema of a list's items, or of a mapping's values.
	each *Schema
	// enum marks a choice among names, to which a later Ray may add.
	enum bool
	// nullable allows a key with no value.
	nullable bool
	// since is the first of the checked releases, 2.39, 2.52 and 2.54, that has the key, unless it is known to be older.
	since int
	// from and until are the first and the last minor version that have the key, where that is known exactly.
	from, until int
	// required holds the keys that a mapping must have.
	required []string
	// homes names the mappings, below or beside this one, whose keys users write here by mistake.
	homes map[string]string
}

// OfKind takes values of the given kinds.
func OfKind(kinds ...string) Schema {
	return Schema{Wants: strings.Join(kinds, " or "), Accepts: func(v embedded.Value) bool { return slices.Contains(kinds, v.Kind()) }}
}

// OneOf takes the given words.
func OneOf(words ...string) Schema {
	wants := strings.Join(words, ", ")
	if len(words) > 1 {
		wants = "one of " + wants
	}
	return Schema{Wants: wants, enum: true, Accepts: func(v embedded.Value) bool {
		text, _ := v.Data.(string)
		return slices.Contains(words, text)
	}}
}

// ListOf takes a list of items.
func ListOf(item Schema) Schema { return OfKind(embedded.List).Of(item) }

// PydanticMapping takes a mapping, and the empty string or list that Pydantic turns into one.
var PydanticMapping = OfKind(embedded.Mapping).Or(func(v embedded.Value) bool {
	return v.Empty() && (v.Kind() == embedded.String || v.Kind() == embedded.List)
})

// Of gives the schema of a list's items, or of a mapping's values.
func (s Schema) Of(each Schema) Schema { s.each = &each; return s }

// With gives a mapping's known keys. Ray passes over the others.
func (s Schema) With(keys map[string]Schema) Schema { s.Keys = keys; return s }

// Only gives a mapping's known keys. Ray refuses the others.
func (s Schema) Only(keys map[string]Schema) Schema { s.Keys, s.closed = keys, true; return s }

// OrNull allows a key with no value.
func (s Schema) OrNull() Schema { s.nullable = true; return s }

// Since names the minor version of the first checked release that has the key.
func (s Schema) Since(minor int) Schema { s.since = minor; return s }

// From names the minor version that brought the key.
func (s Schema) From(minor int) Schema { s.from = minor; return s }

// Until names the last minor version that may have the key.
func (s Schema) Until(minor int) Schema { s.until = minor; return s }

// Requiring names the keys that a mapping must have.
func (s Schema) Requiring(keys ...string) Schema { s.required = keys; return s }

// Redirecting says where keys that Ray refuses here belong, as in "under engine_kwargs".
func (s Schema) Redirecting(home string, keys iter.Seq[string]) Schema {
	homes := map[string]string{}
	for key := range keys {
		homes[key] = home
	}
	maps.Copy(homes, s.homes)
	s.homes = homes
	return s
}

// Or accepts more values, without a word about them in messages.
func (s Schema) Or(also func(embedded.Value) bool) Schema {
	accepts := s.Accepts
	s.Accepts = func(v embedded.Value) bool { return accepts(v) || also(v) }
	return s
}

// And accepts fewer values.
func (s Schema) And(also func(embedded.Value) bool) Schema {
	accepts := s.Accepts
	s.Accepts = func(v embedded.Value) bool { return accepts(v) && also(v) }
	return s
}

// Knows reports whether a Ray release may know one of the mapping's keys.
func (s Schema) Knows(ray rayversion.Version, key string) bool {
	inner, listed := s.Keys[key]
	if inner.from > 0 && ray.Before(rayversion.Since(inner.from)) || inner.until > 0 && rayversion.Since(inner.until).Before(ray) {
		return false
	}
	return listed && (inner.since <= platform.OldestCheckedRay.Minor || !ray.Before(platform.AfterOldestCheckedRay))
}
