package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/inventory"
)

// Scope says what Load reads.
type Scope struct {
	// Namespaces narrows the kinds that have one, as a tenant's rights do. Nil stands for all.
	Namespaces []string
	// SecretKeys has Secrets read whole, to keep the names of their keys. Otherwise only their metadata is read.
	SecretKeys bool
	// Seen, if set, is given each object's JSON, one at a time. It must not keep it.
	Seen func(d *state.Descriptor, data []byte)
}

// Load fills the store once, page by page. A kind that is not installed, or that the API server refuses to
// list, is left unknown; Store.Fault has the refusal. The error is for a cluster that cannot be read at all.
func Load(ctx context.Context, client *kube.Client, store *inventory.Store, scope Scope) error {
	var seeing sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, s := range sources(client, store, slog.Default()) {
		resource := s.resource()
		resource.MetadataOnly = s.MetadataOnly && (!scope.SecretKeys || s.Descriptor != state.Secrets.Descriptor)
		if scope.Seen != nil {
			resource.Transform = func(data []byte) (any, error) {
				seeing.Lock()
				defer seeing.Unlock()
				scope.Seen(s.Descriptor, data)
				return s.Parse(data)
			}
		}
		group.Go(func() error {
			switch objects, read, err := s.list(ctx, resource, scope.Namespaces); {
			case err == nil:
				s.replace(read, objects)
			case errors.Is(err, kube.ErrNotInstalled):
				s.forget(ctx, nil)
			case !kube.Answered(err) || !s.forget(ctx, err):
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

// list returns the objects in the namespaces, and those of them that could be read. It fails if none could.
func (s source) list(ctx context.Context, resource kube.Resource, namespaces []string) (objects []*kube.Object, read []string, err error) {
	// The kinds that tell the platform are in the controllers' namespaces.
	if namespaces == nil || s.LiveOnly || !s.Namespaced && s.Descriptor != state.Namespaces.Descriptor {
		list, err := s.client.List(ctx, resource)
		if err != nil {
			return nil, nil, err
		}
		return list.Items, nil, nil
	}
	if s.Descriptor == state.PeerAuthentications.Descriptor {
		namespaces = append([]string{state.MeshRoot}, namespaces...)
	}
	read = []string{}
	for _, namespace := range namespaces {
		var found []*kube.Object
		if found, err = s.listIn(ctx, resource, namespace); err == nil {
			objects, read = append(objects, found...), append(read, namespace)
		} else if !apierrors.IsForbidden(err) {
			return nil, nil, err
		}
	}
	if len(read) > 0 {
		err = nil
	}
	return objects, read, err
}

func (s source) listIn(ctx context.Context, resource kube.Resource, namespace string) ([]*kube.Object, error) {
	if resource.Namespace = namespace; s.Namespaced {
		list, err := s.client.List(ctx, resource)
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	}
	// A tenant may get their own Namespace, but list none.
	resource.Namespace = ""
	o, err := s.client.Get(ctx, resource, namespace)
	if o == nil {
		return nil, err
	}
	return []*kube.Object{o}, err
}

// Gaps says what Load was not allowed to see, or could not read, a line each.
func Gaps(cluster *state.Snapshot, scope Scope) (notes []string) {
	var refused []string
	for _, d := range state.Descriptors {
		name := strings.TrimSuffix(d.Resource+"/"+d.Name, "/")
		if err := cluster.Fault(d); apierrors.IsForbidden(err) {
			refused = append(refused, name)
		} else if err != nil {
			notes = append(notes, fmt.Sprintf("rules that read a %s may miss faults: %v", d.Kind, err))
		} else if listed, _ := cluster.Listed(d); listed != nil {
			for _, namespace := range scope.Namespaces {
				if !slices.Contains(listed, namespace) {
					refused = append(refused, name+" in "+namespace)
				}
			}
		}
	}
	if refused != nil {
		notes = append(notes, "not allowed to read "+strings.Join(refused, ", ")+", so the rules that need them may miss faults")
	}
	return notes
}
