// Package state holds what rules may know of the cluster beyond the object that they judge.
//
// Each kind of object has one Descriptor, in kinds.go. The watches, the offline stand-ins, the audit and the
// chart's ClusterRole all follow from that list. A Store takes the changes, and rules read a Snapshot of it.
package state

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/internal/quantity"
)

// Descriptor says where the objects of one kind are served, and what is kept of them.
type Descriptor struct {
	Kind string
	// Group and Resource are as in an RBAC rule. Versions has the preferred one first.
	Group, Resource string
	Versions        []string
	Namespaced      bool
	// Name, if set, narrows the kind to the one object of that name.
	Name string

	// LiveOnly says that documents of this kind do not stand in for the cluster offline.
	LiveOnly bool
	// Optional says that the kind only helps to tell the platform and its controllers, so that no rule misses it.
	Optional bool
	// NeededBy, if set, is a word that some document must hold for stand-ins of this kind to be read at all.
	// It spares parsing documents twice that few objects refer to.
	NeededBy string

	// Permission names the group of permissions that the chart can turn off, and is empty for a kind that is always read.
	Permission string
	// CallerOnly says that the webhook never reads the kind. The commands do, with their caller's credentials.
	CallerOnly bool
	// MetadataOnly says that the API server is asked for no more than that.
	MetadataOnly bool
	// ByName says that documents of the kind are too common to be reported when they cannot be read.
	ByName bool

	// Unsaved says that the kind changes too often to be in a saved snapshot. Of the others' metadata, a snapshot
	// has the labels if keepsLabels is set, and these annotations.
	Unsaved     bool
	keepsLabels bool
	annotations []string

	parse func(data []byte) (Entry, error)
	trim  func(data []byte) (Trimmed, error)
	index func(value any) string
}

// Entry is an object cut down to the fields that rules read.
type Entry struct {
	// Namespace is empty for the kinds that have none.
	Namespace, Name string
	// Value is nil for an object that is of no interest.
	Value any
}

// Parse cuts down an object given as JSON. One that names no namespace is taken to be in "default".
func (d *Descriptor) Parse(data []byte) (Entry, error) { return d.parse(data) }

// Trimmed is an object with only the fields that Parse reads.
type Trimmed struct {
	Namespace, Name string
	// Fields holds all the rest, and is nil for an object of no interest.
	Fields map[string]any
}

// Trim cuts down an object given as JSON, and leaves it in the shape that Kubernetes gives it.
func (d *Descriptor) Trim(data []byte) (Trimmed, error) { return d.trim(data) }

// Builtin reports whether the kind is Kubernetes' own, and so also turns up in files that are not about Ray.
func (d *Descriptor) Builtin() bool {
	return !strings.Contains(d.Group, ".") || strings.HasSuffix(d.Group, ".k8s.io")
}

// StandIn returns the descriptor of a document that can stand in for the cluster, in any version, or nil.
func StandIn(apiVersion, kind string) *Descriptor {
	group, _, grouped := strings.Cut(apiVersion, "/")
	i := slices.IndexFunc(Descriptors, func(d *Descriptor) bool {
		return d.Kind == kind && !d.LiveOnly && (grouped && d.Group == group || d.Group == "" && slices.Contains(d.Versions, apiVersion))
	})
	if i < 0 {
		return nil
	}
	return Descriptors[i]
}

// Kind is a Descriptor whose objects are kept as a T.
type Kind[T any] struct{ *Descriptor }

// metadata is what the kinds read of an object's metadata.
type metadata struct {
	Name              string            `json:"name"`
	Namespace         string            `json:"namespace"`
	Labels            map[string]string `json:"labels,omitempty"`
	Annotations       map[string]any    `json:"annotations,omitempty"`
	DeletionTimestamp string            `json:"deletionTimestamp"`
}

// newKind completes a descriptor. Spec declares the fields of the spec that are decoded, and keep turns them
// into what rules read.
func newKind[T, Spec any](d Descriptor, keep func(*metadata, *Spec) (*T, error)) Kind[T] {
	type withSpec struct {
		Spec Spec `json:"spec"`
	}
	return newKindOf(d, func(meta *metadata, body *withSpec, _ []byte) (*T, error) { return keep(meta, &body.Spec) })
}

// newKindOf is newKind for a kind that needs more than its spec. Body declares the fields beside the metadata, and
// keep also gets the whole JSON. An object for which it returns nil is of no interest, and is not stored. What it
// removes from its arguments is left out of a saved snapshot.
func newKindOf[T, Body any](d Descriptor, keep func(meta *metadata, body *Body, data []byte) (*T, error)) Kind[T] {
	type object struct {
		Metadata metadata `json:"metadata"`
		Body     Body     `json:",embed"`
	}
	read := func(data []byte) (*object, *T, error) {
		o := &object{}
		if err := json.Unmarshal(data, o, quantity.JSON); err != nil {
			return nil, nil, fmt.Errorf("reading a %s: %w", d.Kind, err)
		}
		value, err := keep(&o.Metadata, &o.Body, data)
		return o, value, err
	}
	d.parse = func(data []byte) (Entry, error) {
		o, value, err := read(data)
		if err != nil || value == nil {
			return Entry{}, err
		}
		entry := Entry{Name: o.Metadata.Name, Value: value}
		if d.Namespaced {
			entry.Namespace = cmp.Or(o.Metadata.Namespace, metav1.NamespaceDefault)
		}
		return entry, nil
	}
	d.trim = func(data []byte) (Trimmed, error) {
		o, value, err := read(data)
		if err != nil || value == nil {
			return Trimmed{}, err
		}
		t := Trimmed{Namespace: o.Metadata.Namespace, Name: o.Metadata.Name}
		o.Metadata = d.savedMetadata(o.Metadata)
		// Kubernetes' omitempty keeps an empty selector, which selects all where none selects nothing.
		if data, err = json.Marshal(o, json.OmitZeroStructFields(true), jsonv1.OmitEmptyWithLegacySemantics(true)); err == nil {
			err = utiljson.Unmarshal(data, &t.Fields)
		}
		return t, err
	}
	return Kind[T]{&d}
}

func (d *Descriptor) savedMetadata(all metadata) (saved metadata) {
	if d.keepsLabels && len(all.Labels) > 0 {
		saved.Labels = all.Labels
	}
	maps.DeleteFunc(all.Annotations, func(key string, _ any) bool { return !slices.Contains(d.annotations, key) })
	if len(all.Annotations) > 0 {
		saved.Annotations = all.Annotations
	}
	return saved
}

// indexedBy lets Indexed find objects by a key. An object whose key is empty is left out of the index.
func (k Kind[T]) indexedBy(key func(*T) string) Kind[T] {
	k.index = func(value any) string { return key(value.(*T)) }
	return k
}

// Get returns an object or nil, and whether the kind is known. Only then does nil mean that it does not exist.
func (k Kind[T]) Get(s *Snapshot, namespace, name string) (*T, bool) {
	t := s.tables[k.Descriptor]
	if !t.known() {
		return nil, false
	}
	found, _ := t.rows.Get(row{Entry: Entry{Namespace: namespace, Name: name}})
	value, _ := found.Value.(*T)
	return value, value != nil || t.covers(namespace)
}

// Complete reports whether all of a namespace's objects of the kind are in view, as they are in a cluster or a saved
// snapshot. A repository rarely holds them all.
func (k Kind[T]) Complete(s *Snapshot, namespace string) bool {
	t := s.tables[k.Descriptor]
	return t.known() && t.listed && t.covers(namespace)
}

// Named returns the objects of a name, by namespace.
func (k Kind[T]) Named(s *Snapshot, name string) map[string]*T {
	t := s.tables[k.Descriptor]
	if !t.known() {
		return nil
	}
	type byName map[string]map[string]*T
	index, ok := t.derived.Load(k.Descriptor)
	if !ok {
		all := byName{}
		t.rows.Ascend(func(r row) bool {
			if all[r.Name] == nil {
				all[r.Name] = map[string]*T{}
			}
			all[r.Name][r.Namespace] = r.Value.(*T)
			return true
		})
		index, _ = t.derived.LoadOrStore(k.Descriptor, all)
	}
	return index.(byName)[name]
}

// List yields a namespace's objects in the order of their names. The namespace is empty for kinds that have none.
func (k Kind[T]) List(s *Snapshot, namespace string) iter.Seq2[string, *T] {
	return k.scan(s, "", namespace)
}

// Indexed is List for the objects that have a key in the kind's index.
func (k Kind[T]) Indexed(s *Snapshot, namespace, key string) iter.Seq2[string, *T] {
	if key == "" {
		return func(func(string, *T) bool) {}
	}
	return k.scan(s, key, namespace)
}

func (k Kind[T]) scan(s *Snapshot, key, namespace string) iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		if t := s.tables[k.Descriptor]; t.known() {
			t.rows.AscendGreaterOrEqual(row{key, Entry{Namespace: namespace}}, func(r row) bool {
				return r.key == key && r.Namespace == namespace && yield(r.Name, r.Value.(*T))
			})
		}
	}
}
