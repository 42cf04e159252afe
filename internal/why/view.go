package why

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/inventory"
)

// view is what was read of the cluster. Children are kept under their controller, and events under their object.
type view struct {
	Options
	store *inventory.Store

	objects   map[Ref]*rayObject
	children  map[ownerKey][]*rayObject
	workloads map[ownerKey][]*kueueWorkload
	jobs      map[ownerKey][]*batchJob
	pods      map[ownerKey][]*pod
	events    map[ownerKey][]*event
	denials   map[Ref][]*event

	// hidden has the resources that could not be listed, so that a missing object means nothing.
	hidden map[string]bool
	unseen []string
}

func newView(options Options) *view {
	return &view{
		Options: options, store: &inventory.Store{}, hidden: map[string]bool{},
		objects: map[Ref]*rayObject{}, children: map[ownerKey][]*rayObject{}, workloads: map[ownerKey][]*kueueWorkload{},
		jobs: map[ownerKey][]*batchJob{}, pods: map[ownerKey][]*pod{}, events: map[ownerKey][]*event{}, denials: map[Ref][]*event{},
	}
}

func (v *view) add(object any) {
	switch o := object.(type) {
	case *rayObject:
		v.objects[o.ref()] = o
		put(v.children, o.ownerKey(), o)
	case *kueueWorkload:
		put(v.workloads, o.Meta.ownerKey(), o)
	case *batchJob:
		put(v.jobs, o.Meta.ownerKey(), o)
	case *pod:
		put(v.pods, o.Meta.ownerKey(), o)
	case *event:
		if o.isDenial() {
			put(v.denials, o.about, o)
		} else if o.Type == corev1.EventTypeWarning || slices.Contains(scalerReasons, o.Reason) {
			put(v.events, ownerKey{o.about.Namespace, o.uid}, o)
		}
	}
}

func put[K comparable, V any](m map[K][]V, key K, value V) { m[key] = append(m[key], value) }

func (v *view) cluster() *state.Snapshot { return (*state.Store)(v.store).Snapshot() }

// parent returns the Ray object that controls another, or nil.
func (v *view) parent(o *rayObject) *rayObject {
	owner := o.controller()
	if parent := v.objects[Ref{owner.Kind, o.Namespace, owner.Name}]; parent != nil && parent.UID == owner.UID && slices.Index(Kinds, parent.Kind) < slices.Index(Kinds, o.Kind) {
		return parent
	}
	return nil
}

// lastEvent returns an object's latest event whose reason starts with one of the prefixes, or nil. An event outlives
// the fault that it reports, so callers ask only where the object's state shows that the fault may still hold.
func (v *view) lastEvent(of *metadata, prefixes ...string) *event {
	return v.lastEventThat(of, func(e *event) bool { return hasPrefix(e.Reason, prefixes) })
}

// lastEventWith is lastEvent for a part of the message.
func (v *view) lastEventWith(of *metadata, part string) *event {
	return v.lastEventThat(of, func(e *event) bool { return strings.Contains(e.Message, part) })
}

func (v *view) lastEventThat(of *metadata, matches func(*event) bool) (last *event) {
	for _, e := range v.events[of.key()] {
		if matches(e) && (last == nil || !e.last.Before(last.last)) {
			last = e
		}
	}
	return last
}

func hasPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
