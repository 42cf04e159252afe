package server

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/validate"
)

// Large reviews are rare and take many times their size to judge. They take turns, so that a burst of them
// neither exhausts memory nor starves the others, and their buffers are not kept.
const (
	largeReviewBytes = 256 << 10
	largeReviewItems = 2000
	largeReviewSlots = 2
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// admission answers AdmissionReviews. It stands in for controller-runtime's handler, which turns a panic into
// a denial and decodes each body several times.
type admission struct {
	engine   func() engine.Engine
	metrics  *metrics
	log      *slog.Logger
	large    chan struct{}
	draining atomic.Bool
}

// decider is one of the two webhooks.
type decider func(*request, engine.Request) (response, outcome)

func newAdmission(current func() engine.Engine, m *metrics, log *slog.Logger) *admission {
	return &admission{engine: current, metrics: m, log: log, large: make(chan struct{}, largeReviewSlots)}
}

func (a *admission) mux() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/mutate", a.handler("mutate", a.mutate))
	mux.Handle("/validate", a.handler("validate", a.validate))
	return mux
}

func (a *admission) handler(webhook string, decide decider) http.HandlerFunc {
	duration := a.metrics.duration.WithLabelValues(webhook)
	return func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		buffer := buffers.Get().(*bytes.Buffer)
		defer release(buffer)
		if a.draining.Load() {
			// The API server then dials again, and reaches another replica, before this one closes idle connections.
			w.Header().Set("Connection", "close")
		}
		req, status, err := readReview(w, r, buffer)
		if err != nil {
			// An HTTP error leaves the decision to the webhook's failurePolicy.
			a.metrics.countRequest(webhook, nil, malformed)
			http.Error(w, "raygate: "+err.Error(), status)
			return
		}
		resp, result := a.answer(r.Context(), req, start, decide)
		if result == abandoned {
			http.Error(w, "raygate: the request ended while it waited behind other large ones", http.StatusServiceUnavailable)
		} else {
			resp.UID = req.UID
			write(w, buffer, &resp)
		}
		a.metrics.countRequest(webhook, req, result)
		duration.Observe(time.Since(start).Seconds())
	}
}

func (a *admission) answer(ctx context.Context, req *request, now time.Time, decide decider) (resp response, result outcome) {
	if !req.judged() {
		return response{Allowed: true}, skipped
	}
	if isLarge(req.body) {
		if !a.awaitTurn(ctx) {
			return response{}, abandoned
		}
		defer func() { <-a.large }()
	}
	defer func() {
		if r := recover(); r != nil {
			resp, result = a.fail(req, describePanic(r), "stack", string(debug.Stack()))
		}
	}()
	return decide(req, req.forEngine(now))
}

// isLarge goes by commas as well as size, since the three bytes of `{},` can decode to a struct of a thousand.
func isLarge(body []byte) bool {
	return len(body) > largeReviewBytes || bytes.Count(body, []byte{','}) > largeReviewItems
}

// awaitTurn takes a slot for a large review, unless the caller gives up first.
func (a *admission) awaitTurn(ctx context.Context) bool {
	select {
	case a.large <- struct{}{}:
	case <-ctx.Done():
		// At shutdown controller-runtime ends the context of every request, though their callers still wait.
		if !a.draining.Load() {
			return false
		}
		a.large <- struct{}{}
	}
	return true
}

// fail admits an object that raygate could not handle: its own fault is no reason to deny.
func (a *admission) fail(req *request, cause string, args ...any) (response, outcome) {
	a.internalError(req, cause, args...)
	return response{
		Allowed:          true,
		Warnings:         []string{"[" + validate.InternalError + "] raygate failed on this object and let it pass; fix: tell the team that runs raygate"},
		AuditAnnotations: map[string]string{"verdict": string(failed)},
	}, failed
}

func (a *admission) internalError(req *request, cause string, args ...any) {
	a.metrics.internalErrors.Inc()
	a.log.Error("internal error", append([]any{"uid", req.UID, "kind", req.Kind.Kind, "namespace", req.Namespace, "cause", cause}, args...)...)
}

// describePanic leaves out any text that could come from the object.
func describePanic(value any) string {
	if err, ok := value.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("panic with a %T", value)
}

// write reuses the request's buffer.
func write(w http.ResponseWriter, buffer *bytes.Buffer, resp *response) {
	buffer.Reset()
	if err := encodeReview(buffer, resp); err != nil {
		http.Error(w, "raygate: encoding the answer: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
	_, _ = w.Write(buffer.Bytes()) // If the caller has gone, nobody is left to tell.
}

func release(buffer *bytes.Buffer) {
	if buffer.Cap() <= largeReviewBytes {
		buffer.Reset()
		buffers.Put(buffer)
	}
}
