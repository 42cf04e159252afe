// Package inventory holds what rules may know beyond the object: queues, flavors, namespaces and RayClusters.
// The webhook fills a Store from its watches and the offline commands from their input, so both judge alike.
package inventory

import (
	"sync"

	"raygate.io/raygate/pkg/kueue"
)

type key struct{ namespace, name string }

// Store is safe for concurrent use. Its zero value knows nothing, and takes Kueue to be there.
//
// A kind is known once something has been put in it, or Replace has been called. Only then does a missing
// object mean that it does not exist.
type Store struct {
	mu     sync.RWMutex
	kinds  map[Kind]map[key]any
	faults map[Kind]error
	// annotated holds each namespace's LocalQueues that are annotated as its default.
	annotated    map[string]map[string]struct{}
	defaultQueue string
	kueueAbsent  bool
	maxPodSets   int
}

// Put adds or replaces an object.
func (s *Store) Put(e Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kinds[e.Kind] == nil {
		s.reset(e.Kind, map[key]any{})
	}
	s.put(e)
}

// Replace makes the entries all that there is of a kind, and clears its fault.
func (s *Store) Replace(kind Kind, entries []Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reset(kind, make(map[key]any, len(entries)))
	for _, e := range entries {
		s.put(e)
	}
}

// Delete removes an object.
func (s *Store) Delete(kind Kind, namespace, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.kinds[kind], key{namespace, name})
	if kind == LocalQueue {
		delete(s.annotated[namespace], name)
	}
}

// Forget makes a kind unknown. A fault says why it cannot be read, and is shown to the users whose objects
// needed it; it is nil for a kind that is simply not installed.
func (s *Store) Forget(kind Kind, fault error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reset(kind, nil)
	s.faults[kind] = fault
}

// SetKueue records whether Kueue is installed, and how many pod sets its Workload CRD allows (0 if not known).
func (s *Store) SetKueue(installed bool, maxPodSets int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kueueAbsent, s.maxPodSets = !installed, maxPodSets
}

// SetDefaultQueue says that every namespace's default LocalQueue has this name.
func (s *Store) SetDefaultQueue(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.defaultQueue = name
}

func (s *Store) reset(kind Kind, objects map[key]any) {
	if s.kinds == nil {
		s.kinds, s.faults = map[Kind]map[key]any{}, map[Kind]error{}
	}
	s.kinds[kind] = objects
	delete(s.faults, kind)
	if kind == LocalQueue {
		s.annotated = map[string]map[string]struct{}{}
	}
}

func (s *Store) put(e Entry) {
	s.kinds[e.Kind][key{e.Namespace, e.Name}] = e.value
	switch queue, ok := e.value.(*kueue.LocalQueue); {
	case !ok:
	case !queue.Default:
		delete(s.annotated[e.Namespace], e.Name)
	case s.annotated[e.Namespace] == nil:
		s.annotated[e.Namespace] = map[string]struct{}{e.Name: {}}
	default:
		s.annotated[e.Namespace][e.Name] = struct{}{}
	}
}
