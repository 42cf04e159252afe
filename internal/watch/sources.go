package watch

import (
	"context"
	"log/slog"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
)

// source is one kind of object in the cluster, and the store that its objects go to.
type source struct {
	*state.Descriptor
	client *kube.Client
	store  *state.Store
	log    *slog.Logger
	// changed is called after each change of the kind's objects.
	changed func()
}

// sources returns a source for every kind that a Store holds.
func sources(client *kube.Client, store *inventory.Store, log *slog.Logger) []source {
	all := make([]source, len(state.Descriptors))
	for i, d := range state.Descriptors {
		all[i] = source{d, client, (*state.Store)(store), log, func() {}}
	}
	return all
}

func (s source) resource() kube.Resource {
	return kube.Resource{
		Group: s.Group, Plural: s.Resource, Versions: s.Versions, Name: s.Name, MetadataOnly: s.MetadataOnly,
		Transform: func(data []byte) (any, error) { return s.Parse(data) },
	}
}

func (s source) replace(namespaces []string, objects []*kube.Object) {
	entries := make([]state.Entry, 0, len(objects))
	for _, o := range objects {
		if entry, ok := s.entry(o); ok {
			entries = append(entries, entry)
		}
	}
	s.store.ReplaceIn(s.Descriptor, namespaces, entries)
	s.changed()
}

func (s source) put(o *kube.Object) {
	entry, ok := s.entry(o)
	if !ok {
		s.remove(o)
		return
	}
	s.store.Put(s.Descriptor, entry)
	s.changed()
}

func (s source) remove(o *kube.Object) {
	s.store.Delete(s.Descriptor, o.Metadata.Namespace, o.Metadata.Name)
	s.changed()
}

// forget says that the kind cannot be read, or with nil that it is not installed. It reports whether raygate
// can do without.
func (s source) forget(ctx context.Context, fault error) bool {
	switch {
	case s.Descriptor != state.WorkloadCRD.Descriptor:
		s.store.Forget(s.Descriptor, fault)
	case apierrors.IsForbidden(fault):
		// Discovery tells all but the limit on pod sets.
		s.store.SetKueue(state.Kueue{Installed: !s.client.GroupAbsent(ctx, kueue.APIGroup)})
	default:
		return false // A guess about Kueue would suspend objects that nothing resumes.
	}
	return true
}

func (s source) entry(o *kube.Object) (state.Entry, bool) {
	if o.Fault != nil {
		s.log.Warn("skipping an unreadable object", "kind", s.Kind, "namespace", o.Metadata.Namespace, "name", o.Metadata.Name, "error", o.Fault)
		return state.Entry{}, false
	}
	entry, ok := o.Value.(state.Entry)
	return entry, ok && entry.Value != nil
}
