package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	json "github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/snapshot"
	"raygate.io/raygate/internal/state"
)

func (s *survey) addSnapshots(c *manifest.Chunk) {
	doc := c.Parse()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range doc.Objects {
		if snapshot.Is(o.APIVersion, o.Kind) {
			s.snapshots = append(s.snapshots, o)
		}
	}
}

func (s *survey) addNamespaces(c *manifest.Chunk) {
	doc := c.Parse()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range doc.Objects {
		if namespace := cmp.Or(writtenSubject(o).Namespace, s.namespace, metav1.NamespaceDefault); o.IsRay() && kubename.DNSLabel(namespace) {
			s.namespaces.Insert(namespace)
		}
	}
}

// fill puts the live cluster, or else a snapshot, into the store. The input's own documents go on top, since they
// are about to be applied.
func (s *survey) fill(cluster func(namespaces []string) error) error {
	var err error
	if cluster != nil {
		err = cluster(sets.List(s.namespaces))
	} else {
		err = s.restoreSnapshot()
	}
	// Where the cluster has told of a kind, leaving the input's documents out would make them seem to be missing.
	maps.DeleteFunc(s.uncertain, func(kind *state.Descriptor, _ bool) bool { return s.store.Snapshot().Known(kind) })
	for key, chosen := range s.chosen {
		if !s.uncertain[key.kind] {
			s.store.Put(key.kind, chosen.Entry)
		}
	}
	if config, err := platform.ParseKueueConfig(s.kueueConfig); err == nil {
		s.store.SetKueueConfig(config)
	}
	return err
}

// restoreSnapshot prefers one that was named to those that were found in a folder.
func (s *survey) restoreSnapshot() error {
	found := func(o *manifest.Object) bool { return o.Document.Source.Found }
	if named := slices.DeleteFunc(slices.Clone(s.snapshots), found); len(named) > 0 {
		s.snapshots = named
	}
	var names []string
	for _, o := range s.snapshots {
		names = append(names, o.Document.Source.Name)
	}
	if slices.Sort(names); len(names) > 1 {
		return fmt.Errorf("%s and %s are both snapshots; name the one to judge by", names[0], names[1])
	} else if len(names) == 0 {
		return nil
	}
	data, err := json.Marshal(s.snapshots[0].Value, anyText)
	if err == nil {
		err = snapshot.Restore(data, "the snapshot "+names[0], s.store)
	}
	if err != nil {
		return fmt.Errorf("cannot read the snapshot %s: %w", names[0], err)
	}
	return nil
}
