package watch

import (
	"context"
	"log/slog"

	json "github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/kueue"
	"raygate.io/raygate/pkg/workload"
)

// source is a resource and the place where its objects go.
type source struct {
	resource
	sink
}

type sink interface {
	replace(objects []*object)
	put(o *object)
	remove(o *object)
	// forget says that the resource cannot be read, or with nil that it is not installed. It reports whether
	// the webhook can do without.
	forget(ctx context.Context, fault error) bool
}

// sources returns all that a Store is filled from. kueueChanged is called when Kueue's Workload CRD comes,
// changes or goes.
func sources(a api, store *inventory.Store, log *slog.Logger, kueueChanged func()) []source {
	kind := func(kind inventory.Kind, group, plural string, versions ...string) source {
		parse := func(data []byte) (any, error) { return inventory.Parse(kind, data) }
		return source{resource{group: group, plural: plural, versions: versions, parse: parse}, kindSink{kind, store, log}}
	}
	workloadCRD := resource{
		group: "apiextensions.k8s.io", plural: "customresourcedefinitions", versions: []string{"v1"},
		name: "workloads." + kueue.APIGroup, parse: parseWorkloadCRD,
	}
	return []source{
		{workloadCRD, kueueSink{a, store, kueueChanged}},
		kind(inventory.LocalQueue, kueue.APIGroup, "localqueues", "v1beta2", "v1beta1"),
		kind(inventory.ClusterQueue, kueue.APIGroup, "clusterqueues", "v1beta2", "v1beta1"),
		kind(inventory.Cohort, kueue.APIGroup, "cohorts", "v1beta2", "v1beta1", "v1alpha1"),
		kind(inventory.ResourceFlavor, kueue.APIGroup, "resourceflavors", "v1beta2", "v1beta1"),
		kind(inventory.Namespace, "", "namespaces", "v1"),
		kind(inventory.RayCluster, workload.APIGroup, "rayclusters", "v1", "v1alpha1"),
	}
}

// kindSink keeps one kind of a Store.
type kindSink struct {
	kind  inventory.Kind
	store *inventory.Store
	log   *slog.Logger
}

func (s kindSink) replace(objects []*object) {
	entries := make([]inventory.Entry, 0, len(objects))
	for _, o := range objects {
		if entry, ok := s.entry(o); ok {
			entries = append(entries, entry)
		}
	}
	s.store.Replace(s.kind, entries)
}

func (s kindSink) put(o *object) {
	if entry, ok := s.entry(o); ok {
		s.store.Put(entry)
	} else {
		s.remove(o)
	}
}

func (s kindSink) remove(o *object) { s.store.Delete(s.kind, o.Metadata.Namespace, o.Metadata.Name) }

func (s kindSink) forget(_ context.Context, fault error) bool {
	s.store.Forget(s.kind, fault)
	return true
}

func (s kindSink) entry(o *object) (inventory.Entry, bool) {
	if o.fault != nil {
		s.log.Warn("skipping an unreadable object",
			"kind", s.kind, "namespace", o.Metadata.Namespace, "name", o.Metadata.Name, "error", o.fault)
		return inventory.Entry{}, false
	}
	entry, ok := o.value.(inventory.Entry)
	return entry, ok
}

// kueueSink learns from the Workload CRD whether Kueue is installed, and how many pod sets it allows.
type kueueSink struct {
	api     api
	store   *inventory.Store
	changed func()
}

type kueueState struct {
	installed  bool
	maxPodSets int
}

func (s kueueSink) replace(objects []*object) {
	if len(objects) == 0 {
		s.set(kueueState{})
	} else {
		s.put(objects[0])
	}
}

func (s kueueSink) put(o *object) {
	state, _ := o.value.(kueueState)
	s.set(state)
}

func (s kueueSink) remove(*object) { s.set(kueueState{}) }

// forget falls back on discovery, which lacks only the limit. A guess would suspend objects that nothing resumes.
func (s kueueSink) forget(ctx context.Context, fault error) bool {
	if !apierrors.IsForbidden(fault) {
		return false
	}
	s.store.SetKueue(!s.api.groupAbsent(ctx, kueue.APIGroup), 0)
	return true
}

func (s kueueSink) set(state kueueState) {
	s.store.SetKueue(state.installed, state.maxPodSets)
	s.changed()
}

// schemaNode is the part of an OpenAPI schema that leads to a list's limit.
type schemaNode struct {
	Properties map[string]schemaNode `json:"properties"`
	MaxItems   int                   `json:"maxItems"`
}

func parseWorkloadCRD(data []byte) (any, error) {
	var crd struct {
		Metadata struct {
			DeletionTimestamp string `json:"deletionTimestamp"`
		} `json:"metadata"`
		Spec struct {
			Versions []struct {
				Served bool `json:"served"`
				Schema struct {
					Root schemaNode `json:"openAPIV3Schema"`
				} `json:"schema"`
			} `json:"versions"`
		} `json:"spec"`
	}
	err := json.Unmarshal(data, &crd)
	// A CRD that is being deleted takes no new Workloads, however long their finalizers hold it.
	state := kueueState{installed: crd.Metadata.DeletionTimestamp == ""}
	for _, version := range crd.Spec.Versions {
		// Where versions differ, the highest limit denies nothing that might run.
		if version.Served {
			state.maxPodSets = max(state.maxPodSets, version.Schema.Root.Properties["spec"].Properties["podSets"].MaxItems)
		}
	}
	return state, err
}
