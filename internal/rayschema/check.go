package rayschema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/embedded"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/rayversion"
)

// Check reports what Ray refuses at and below a value, which is written, if only as a key with nothing after it.
func (s Schema) Check(obj *facts.Object, report *check.Reporter, v embedded.Value) {
	s.check(obj, report, v, false, false)
}

// CheckLoosely is Check for a release that the schema was not held against. A missing key is still an error, the rest
// are warnings, and an unknown key is reported only if it is a likely slip.
func (s Schema) CheckLoosely(obj *facts.Object, report *check.Reporter, v embedded.Value) {
	s.check(obj, report, v, true, true)
}

func (s Schema) check(obj *facts.Object, report *check.Reporter, v embedded.Value, uncertain, loose bool) {
	uncertain = uncertain || s.since > 0 && obj.Ray().Before(rayversion.Since(s.since))
	// Which names there are, and what may be empty, changes between releases more than types do.
	mayDiffer := uncertain || obj.RayMayBeNewer() || obj.Ray().Before(platform.OldestCheckedRay)
	switch {
	case s.Accepts == nil || !v.Present() && s.nullable || report.Full():
		return
	case !v.Present():
		report.AtValue(v, "there is no value, and Ray refuses that").Fix("remove it, or write %s", s.Wants).WarnIf(mayDiffer)
		return
	case !s.Accepts(v):
		report.AtValue(v, "Ray takes %s here, and refuses %s", s.Wants, shown(v)).Fix("write %s", s.Wants).
			WarnIf(uncertain || s.enum && mayDiffer && v.Kind() == embedded.String)
		return
	}
	if s.each != nil {
		for _, item := range v.Items() {
			s.each.check(obj, report, item, uncertain, loose)
		}
	}
	if s.Keys == nil && s.each == nil {
		return
	}
	for _, key := range s.required {
		if v.Kind() == embedded.Mapping && !facts.Has(v.Fields(), key) {
			report.AtValue(v, "%s is missing, and Ray needs it", key).Fix("add %s", key)
		}
	}
	for name, entry := range v.Entries() {
		switch {
		case s.Knows(obj.Ray(), name):
			s.Keys[name].check(obj, report, entry, uncertain, loose)
		case s.closed:
			if fix := s.betterKey(report, name); fix != "" || !loose {
				report.AtKey(entry, "Ray refuses this key").Fix("%s", cmp.Or(fix, "use only "+s.knownKeys(obj.Ray()))).WarnIf(uncertain || obj.RayMayBeNewer())
			}
		case s.Keys == nil:
			s.each.check(obj, report, entry, uncertain, loose)
		}
	}
}

func (s Schema) knownKeys(ray rayversion.Version) string {
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(s.Keys)), func(key string) bool { return !s.Knows(ray, key) }), ", ")
}

// shown names a value in a message. A string may be a secret.
func shown(v embedded.Value) string {
	switch v.Kind() {
	case embedded.Number, embedded.Boolean:
		return fmt.Sprint(v.Data)
	case embedded.String:
		return "this string"
	}
	return v.Kind()
}

// betterKey is the fix for an unknown key, or "" if there is no likely one.
func (s Schema) betterKey(report *check.Reporter, name string) string {
	switch inner, listed := s.Keys[name]; {
	case listed && inner.until > 0:
		return "remove it, since only older releases have it"
	case listed:
		return "use a newer Ray, or remove it"
	case s.homes[name] != "":
		return "move it " + s.homes[name]
	}
	return report.DidYouMean(name, maps.Keys(s.Keys), "")
}

// CheckKeys reports the keys that Ray passes over. For a Ray that may have new keys, only likely slips are reported.
func (s Schema) CheckKeys(obj *facts.Object, report *check.Reporter, v embedded.Value) {
	if s.each != nil && s.each.Keys != nil {
		for _, item := range v.Items() {
			s.each.CheckKeys(obj, report, item)
		}
	}
	if s.Keys == nil || s.closed || report.Full() {
		return
	}
	for name, entry := range v.Entries() {
		if s.Knows(obj.Ray(), name) || strings.HasPrefix(name, "_") {
			s.Keys[name].CheckKeys(obj, report, entry)
		} else if fix := s.betterKey(report, name); fix != "" || !obj.RayIsNewer() {
			report.AtKey(entry, "Ray does not know this key, and passes over it").Fix("%s", cmp.Or(fix, "remove it, or check its indentation"))
		}
	}
}
