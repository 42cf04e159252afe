package watch

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/pkg/inventory"
)

// mockAPI stages what a real API server is hard to bring to. test/faults runs this package on a real one.
type mockAPI struct {
	// count is the number of LocalQueues, and of RayClusters.
	count int
	// events feeds the watch of LocalQueues. An empty one ends it.
	events chan string
	// refusal, unless 0, is the status with which LocalQueues are refused.
	refusal, lists atomic.Int32
}

func (m *mockAPI) start(t testing.TB) *rest.Config {
	m.events = make(chan string)
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func (m *mockAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	queues := path.Base(r.URL.Path) == "localqueues"
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.FormValue("sendInitialEvents") == "true":
		http.Error(w, "as before Kubernetes 1.32, lists are not streamed", http.StatusUnprocessableEntity)
	case queues && m.refusal.Load() != 0:
		http.Error(w, "refused", int(m.refusal.Load()))
	case r.FormValue("watch") == "true":
		m.watch(w, r, queues)
	case queues:
		m.lists.Add(1)
		m.page(w, r, queue)
	case path.Base(r.URL.Path) == "rayclusters":
		m.page(w, r, rayCluster)
	default:
		fmt.Fprint(w, `{"metadata": {"resourceVersion": "1"}, "items": []}`)
	}
}

func (m *mockAPI) page(w http.ResponseWriter, r *http.Request, object func(name string) string) {
	start, _ := strconv.Atoi(r.FormValue("continue"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	limit = cmp.Or(limit, m.count)
	var items []string
	for i := start; i < min(start+limit, m.count); i++ {
		items = append(items, object(fmt.Sprint("n", i)))
	}
	next := ""
	if start+limit < m.count {
		next = strconv.Itoa(start + limit)
	}
	fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "List", "items": [%s], "metadata": {"resourceVersion": "1", "continue": %q}}`, strings.Join(items, ","), next)
}

func (m *mockAPI) watch(w http.ResponseWriter, r *http.Request, queues bool) {
	var events chan string
	if queues {
		events = m.events
	}
	for {
		w.(http.Flusher).Flush()
		select {
		case <-r.Context().Done():
			return
		case event := <-events:
			if event == "" {
				return
			}
			fmt.Fprintln(w, event)
		}
	}
}

func queue(name string) string {
	return fmt.Sprintf(`{"metadata": {"namespace": "ml", "name": %q, "resourceVersion": "2"}, "spec": {"clusterQueue": "shared"}}`, name)
}

// rayCluster is about as large as one that kubectl has applied.
func rayCluster(name string) string {
	const template = `{"spec": {"containers": [{"name": "ray", "image": "rayproject/ray:2.54.0", "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}],
		"resources": {"limits": {"cpu": "1", "memory": "4Gi"}, "requests": {"cpu": "1", "memory": "4Gi"}}}]}}`
	return fmt.Sprintf(`{"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"namespace": "ml", "name": %q, "annotations": {"last-applied": %q}},
		"spec": {"headGroupSpec": {"template": %s}, "workerGroupSpecs": [{"groupName": "workers", "template": %[3]s}]}}`, name, strings.Repeat("x", 2000), template)
}

func event(kind, object string) string {
	return fmt.Sprintf(`{"type": %q, "object": %s}`, kind, object)
}

func follow(t testing.TB, config *rest.Config) (*Watcher, *inventory.Store) {
	t.Helper()
	store := &inventory.Store{}
	w, err := New(config, store, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	go w.Run(t.Context())
	eventually(t, func() bool { return w.Ready() == nil })
	return w, store
}

func eventually(t testing.TB, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, time.Minute, 10*time.Millisecond)
}

func hasQueue(store *inventory.Store, name string) bool {
	found, _ := store.LocalQueue("ml", name)
	return found != nil
}

func load(t *testing.T, config *rest.Config, store *inventory.Store) error {
	t.Helper()
	client, err := kube.New(config)
	require.NoError(t, err)
	return Load(t.Context(), client, store, Scope{})
}

func TestAListThatStallsTimesOut(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]string{"before its headers": "", "in its body": `{"items": [`} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if start != "" {
					fmt.Fprint(w, start)
					w.(http.Flusher).Flush()
				}
				<-r.Context().Done()
			}))
			defer server.Close()
			require.ErrorIs(t, load(t, &rest.Config{Host: server.URL, Timeout: 100 * time.Millisecond}, &inventory.Store{}), context.DeadlineExceeded)
		})
	}
}

func TestLoadReadsEveryPage(t *testing.T) {
	t.Parallel()
	api, store := &mockAPI{count: 1001}, &inventory.Store{}
	require.NoError(t, load(t, api.start(t), store))
	assert.EqualValues(t, 3, api.lists.Load())
	for i := range api.count {
		assert.True(t, hasQueue(store, fmt.Sprint("n", i)))
	}
}

func TestLoadFailsWhereNothingCanBeRead(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer server.Close()
	require.ErrorContains(t, load(t, &rest.Config{Host: server.URL}, &inventory.Store{}), "credentials")
}

func TestWatchResumesAndListsAgainOnlyWhenItMust(t *testing.T) {
	t.Parallel()
	api := &mockAPI{count: 1}
	_, store := follow(t, api.start(t))
	api.events <- event("BOOKMARK", `{"metadata": {"resourceVersion": "2"}}`)
	api.events <- event("MODIFIED", strings.Replace(queue("n0"), `"shared"`, "7", 1))
	api.events <- ""
	api.events <- event("ADDED", queue("added"))
	eventually(t, func() bool { return hasQueue(store, "added") })
	assert.False(t, hasQueue(store, "n0"), "an unreadable object keeps its old entry")
	assert.EqualValues(t, 1, api.lists.Load())

	api.events <- event("ERROR", `{"kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}`)
	eventually(t, func() bool { return hasQueue(store, "n0") && !hasQueue(store, "added") })
}

func TestABriefRefusalDoesNotMakeAReplicaReady(t *testing.T) {
	t.Parallel()
	api := &mockAPI{count: 1}
	api.refusal.Store(http.StatusForbidden)
	time.AfterFunc(patience/10, func() { api.refusal.Store(0) })
	_, store := follow(t, api.start(t))
	assert.True(t, hasQueue(store, "n0"))
}

func TestAKindThatAlwaysFailsDoesNotBlockReadiness(t *testing.T) {
	t.Parallel()
	api := &mockAPI{count: 1}
	api.refusal.Store(http.StatusInternalServerError)
	w, store := follow(t, api.start(t))
	require.ErrorContains(t, store.Fault(inventory.LocalQueue), "refused")
	assert.False(t, w.Current()["localqueues"]())

	api.refusal.Store(0)
	w.retryNow()
	eventually(t, func() bool { return hasQueue(store, "n0") && store.Fault(inventory.LocalQueue) == nil })
}

func TestOnlyALastingRefusalDropsWhatWasKnown(t *testing.T) {
	t.Parallel()
	api := &mockAPI{count: 1}
	w, store := follow(t, api.start(t))
	api.events <- event("ADDED", queue("added"))
	api.refusal.Store(http.StatusForbidden)
	api.events <- ""
	eventually(t, func() bool { return !w.Current()["localqueues"]() })
	assert.True(t, hasQueue(store, "n0"))

	eventually(t, func() bool { return store.Fault(inventory.LocalQueue) != nil })
	assert.False(t, hasQueue(store, "n0"))
	require.NoError(t, w.Ready())
}
