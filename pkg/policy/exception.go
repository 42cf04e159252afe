package policy

import (
	"slices"
	"strings"
	"time"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// Exception lifts rules from objects, or raises their limits.
type Exception struct {
	Rules   []string `json:"rules"`
	Objects []Object `json:"objects"`
	Reason  string   `json:"reason"`
	// Expires is the last day, in UTC, on which it holds.
	Expires string `json:"expires"`
	// Limits raises limits only this far. The rule of such a limit is not lifted, even if Rules lists it.
	Limits Limits `json:"limits"`
}

// Object picks objects. Each field is a name or a pattern, and matches all when empty.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Excepted reports whether an exception lifts a rule from an object at this time.
func (p *Policy) Excepted(rule string, o Object, now time.Time) bool {
	return slices.ContainsFunc(p.Exceptions, func(e Exception) bool { return e.Lifts(rule) && e.Covers(o, now) })
}

// Covers reports whether the exception picks an object, and holds at this time.
func (e Exception) Covers(o Object, now time.Time) bool {
	return slices.ContainsFunc(e.Objects, func(pick Object) bool {
		return matches(pick.Kind, o.Kind) && matches(pick.Namespace, o.Namespace) && matches(pick.Name, o.Name)
	}) && !e.Expired(now)
}

// Lifts reports whether the exception lifts a rule altogether.
func (e Exception) Lifts(rule string) bool {
	if !slices.Contains(e.Rules, rule) {
		return false
	}
	switch l := e.Limits; rule {
	case "limit-workers":
		return l.MaxWorkers == nil
	case "limit-worker-groups":
		return l.MaxWorkerGroups == nil
	case "limit-resources":
		return len(l.MaxResources) == 0
	case "limit-deadline":
		return l.MaxActiveDeadlineSeconds == nil
	case "limit-ttl":
		return l.MaxTTLSecondsAfterFinished == nil
	}
	return true
}

// Expired reports whether the exception's last day is over.
func (e Exception) Expired(now time.Time) bool { return expired(e.Expires, now) }

func (r *reader) checkException(at finding.Path, e Exception, p *Policy) {
	r.checkRuleIDs(at.Child("rules"), e.Rules)
	r.require(at.Child("reason"), e.Reason)
	r.checkDate(at.Child("expires"), e.Expires)
	if len(e.Rules) == 0 && len(e.Limits.keys()) == 0 {
		r.fail(at.Child("rules"), "name at least one rule, or give limits")
	}
	if len(e.Objects) == 0 {
		r.fail(at.Child("objects"), "name at least one object, by kind, namespace or name")
	}
	for i, o := range e.Objects {
		at := at.Child("objects").Index(i)
		if o == (Object{}) {
			r.fail(at, `give a kind, a namespace or a name; "*" matches all`)
		}
		oneOf(r, at.Child("kind"), o.Kind, workload.RayCluster, workload.RayJob, workload.RayService, workload.RayCronJob)
		r.checkPattern(at.Child("namespace"), o.Namespace)
		r.checkPattern(at.Child("name"), o.Name)
	}
	r.checkLimits(at.Child("limits"), e.Limits)
	if len(e.Limits.RequiredLabels) > 0 {
		r.fail(at.Child("limits.requiredLabels"), "cannot be raised; list limit-required-label under rules")
	}
	for _, key := range e.Limits.keys() {
		if p.Limits.Amount(key) == nil && !slices.ContainsFunc(p.Overrides, func(o Override) bool { return o.Limits.Amount(key) != nil }) {
			name := strings.TrimPrefix(string(key), resourcePrefix)
			r.slips = append(r.slips, r.faultAt(at.Child("limits"), "no limit on %s is set, so there is none to raise; use the key that the limit has", name).String())
		}
	}
}

func (r *reader) checkDate(at finding.Path, date string) {
	if _, err := time.Parse(time.DateOnly, date); err != nil && date != "" {
		r.fail(at, "%s is not a date such as 2030-01-31", finding.Quote(date))
	}
}
