package why

import "slices"

// The webhook records an event for each request that it denies, or would deny when enforcing.
const (
	webhookComponent = "raygate"
	deniedReason     = "Denied"
	wouldDenyReason  = "WouldDeny"
)

func (e *event) isDenial() bool {
	return e.reporter == webhookComponent && (e.Reason == deniedReason || e.Reason == wouldDenyReason) && slices.Contains(Kinds, e.about.Kind) && e.about.Name != ""
}

// denialsOf returns the denials under any of an object's names, the latest first.
func (v *view) denialsOf(refs ...Ref) (denials []Denial) {
	for _, ref := range refs {
		for _, e := range v.denials[ref] {
			denials = append(denials, Denial{e.Reason, e.last, e.count, e.Message})
		}
	}
	slices.SortStableFunc(denials, func(a, b Denial) int { return b.Time.Compare(a.Time) })
	return denials
}

// deniedCreate answers for an object that does not exist, if its creation was denied. Such an event has no UID.
func (v *view) deniedCreate(ref Ref) (Answer, bool) {
	var last *event
	for _, e := range v.denials[ref] {
		if e.Reason == deniedReason && e.uid == "" && (last == nil || e.last.After(last.last)) {
			last = e
		}
	}
	if last == nil {
		return Answer{}, false
	}
	d := diagnose(Denied, createDenied, "it does not exist, and raygate denied its creation %s ago", v.age(last.last)).
		fix("run `raygate validate --cluster` on the manifest for each message and its fix")
	return Answer{Ref: ref, Diagnosis: *d, Denials: v.denialsOf(ref)}, true
}
