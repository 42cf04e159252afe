// Package inventory holds what rules may know beyond the object: queues, flavors, namespaces and RayClusters.
// The webhook fills a Store from its watches and the offline commands from their input, so both judge alike.
package inventory

import (
	"fmt"

	"raygate.io/raygate/internal/state"
)

// Kind is a kind of object that a Store holds.
type Kind string

// The kinds that a Store holds.
const (
	LocalQueue     Kind = "LocalQueue"
	ClusterQueue   Kind = "ClusterQueue"
	Cohort         Kind = "Cohort"
	ResourceFlavor Kind = "ResourceFlavor"
	Namespace      Kind = "Namespace"
	RayCluster     Kind = "RayCluster"
)

// KindOf reports whether a Store holds objects of this type, in any version.
func KindOf(apiVersion, kind string) (Kind, bool) {
	if Kind(kind).descriptor() == nil {
		return "", false
	}
	return Kind(kind), state.StandIn(apiVersion, kind) != nil
}

func (k Kind) descriptor() *state.Descriptor {
	for _, d := range state.Descriptors {
		if d.Kind == string(k) && !d.LiveOnly {
			return d
		}
	}
	return nil
}

// Entry is an object cut down to the fields that rules read.
type Entry struct {
	Kind Kind
	// Namespace is empty for the kinds that have none.
	Namespace, Name string
	value           any
}

// Parse cuts down an object given as JSON. One that names no namespace is taken to be in "default".
func Parse(kind Kind, data []byte) (Entry, error) {
	d := kind.descriptor()
	if d == nil {
		return Entry{}, fmt.Errorf("a Store holds no %s", kind)
	}
	entry, err := d.Parse(data)
	if err != nil {
		return Entry{}, err
	}
	return Entry{kind, entry.Namespace, entry.Name, entry.Value}, nil
}

func (e Entry) inner() state.Entry {
	return state.Entry{Namespace: e.Namespace, Name: e.Name, Value: e.value}
}

// Store is safe for concurrent use. Its zero value knows nothing, and takes Kueue to be there.
//
// A kind is known once something has been put in it, or Replace has been called. Only then does a missing
// object mean that it does not exist.
type Store state.Store

func (s *Store) inner() *state.Store { return (*state.Store)(s) }

// Put adds or replaces an object that Parse has returned.
func (s *Store) Put(e Entry) {
	if e.value != nil {
		s.inner().Put(e.Kind.descriptor(), e.inner())
	}
}

// Replace makes the entries all that there is of a kind, and clears its fault.
func (s *Store) Replace(kind Kind, entries []Entry) {
	var inner []state.Entry
	for _, e := range entries {
		if e.Kind == kind && e.value != nil {
			inner = append(inner, e.inner())
		}
	}
	s.inner().Replace(kind.descriptor(), inner)
}

// Delete removes an object.
func (s *Store) Delete(kind Kind, namespace, name string) {
	s.inner().Delete(kind.descriptor(), namespace, name)
}

// Forget makes a kind unknown. A fault says why it cannot be read, and is shown to the users whose objects
// needed it; it is nil for a kind that is simply not installed.
func (s *Store) Forget(kind Kind, fault error) { s.inner().Forget(kind.descriptor(), fault) }

// SetKueue records whether Kueue is installed, and how many pod sets its Workload CRD allows (0 if not known).
func (s *Store) SetKueue(installed bool, maxPodSets int) {
	s.inner().SetKueue(state.Kueue{Installed: installed, MaxPodSets: maxPodSets})
}

// SetDefaultQueue says that every namespace's default LocalQueue has this name.
func (s *Store) SetDefaultQueue(name string) { s.inner().SetDefaultQueue(name) }
