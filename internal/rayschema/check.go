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
	s.check(obj, report, v, false)
}

func (s Schema) check(obj *facts.Object, report *check.Reporter, v embedded.Value, uncertain bool) {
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
			s.each.check(obj, report, item, uncertain)
		}
	}
	if s.Keys == nil && s.each == nil {
		return
	}
	for name, entry := range v.Entries() {
		switch {
		case s.Knows(obj.Ray(), name):
			s.Keys[name].check(obj, report, entry, uncertain)
		case s.closed:
			fix := cmp.Or(s.betterKey(report, name), "use only "+strings.Join(slices.Sorted(maps.Keys(s.Keys)), ", "))
			report.AtKey(entry, "Ray refuses this key").Fix("%s", fix).WarnIf(uncertain || obj.RayMayBeNewer())
		case s.Keys == nil:
			s.each.check(obj, report, entry, uncertain)
		}
	}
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
	if facts.Has(s.Keys, name) {
		return "use a newer Ray, or remove it"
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
