package watch

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"raygate.io/raygate/internal/kube"
)

// patience is how long refusals must last to be believed. An API server that is starting refuses everyone
// until it has read the RBAC rules.
const patience = 5 * time.Second

func newBackoff() *wait.Backoff {
	return &wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.2, Cap: 10 * time.Second, Steps: math.MaxInt32}
}

// follower runs reflectors for one source, and decides what their failures mean.
type follower struct {
	source
	wake chan struct{}

	// settled is for good, while current comes and goes with the API server.
	settled, current atomic.Bool
	// state is the last thing logged.
	state        string
	refusedSince time.Time
}

func (f *follower) run(ctx context.Context) {
	for backoff := newBackoff(); ; {
		started := time.Now()
		err := f.reflect(ctx)
		if ctx.Err() != nil {
			return
		}
		f.ended(ctx, err, started)
		if time.Since(started) > backoff.Cap {
			backoff = newBackoff()
		}
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
			backoff = newBackoff()
		case <-time.After(backoff.Step()):
		}
	}
}

// reflect lists, and then watches until it would have to list again.
func (f *follower) reflect(ctx context.Context) error {
	var version string
	source := pagedListWatch{&cache.ListWatch{
		// The reflector's options are ignored: they ask for the API server's cache, which does not page.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, err := f.client.List(ctx, f.resource())
			if err != nil {
				return nil, err
			}
			version = list.Version
			return list, nil
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			events, err := f.client.Watch(ctx, f.resource(), version, options)
			if err != nil {
				f.failing(ctx, err)
				return nil, err
			}
			f.report(ctx, slog.LevelInfo, "watching", "version", version)
			f.current.Store(true)
			return events, nil
		},
	}}
	options := cache.ReflectorOptions{Name: f.Resource, TypeDescription: f.Resource, Backoff: newBackoff()}
	return cache.NewReflectorWithOptions(source, &kube.Object{}, reflectorStore{f}, options).ListAndWatchWithContext(ctx)
}

func (f *follower) ended(ctx context.Context, err error, started time.Time) {
	switch {
	case err == nil:
	case errors.Is(err, kube.ErrNotInstalled):
		f.forget(ctx, nil)
		f.report(ctx, slog.LevelInfo, "not installed")
		f.settled.Store(true)
		f.current.Store(true)
	case f.hopeless(err, started) && f.forget(ctx, err):
		f.report(ctx, slog.LevelError, "cannot read; going on without", "error", err)
		f.settled.Store(true)
		f.current.Store(false)
	default:
		f.failing(ctx, err)
	}
}

// hopeless reports whether to go on without the resource. What was read once is given up only for lack of
// permission. A first list may also fail for good in other ways, as when Kueue's conversion webhook is down.
func (f *follower) hopeless(err error, started time.Time) bool {
	if !kube.Answered(err) {
		f.refusedSince = time.Time{}
		return false
	}
	if f.refusedSince.IsZero() {
		f.refusedSince = time.Now()
	}
	// An attempt counts from its start, since a starting API server can hold one up for seconds after refusing it.
	return started.Sub(f.refusedSince) >= patience && (apierrors.IsForbidden(err) || !f.settled.Load())
}

func (f *follower) failing(ctx context.Context, err error) {
	if f.current.Swap(false) || f.state == "" {
		f.report(ctx, slog.LevelWarn, "cannot watch; keeping the last known state", "error", err)
	}
}

// report logs changes of state, not every retry.
func (f *follower) report(ctx context.Context, level slog.Level, state string, args ...any) {
	if state != f.state {
		f.state = state
		f.log.With("resource", f.Resource).Log(ctx, level, state, args...)
	}
}

// pagedListWatch keeps a reflector from streaming its first list, which it would retry without telling anyone.
type pagedListWatch struct{ *cache.ListWatch }

func (pagedListWatch) IsWatchListSemanticsUnSupported() bool { return true }

// reflectorStore passes objects on and keeps none.
type reflectorStore struct{ *follower }

func (s reflectorStore) Add(o any) error {
	s.put(o.(*kube.Object))
	return nil
}

func (s reflectorStore) Update(o any) error { return s.Add(o) }

func (s reflectorStore) Delete(o any) error {
	s.remove(o.(*kube.Object))
	return nil
}

func (s reflectorStore) Replace(items []any, _ string) error {
	objects := make([]*kube.Object, len(items))
	for i, item := range items {
		objects[i] = item.(*kube.Object)
	}
	s.replace(nil, objects)
	s.refusedSince = time.Time{}
	s.settled.Store(true)
	return nil
}

func (reflectorStore) Resync() error { return nil }
