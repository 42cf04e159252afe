// Package state holds what rules may know of the cluster beyond the object that they judge.
//
// Each kind of object has one Descriptor, in kinds.go. The watches, the offline stand-ins, the audit and the
// chart's ClusterRole all follow from that list. A Store takes the changes, and rules read a Snapshot of it.
package state

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

	parse func(data []byte) (Entry, error)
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
	Labels            map[string]string `json:"labels"`
	Annotations       map[string]any    `json:"annotations"`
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
// keep also gets the whole JSON. An object for which it returns nil is of no interest, and is not stored.
func newKindOf[T, Body any](d Descriptor, keep func(meta *metadata, body *Body, data []byte) (*T, error)) Kind[T] {
	d.parse = func(data []byte) (Entry, error) {
		var object struct {
			Metadata metadata `json:"metadata"`
			Body     Body     `json:",embed"`
		}
		if err := json.Unmarshal(data, &object, quantity.JSON); err != nil {
			return Entry{}, fmt.Errorf("reading a %s: %w", d.Kind, err)
		}
		value, err := keep(&object.Metadata, &object.Body, data)
		if err != nil || value == nil {
			return Entry{}, err
		}
		entry := Entry{Name: object.Metadata.Name, Value: value}
		if d.Namespaced {
			entry.Namespace = cmp.Or(object.Metadata.Namespace, metav1.NamespaceDefault)
		}
		return entry, nil
	}
	return Kind[T]{&d}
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
	return value, true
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
