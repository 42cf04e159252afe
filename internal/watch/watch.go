// Package watch fills an inventory.Store from a cluster: once, or for as long as the webhook runs.
package watch

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/rest"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/inventory"
)

// Watcher keeps a Store in step with a cluster. While the API server is away, the Store keeps what it has.
type Watcher struct{ followers []*follower }

// New prepares the watches, but for the kinds in the given groups of permissions. It does not contact the cluster.
func New(config *rest.Config, store *inventory.Store, log *slog.Logger, without ...string) (*Watcher, error) {
	client, err := kube.New(config)
	if err != nil {
		return nil, err
	}
	w := &Watcher{}
	for _, s := range sources(client, store, log) {
		if s.CallerOnly || s.Permission != "" && slices.Contains(without, s.Permission) {
			continue
		}
		if s.Descriptor == state.WorkloadCRD.Descriptor {
			// Kueue has come, changed or gone, and its other kinds with it.
			s.changed = w.retryNow
		}
		w.followers = append(w.followers, &follower{source: s, wake: make(chan struct{}, 1)})
	}
	return w, nil
}

// Run watches until the context ends.
func (w *Watcher) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, f := range w.followers {
		running.Go(func() { f.run(ctx) })
	}
	running.Wait()
}

// Ready returns nil once every resource has been listed, or found to be absent or unreadable.
func (w *Watcher) Ready() error {
	var waiting []string
	for _, f := range w.followers {
		if !f.settled.Load() {
			waiting = append(waiting, f.Resource)
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("waiting for the first list of %s", strings.Join(waiting, ", "))
	}
	return nil
}

// Current returns, for each resource, a function that reports whether the Store's view of it is up to date.
func (w *Watcher) Current() map[string]func() bool {
	current := map[string]func() bool{}
	for _, f := range w.followers {
		// Two CRDs are watched by name, and count as one resource.
		other := current[f.Resource]
		current[f.Resource] = func() bool { return f.current.Load() && (other == nil || other()) }
	}
	return current
}

// retryNow ends the wait of the followers whose resource was absent or unreadable.
func (w *Watcher) retryNow() {
	for _, f := range w.followers {
		if f.Descriptor == state.WorkloadCRD.Descriptor {
			continue // The Workload CRD's own follower is the caller.
		}
		select {
		case f.wake <- struct{}{}:
		default:
		}
	}
}
