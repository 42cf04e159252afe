// Package snapshot saves a cluster's platform and context as a file, and reads it back.
//
// The file is a stored format. Its objects have the shape that Kubernetes gives them, with only the fields that
// rules read, so a reader ignores the kinds and fields that it does not know.
package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/watch"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
)

// The kind of the document, and the version of its format.
const (
	Kind       = "Snapshot"
	Group      = "raygate.io"
	APIVersion = Group + "/v1"
)

// Snapshot is the file's content.
type Snapshot struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Platform   Platform `json:"platform"`
	// Context holds each kind that could be read, by its name.
	Context map[string]Listing `json:"context"`
}

// Listing is all the objects of one kind.
type Listing struct {
	// Namespaces holds those that were read, and is left out for all.
	Namespaces []string `json:"namespaces,omitzero"`
	Items      []Item   `json:"items"`
}

// Item is the objects of one namespace that differ only in their names.
type Item struct {
	Namespace string         `json:"namespace,omitzero"`
	Names     []string       `json:"names"`
	Fields    map[string]any `json:"with,omitempty"`
}

// Take reads a cluster. It also returns what it could not read, a line each.
func Take(ctx context.Context, client *kube.Client, p *policy.Policy, scope watch.Scope) (*Snapshot, []string, error) {
	items := map[*state.Descriptor]map[string]*Item{}
	scope.Seen = func(d *state.Descriptor, data []byte) {
		if !saved(d) {
			return
		}
		// Load reports an object that cannot be read.
		if t, err := d.Trim(data); err == nil && t.Fields != nil {
			fields, _ := json.Marshal(t.Fields, json.Deterministic(true))
			key := t.Namespace + " " + string(fields)
			if items[d] == nil {
				items[d] = map[string]*Item{}
			}
			items[d][key] = cmp.Or(items[d][key], &Item{Namespace: t.Namespace, Fields: t.Fields})
			items[d][key].Names = append(items[d][key].Names, t.Name)
		}
	}
	store := &state.Store{}
	if err := watch.Load(ctx, client, (*inventory.Store)(store), scope); err != nil {
		return nil, nil, err
	}
	cluster := store.Snapshot()
	s := &Snapshot{APIVersion, Kind, platformOf(cluster, p), map[string]Listing{}}
	for _, d := range state.Descriptors {
		if namespaces, listed := cluster.Listed(d); listed && saved(d) {
			s.Context[d.Kind] = Listing{namespaces, inOrder(items[d])}
		}
	}
	return s, watch.Gaps(cluster, scope), nil
}

func saved(d *state.Descriptor) bool { return !d.LiveOnly && !d.Unsaved }

func inOrder(items map[string]*Item) (list []Item) {
	for _, item := range items {
		slices.Sort(item.Names)
		list = append(list, *item)
	}
	slices.SortFunc(list, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Names[0], b.Names[0]))
	})
	return list
}

// YAML returns the file, with its keys in order.
func (s *Snapshot) YAML() ([]byte, error) {
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	data, err = yaml.JSONToYAML(data)
	// The kind goes first, where a reader looks for it.
	const kind = "kind: " + Kind + "\n"
	return bytes.Replace(bytes.Replace(data, []byte("\n"+kind), []byte("\n"), 1), []byte("\n"), []byte("\n"+kind), 1), err
}

// Is reports whether a document is a snapshot of any version.
func Is(apiVersion, kind string) bool {
	return kind == Kind && strings.HasPrefix(apiVersion, Group+"/")
}

// Restore puts a snapshot, given as JSON, into a store. The source names it to the user.
func Restore(data []byte, source string, store *state.Store) error {
	var s Snapshot
	err := json.Unmarshal(data, &s)
	if s.APIVersion != APIVersion && s.APIVersion != "" {
		return fmt.Errorf("its format is %q, and this raygate reads %s; upgrade raygate", s.APIVersion, APIVersion)
	} else if err != nil {
		return err
	}
	// The platform is written last.
	if s.Platform.Kueue.Installed == nil {
		return errors.New("it is cut off; take it again")
	}
	for _, d := range state.Descriptors {
		if listing, ok := s.Context[d.Kind]; ok && saved(d) {
			entries, err := listing.entries(d)
			if err != nil {
				return err
			}
			store.ReplaceIn(d, listing.Namespaces, entries)
		}
	}
	return s.Platform.restore(source, store)
}

func (l Listing) entries(d *state.Descriptor) (entries []state.Entry, err error) {
	for _, item := range l.Items {
		object, metadata := map[string]any{}, map[string]any{"namespace": item.Namespace}
		maps.Copy(object, item.Fields)
		own, _ := object["metadata"].(map[string]any)
		maps.Copy(metadata, own)
		object["metadata"] = metadata
		for _, name := range item.Names {
			metadata["name"] = name
			data, _ := json.Marshal(object) // It came from JSON.
			entry, err := d.Parse(data)
			if err != nil {
				return nil, err
			}
			if entry.Value != nil {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}
