package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raygate.io/raygate/pkg/rayversion"
)

// form says what Ray takes in one place of embedded YAML.
type form struct {
	// want words what holds accepts. A form without them takes anything.
	want  string
	holds func(value) bool
	// words marks a choice among names, to which a later Ray may add.
	words bool
	// nullable allows a key with no value.
	nullable bool
	// since is the first of the surveyed releases, 2.39, 2.52 and 2.54, that has the key, unless it is known to be older.
	since int

	// keys holds a mapping's known keys. Ray passes over the others, unless closed is set.
	keys   map[string]form
	closed bool
	// each is the form of a list's items, or of a mapping's values.
	each *form
}

func ofKind(kinds ...string) form {
	return form{want: strings.Join(kinds, " or "), holds: func(v value) bool { return slices.Contains(kinds, v.kind()) }}
}

func oneOf(words ...string) form {
	return form{want: "one of " + strings.Join(words, ", "), words: true, holds: func(v value) bool {
		text, _ := v.data.(string)
		return slices.Contains(words, text)
	}}
}

func listOf(item form) form { return ofKind(aList).of(item) }

func (f form) of(each form) form              { f.each = &each; return f }
func (f form) with(keys map[string]form) form { f.keys = keys; return f }
func (f form) only(keys map[string]form) form { f.keys, f.closed = keys, true; return f }
func (f form) orNull() form                   { f.nullable = true; return f }
func (f form) from(minor int) form            { f.since = minor; return f }

// or accepts more values, without a word about them in messages.
func (f form) or(also func(value) bool) form {
	holds := f.holds
	f.holds = func(v value) bool { return holds(v) || also(v) }
	return f
}

func (f form) and(also func(value) bool) form {
	holds := f.holds
	f.holds = func(v value) bool { return holds(v) && also(v) }
	return f
}

// key returns the form of a key, and whether the cluster's Ray may know it.
func (c *check) key(f form, name string) (form, bool) {
	inner, known := f.keys[name]
	return inner, known && (inner.since <= oldestSurveyed || !c.ray.Before(rayversion.Since(oldestSurveyed+1)))
}

// reads reports whether the cluster's Ray may know a key.
func (c *check) reads(f form, name string) bool {
	_, known := c.key(f, name)
	return known
}

// conform reports what Ray refuses at and below a value, which is written, if only as a key with nothing after it.
func (v value) conform(f form, doubt bool) {
	c := v.in.check
	doubt = doubt || f.since > 0 && c.ray.Before(rayversion.Since(f.since))
	// Which names there are, and what may be empty, changes between releases more than types do.
	loose := doubt || c.unsurveyed() || c.ray.Before(rayversion.Since(oldestSurveyed))
	switch {
	case f.holds == nil || !v.present() && f.nullable:
		return
	case !v.present():
		v.report("there is no value, and Ray refuses that").fix("remove it, or write %s", f.want).doubtIf(loose)
		return
	case !f.holds(v):
		v.report("Ray takes %s here, and refuses %s", f.want, v.shown()).fix("write %s", f.want).doubtIf(doubt || f.words && loose && v.kind() == aString)
		return
	}
	if f.each != nil {
		for _, item := range v.items() {
			item.conform(*f.each, doubt)
		}
	}
	if f.keys == nil && f.each == nil {
		return
	}
	for name, entry := range v.entries() {
		switch inner, known := c.key(f, name); {
		case known:
			entry.conform(inner, doubt)
		case f.closed:
			entry.reportKey("Ray refuses this key").fix("%s", cmp.Or(c.betterKey(f, name), "use only "+strings.Join(slices.Sorted(maps.Keys(f.keys)), ", "))).
				doubtIf(doubt || c.unsurveyed())
		case f.keys == nil:
			entry.conform(*f.each, doubt)
		}
	}
}

// shown names a value in a message. A string may be a secret.
func (v value) shown() string {
	switch v.kind() {
	case aNumber, aBoolean:
		return fmt.Sprint(v.data)
	case aString:
		return "this string"
	}
	return v.kind()
}

// betterKey is the fix for an unknown key, or "" if there is no likely one.
func (c *check) betterKey(f form, name string) string {
	if has(f.keys, name) {
		return "use a newer Ray, or remove it"
	}
	return c.meant(name, maps.Keys(f.keys), "")
}

// unknownKeys reports the keys that Ray passes over. For a Ray that may have new keys, only likely slips are reported.
func (v value) unknownKeys(f form) {
	c := v.in.check
	if f.each != nil && f.each.keys != nil {
		for _, item := range v.items() {
			item.unknownKeys(*f.each)
		}
	}
	if f.keys == nil || f.closed {
		return
	}
	for name, entry := range v.entries() {
		if inner, known := c.key(f, name); known || strings.HasPrefix(name, "_") {
			entry.unknownKeys(inner)
		} else if fix := c.betterKey(f, name); fix != "" || !newestSurveyed.Before(c.ray) {
			entry.reportKey("Ray does not know this key, and passes over it").fix("%s", cmp.Or(fix, "remove it, or check its indentation"))
		}
	}
}
