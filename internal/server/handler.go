package server

import (
	"context"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/record"

	"raygate.io/raygate/pkg/engine"
)

const (
	// predictFor is the engine's deadline, counted from a request's headers. After it only the policy is checked.
	predictFor = 500 * time.Millisecond
	// defaultTimeout is the chart's timeout for a webhook.
	defaultTimeout = 5 * time.Second
)

// patience returns how long a request may wait for its turn, and how long its body may take to arrive. Both leave
// time to answer within the timeout that the API server sends.
func patience(r *http.Request) (waitFor, readFor time.Duration) {
	timeout := defaultTimeout
	// The API server refuses a webhook's URL that has a query, so its timeout is the only parameter.
	if text, sent := strings.CutPrefix(r.URL.RawQuery, "timeout="); sent {
		if stated, err := time.ParseDuration(text); err == nil && stated > 0 {
			timeout = min(timeout, stated)
		}
	}
	return timeout * 2 / 5, timeout * 3 / 5
}

// admission answers AdmissionReviews. It stands in for controller-runtime's handler, which bounds neither memory
// nor concurrency, and decodes each body several times.
type admission struct {
	engine          func() engine.Engine
	metrics         *metrics
	log             *slog.Logger
	ordinary, heavy *lane
	draining        atomic.Bool
	// watchesCluster is false for a webhook that stands alone.
	watchesCluster bool
	// events is nil where none are recorded.
	events record.EventRecorder
}

// decider is one of the two webhooks.
type decider func(engine.Engine, *request, engine.Request) reply

// reply is an AdmissionResponse, or else an HTTP error, which leaves the decision to the webhook's failurePolicy.
type reply struct {
	response
	result     outcome
	httpStatus int
	httpError  error
	// early marks an answer that is sent before the body has ended.
	early bool
}

func newAdmission(current func() engine.Engine, m *metrics, log *slog.Logger) *admission {
	return &admission{engine: current, metrics: m, log: log, ordinary: newLane(ordinarySize), heavy: newLane(heavySize)}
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
		start, conn := time.Now(), connectionOf(r.Context())
		conn.renew()
		if a.draining.Load() {
			// The API server then dials again, and reaches another replica, before this one closes idle connections.
			w.Header().Set("Connection", "close")
		}
		if status, err := checkHeaders(w, r); err != nil {
			a.metrics.countRequest(webhook, nil, malformed)
			http.Error(w, "raygate: "+err.Error(), status)
			return
		}
		waitFor, readFor := patience(r)
		// Not every writer has a connection, so the controller's errors are passed over.
		controller := http.NewResponseController(w)
		_ = controller.SetReadDeadline(start.Add(readFor))
		_ = controller.EnableFullDuplex()
		req, answer := a.answer(r, start, waitFor, decide)
		conn.renew()
		if answer.early {
			// If the rest comes too late, it must not be taken for the next request.
			w.Header().Set("Connection", "close")
		}
		write(w, req, &answer)
		a.metrics.countRequest(webhook, req, answer.result)
		duration.Observe(time.Since(start).Seconds())
		if answer.early {
			_ = controller.Flush()
			drain(r.Body, conn)
		}
	}
}

func checkHeaders(w http.ResponseWriter, r *http.Request) (status int, err error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed, errors.New("send an AdmissionReview with POST")
	}
	if contentType := r.Header.Get("Content-Type"); contentType != jsonType {
		if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != jsonType {
			return http.StatusUnsupportedMediaType, errors.New("the Content-Type must be " + jsonType)
		}
	}
	return http.StatusOK, nil
}

// answer takes a review through its lane. The request is nil if not even its head could be read.
func (a *admission) answer(r *http.Request, start time.Time, waitFor time.Duration, decide decider) (req *request, answer reply) {
	b, conn := &body{budget: a.heavy.bytes}, connectionOf(r.Context())
	if r.ContentLength >= 0 && r.ContentLength <= ordinaryBytes {
		b.budget = a.ordinary.bytes
	}
	defer b.keep(0)
	err := b.read(r.Body, conn)
	// A body of one chunk costs no more to read whole than its head does.
	var whole *request
	if err == nil && len(b.chunks) == 1 {
		whole, _ = decodeReview(b.head())
	}
	if req = whole; req == nil {
		req = decodeHead(b.head())
	}
	if err != nil {
		answer = a.unjudged(req, err)
		answer.early = true
		return req, answer
	}
	conn.hold()

	l, namespace := a.ordinary, ""
	if isHeavy(b) {
		l = a.heavy
	}
	if req != nil {
		namespace = req.Namespace
	}
	ran := l.run(r.Context(), start.Add(waitFor), namespace, func() {
		if whole == nil {
			whole, err = decodeReview(b.join())
		}
		if err != nil {
			answer = a.unjudged(req, err)
			return
		}
		// The body is not to outlive the slot.
		answer = a.judge(r.Context(), whole, start, decide)
		req, whole.body = whole, nil
	})
	if !ran {
		if answer = a.unjudged(req, errOverloaded); r.Context().Err() != nil {
			answer.result = abandoned
		}
	}
	return req, answer
}

func (a *admission) judge(ctx context.Context, req *request, start time.Time, decide decider) (answer reply) {
	if !req.judged() {
		return reply{response: response{Allowed: true}, result: skipped}
	}
	e := a.engine()
	defer func() {
		if r := recover(); r != nil {
			answer = a.fail(e, req, describePanic(r), "stack", string(debug.Stack()))
		}
	}()
	if answer, refused := a.awaitNamespace(e, req, start); refused {
		return answer
	}
	return decide(e, req, req.forEngine(ctx, start))
}

func write(w http.ResponseWriter, req *request, answer *reply) {
	if answer.httpError != nil {
		http.Error(w, "raygate: "+clip(answer.httpError.Error(), maxCutWarning), answer.httpStatus)
		return
	}
	answer.UID = req.UID
	data, err := encodeReview(&answer.response)
	if err != nil {
		http.Error(w, "raygate: encoding the answer: "+err.Error(), http.StatusInternalServerError)
		return
	}
	// The API server reads no date, which would be formatted anew for each answer.
	header := w.Header()
	header["Content-Type"], header["Date"] = []string{jsonType}, nil
	header.Set("Content-Length", strconv.Itoa(len(data)))
	_, _ = w.Write(data) // If the caller has gone, nobody is left to tell.
}
