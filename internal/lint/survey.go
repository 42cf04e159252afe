package lint

import (
	"bytes"
	"crypto/sha256"
	"runtime"
	"slices"
	"sync"

	json "github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/inventory"
)

// queueKinds are the stand-ins that any Ray object may need.
var queueKinds = []string{
	string(inventory.LocalQueue), string(inventory.ClusterQueue), string(inventory.Cohort),
	string(inventory.ResourceFlavor), string(inventory.Namespace),
}

// Survey fills the engine's store with the documents that stand in for the cluster. It reads all the input, but
// parses only what mentions such a kind, and RayClusters only if some job may select one.
func (l *Linter) Survey(sources []*manifest.Source) error {
	s := survey{store: l.Engine.Store, chosen: map[standInKey][sha256.Size]byte{}}
	var clusters []*manifest.Source
	selected := false
	err := inParallel(sources, func(c *manifest.Chunk) {
		if c.Mentions(queueKinds...) {
			s.add(c, false)
		}
		selects, cluster := c.Mentions("clusterSelector"), c.Mentions(string(inventory.RayCluster))
		s.mu.Lock()
		defer s.mu.Unlock()
		if selected = selected || selects; cluster {
			clusters = append(clusters, c.Source)
		}
	})
	if err != nil || !selected {
		return err
	}
	return inParallel(distinct(clusters), func(c *manifest.Chunk) {
		if c.Mentions(string(inventory.RayCluster)) {
			s.add(c, true)
		}
	})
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
	kind            inventory.Kind
	namespace, name string
}

type survey struct {
	store *inventory.Store
	mu    sync.Mutex
	// chosen holds a digest of each stored document. Of several with one name the greatest digest wins, so that
	// the order of the input does not matter.
	chosen map[standInKey][sha256.Size]byte
}

// add stores either the chunk's RayClusters or its other stand-ins. Check reports those that cannot be read.
func (s *survey) add(c *manifest.Chunk, clusters bool) {
	for _, o := range c.Parse().Objects {
		kind, ok := inventory.KindOf(o.APIVersion, o.Kind)
		if !ok || (kind == inventory.RayCluster) != clusters {
			continue
		}
		if entry, data, err := readStandIn(kind, o); err == nil {
			s.put(entry, sha256.Sum256(data))
		}
	}
}

func (s *survey) put(entry inventory.Entry, digest [sha256.Size]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := standInKey{entry.Kind, entry.Namespace, entry.Name}
	if rival := s.chosen[key]; bytes.Compare(digest[:], rival[:]) > 0 {
		s.chosen[key] = digest
		s.store.Put(entry)
	}
}

func readStandIn(kind inventory.Kind, o *manifest.Object) (inventory.Entry, []byte, error) {
	data, err := json.Marshal(o.Value, anyText, json.Deterministic(true))
	if err != nil {
		return inventory.Entry{}, nil, err
	}
	entry, err := inventory.Parse(kind, data)
	return entry, data, err
}
