package lint

import (
	"bytes"
	"crypto/sha256"
	"runtime"
	"slices"
	"sync"

	json "github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/snapshot"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/workload"
)

// standInKinds names the stand-ins that any Ray object may need, and reportedKinds those of them that are reported
// if they are found and cannot be read.
var standInKinds, reportedKinds = func() (all, reported []string) {
	for _, d := range state.Descriptors {
		if !d.LiveOnly && d.NeededBy == "" {
			if all = append(all, d.Kind); !d.Builtin() {
				reported = append(reported, d.Kind)
			}
		}
	}
	return all, reported
}()

// Survey fills the engine's store with the documents that stand in for the cluster or pin a release. It reads all the input, but
// parses only what mentions such a kind. Kinds that few objects need are parsed only if the input has such an object.
func (l *Linter) Survey(sources []*manifest.Source) error {
	s := survey{store: (*state.Store)(l.Engine.Store), namespace: l.Namespace, chosen: map[standInKey]standIn{}, namespaces: sets.New[string](),
		uncertain: map[*state.Descriptor]bool{}, rendered: map[*manifest.Source]map[standInKey]state.Entry{}}
	holders, needed := map[*state.Descriptor][]*manifest.Source{}, map[*state.Descriptor]bool{}
	err := inParallel(sources, func(c *manifest.Chunk) {
		if c.Mentions(standInKinds...) {
			s.add(c, func(d *state.Descriptor) bool { return d.NeededBy == "" })
		}
		if c.Mentions(snapshot.Kind) && c.Mentions(snapshot.Group+"/") {
			s.addSnapshots(c)
		} else if mayPin(c) {
			s.addPins(c)
		}
		if l.Cluster != nil && c.Mentions(workload.APIGroup) {
			s.addNamespaces(c)
		}
		for _, d := range state.Descriptors {
			if d.NeededBy == "" {
				continue
			}
			needs, holds := c.Mentions(d.NeededBy), c.Mentions(d.Kind)
			// The components of an AppWrapper are judged as if they named it as their owner.
			needs = needs || holds && d == state.AppWrappers.Descriptor
			s.mu.Lock()
			if needed[d] = needed[d] || needs; holds {
				holders[d] = append(holders[d], c.Source)
			}
			s.mu.Unlock()
		}
	})
	for _, kind := range state.Descriptors {
		if err == nil && needed[kind] {
			err = inParallel(distinct(holders[kind]), func(c *manifest.Chunk) {
				if c.Mentions(kind.Kind) {
					s.add(c, func(d *state.Descriptor) bool { return d == kind })
				}
			})
		}
	}
	if err != nil {
		return err
	}
	err = s.fill(l.Cluster)
	l.stores = s.ownStores()
	return err
}

// ownStores returns, for each rendered source with stand-ins, a store in which those count.
func (s *survey) ownStores() map[*manifest.Source]*inventory.Store {
	stores := map[*manifest.Source]*inventory.Store{}
	for source, entries := range s.rendered {
		own := s.store.Frozen()
		for key, entry := range entries {
			if !s.uncertain[key.kind] {
				own.Put(key.kind, entry)
			}
		}
		stores[source] = (*inventory.Store)(own)
	}
	return stores
}

// inParallel also spreads the reading of files over the cores, since that is most of a survey's work.
func inParallel(sources []*manifest.Source, visit func(*manifest.Chunk)) error {
	var group errgroup.Group
	for part := range slices.Chunk(sources, len(sources)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error {
			work := func(c *manifest.Chunk) struct{} { visit(c); return struct{}{} }
			return manifest.Each(part, work, func(*manifest.Chunk, struct{}) error { return nil })
		})
	}
	return group.Wait()
}

func distinct(sources []*manifest.Source) []*manifest.Source {
	seen := map[*manifest.Source]bool{}
	return slices.DeleteFunc(sources, func(source *manifest.Source) bool {
		repeat := seen[source]
		seen[source] = true
		return repeat
	})
}

type standInKey struct {
	kind            *state.Descriptor
	namespace, name string
}

type survey struct {
	store *state.Store
	mu    sync.Mutex
	// chosen holds a digest of each stored document. Of several with one name the greatest digest wins, so that
	// the order of the input does not matter.
	chosen map[standInKey]standIn
	// rendered holds the stand-ins of each chart and overlay.
	rendered map[*manifest.Source]map[standInKey]state.Entry
	// uncertain holds the kinds with a stand-in that has placeholders. It may be any object, so none can be missed.
	uncertain   map[*state.Descriptor]bool
	kueueConfig string
	snapshots   []*manifest.Object
	// namespace is that of the documents which name none, and namespaces holds those of the Ray objects.
	namespace  string
	namespaces sets.Set[string]
}

type standIn struct {
	state.Entry
	digest [sha256.Size]byte
}

// add stores the chunk's stand-ins of the wanted kinds. Check reports those that cannot be read.
func (s *survey) add(c *manifest.Chunk, wanted func(*state.Descriptor) bool) {
	for _, o := range c.Parse().Objects {
		if kind := state.StandIn(o.APIVersion, o.Kind); kind != nil && wanted(kind) {
			if isTemplate(o) {
				s.mu.Lock()
				s.uncertain[kind] = true
				s.mu.Unlock()
			} else if entry, data, err := readStandIn(kind, o, s.namespace); err == nil && entry.Value != nil {
				s.put(c.Source, kind, entry, sha256.Sum256(data))
			}
		}
	}
}

// isTemplate reports whether a stand-in has values that are still to come.
func isTemplate(o *manifest.Object) bool {
	return o.Document.Lenient && len(strictOnly(placeholders(o))) > 0
}

func (s *survey) put(source *manifest.Source, kind *state.Descriptor, entry state.Entry, digest [sha256.Size]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := standInKey{kind, entry.Namespace, entry.Name}
	if source.Origin != nil {
		if s.rendered[source] == nil {
			s.rendered[source] = map[standInKey]state.Entry{}
		}
		s.rendered[source][key] = entry
	}
	if rival, ok := s.chosen[key].Value.(*state.Referent); ok {
		// Which of several ConfigMaps or claims a pod gets is not known, so it may have all that any has.
		entry.Value = rival.Or(entry.Value.(*state.Referent))
		s.chosen[key] = standIn{Entry: entry}
	} else if rival := s.chosen[key]; bytes.Compare(digest[:], rival.digest[:]) > 0 {
		s.chosen[key] = standIn{entry, digest}
	}
}

func readStandIn(kind *state.Descriptor, o *manifest.Object, namespace string) (state.Entry, []byte, error) {
	data, err := json.Marshal(o.Value, anyText, json.Deterministic(true))
	if err != nil {
		return state.Entry{}, nil, err
	}
	entry, err := kind.Parse(data)
	if kind.Namespaced && namespace != "" && writtenSubject(o).Namespace == "" {
		entry.Namespace = namespace
	}
	return entry, data, err
}
