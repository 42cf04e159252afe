package state

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/utils/third_party/forked/golang/btree"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/platform"
)

// Snapshot is the cluster at one moment. It never changes, so all the rules of a request see the same.
type Snapshot struct {
	tables map[*Descriptor]*table
	// defaultQueue, if set, is the name of every namespace's default LocalQueue.
	defaultQueue string
	// flags holds the releases that the command line states, and pins what the input tells of the platform.
	flags, pins platform.Platform
	lock        *imagelock.Lock
}

// Known reports whether the kind's objects are in view: something has been put in it, or it has been listed.
func (s *Snapshot) Known(d *Descriptor) bool { return s.tables[d].known() }

// Listed reports whether all of a kind's objects are in view, and in which namespaces. Nil stands for all.
func (s *Snapshot) Listed(d *Descriptor) (namespaces []string, listed bool) {
	if t := s.tables[d]; t.known() {
		return t.namespaces, t.listed
	}
	return nil, false
}

// Fault returns why a kind cannot be read, or nil.
func (s *Snapshot) Fault(d *Descriptor) error {
	if t := s.tables[d]; t != nil {
		return t.fault
	}
	return nil
}

// table holds one kind. A change copies only the few nodes of the tree that lead to it.
type table struct {
	rows  *btree.BTree[row]
	fault error
	// listed says that the rows are all that the cluster has: in the given namespaces, or if that is nil, in all.
	listed     bool
	namespaces []string
	// derived remembers what has been worked out from the rows, for as long as they stay as they are.
	derived sync.Map
}

// row holds an object once under the empty key, and again under its key in the kind's index.
type row struct {
	key string
	Entry
}

func newTable() *table {
	const degree = 16
	return &table{rows: btree.New(degree, func(a, b row) bool {
		return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name)) < 0
	})}
}

func (t *table) known() bool { return t != nil && t.rows != nil }

func (t *table) covers(namespace string) bool {
	return t.namespaces == nil || slices.Contains(t.namespaces, namespace)
}

func (t *table) clone() *table {
	return &table{rows: t.rows.Clone(), listed: t.listed, namespaces: t.namespaces}
}

func (t *table) put(d *Descriptor, e Entry) {
	t.remove(d, e)
	t.rows.ReplaceOrInsert(row{Entry: e})
	if d.index != nil {
		t.rows.ReplaceOrInsert(row{d.index(e.Value), e})
	}
}

func (t *table) remove(d *Descriptor, e Entry) {
	if old, found := t.rows.Delete(row{Entry: e}); found && d.index != nil {
		t.rows.Delete(row{d.index(old.Value), e})
	}
}

// Store takes changes and gives snapshots. It is safe for concurrent use, and readers never wait for a writer.
// Its zero value knows nothing, and takes Kueue to be there.
type Store struct {
	writing sync.Mutex
	current atomic.Pointer[Snapshot]
}

var nothingKnown = &Snapshot{}

// Snapshot returns the store's present content.
func (s *Store) Snapshot() *Snapshot { return cmp.Or(s.current.Load(), nothingKnown) }

// Frozen returns a store that keeps the present content, whatever happens to s. It is only for reading.
func (s *Store) Frozen() *Store {
	frozen := &Store{}
	frozen.current.Store(s.Snapshot())
	return frozen
}

// Put adds or replaces an object. Most updates change only a status, and leave the snapshot as it is.
func (s *Store) Put(d *Descriptor, e Entry) {
	s.change(d, func(old *table) *table {
		next := newTable()
		if old.known() {
			if stored, _ := old.rows.Get(row{Entry: e}); reflect.DeepEqual(stored.Value, e.Value) {
				return old
			}
			next = old.clone()
		}
		next.put(d, e)
		return next
	})
}

// Replace makes the entries all that there is of a kind, and clears its fault.
func (s *Store) Replace(d *Descriptor, entries []Entry) { s.ReplaceIn(d, nil, entries) }

// ReplaceIn is Replace for a kind of which only some namespaces were listed. Nil stands for all.
func (s *Store) ReplaceIn(d *Descriptor, namespaces []string, entries []Entry) {
	next := newTable()
	if next.listed = true; d.Namespaced {
		next.namespaces = namespaces
	}
	for _, e := range entries {
		next.put(d, e)
	}
	s.change(d, func(*table) *table { return next })
}

// Delete removes an object.
func (s *Store) Delete(d *Descriptor, namespace, name string) {
	s.change(d, func(old *table) *table {
		if !old.known() {
			return old
		}
		next := old.clone()
		next.remove(d, Entry{Namespace: namespace, Name: name})
		return next
	})
}

// Forget makes a kind unknown. A fault says why it cannot be read, and is shown to the users whose objects
// needed it; it is nil for a kind that is simply not installed.
func (s *Store) Forget(d *Descriptor, fault error) {
	s.change(d, func(*table) *table { return &table{fault: fault} })
}

// SetDefaultQueue says that every namespace's default LocalQueue has this name.
func (s *Store) SetDefaultQueue(name string) {
	s.update(func(next *Snapshot) { next.defaultQueue = name })
}

func (s *Store) change(d *Descriptor, derive func(old *table) *table) {
	s.update(func(next *Snapshot) {
		tables := make(map[*Descriptor]*table, len(next.tables)+1)
		maps.Copy(tables, next.tables)
		tables[d] = derive(tables[d])
		next.tables = tables
	})
}

func (s *Store) update(edit func(next *Snapshot)) {
	s.writing.Lock()
	defer s.writing.Unlock()
	next := *s.Snapshot()
	edit(&next)
	s.current.Store(&next)
}
