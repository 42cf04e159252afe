package server

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"

	"raygate.io/raygate/pkg/engine"
)

const operator = "system:serviceaccount:ray-system:kuberay-operator"

func by(user, review string) string { return strings.Replace(review, `"kim"`, `"`+user+`"`, 1) }

func padded(review string, size int) string { return review + strings.Repeat(" ", size) }

func requireTryAgain(t *testing.T, resp *admissionv1.AdmissionResponse) {
	t.Helper()
	require.False(t, resp.Allowed)
	require.EqualValues(t, http.StatusTooManyRequests, resp.Result.Code)
	require.EqualValues(t, 1, resp.Result.Details.RetryAfterSeconds)
	require.Contains(t, resp.Result.Message, "try again")
}

func TestHeavyReviewsDoNotHoldUpOrdinaryOnes(t *testing.T) {
	// The clock in a bubble is not real, so the waits take no time.
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "")
		require.True(t, r.heavy.slots.TryAcquire(heavySize.slots))
		withEntrypoint := func(text string) string { return creation(strings.Replace(cleanJob, "train.py", text, 1)) }
		for _, review := range []string{creation(cleanJob), padded(creation(cleanJob), 100<<10), withEntrypoint("train.py '*.csv'")} {
			assert.True(t, r.ask(t, "/validate", review).Allowed)
		}
		for _, review := range []string{
			padded(creation(cleanJob), ordinaryBytes), withEntrypoint(strings.Repeat(",", ordinaryEntries)),
			withEntrypoint(strings.Repeat(`\n`, ordinaryEntries)), withEntrypoint("*base"),
		} {
			start := time.Now()
			requireTryAgain(t, r.ask(t, "/validate", review))
			assert.Equal(t, 2*time.Second, time.Since(start))
		}
		assert.InDelta(t, 4, testutil.ToFloat64(r.metrics.requests.WithLabelValues("validate", "RayJob", "CREATE", "overloaded")), 0)
	})
}

func TestAShortTimeoutShortensTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newRig(t, ""), time.Now()
		require.True(t, r.ordinary.slots.TryAcquire(ordinarySize.slots))
		requireTryAgain(t, r.ask(t, "/validate?timeout=1s", creation(cleanJob)))
		assert.Equal(t, 400*time.Millisecond, time.Since(start))
	})
}

func TestOneNamespaceCannotFillALane(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, finish, running, ran := newLane(ordinarySize), make(chan struct{}), make(chan struct{}, ordinarySize.places), make(chan bool)
		for range ordinarySize.namespacePlaces {
			go func() {
				ran <- l.run(t.Context(), time.Now().Add(time.Hour), "flood", func() { running <- struct{}{}; <-finish })
			}()
		}
		synctest.Wait()
		assert.Len(t, running, int(ordinarySize.namespaceSlots))
		assert.False(t, l.run(t.Context(), time.Now().Add(time.Hour), "flood", func() {}))
		assert.True(t, l.run(t.Context(), time.Now().Add(time.Hour), "other", func() {}))
		close(finish)
		for range ordinarySize.namespacePlaces {
			assert.True(t, <-ran)
		}
	})
}

func TestWhoIsRefusedUnderOverload(t *testing.T) {
	full := func(policy string) rig {
		r := newRig(t, policy)
		require.True(t, r.ordinary.places.TryAcquire(ordinarySize.places))
		return r
	}
	update := reviewOf("UPDATE", brokenJob, cleanJob)
	for _, path := range []string{"/mutate", "/validate"} {
		requireTryAgain(t, full("").ask(t, path, update))
		assert.True(t, full("").ask(t, path, by(operator, update)).Allowed)
		assert.True(t, full("").ask(t, path, reviewOf("DELETE", "null", cleanJob)).Allowed)
		assert.Equal(t, http.StatusServiceUnavailable, full("").send(post(path, strings.NewReader(by(operator, creation(cleanJob))))).Code)
		for mode, warnings := range map[string]int{"warn": 1, "audit": 0} {
			resp := full("overrides: [{namespaces: [ml], mode: "+mode+"}]").ask(t, path, update)
			assert.True(t, resp.Allowed)
			assert.Len(t, resp.Warnings, warnings)
			assert.Equal(t, "overloaded", resp.AuditAnnotations["verdict"])
		}
	}
}

func TestOnlyBytesThatArriveAreCharged(t *testing.T) {
	r := newRig(t, "")
	require.True(t, r.heavy.bytes.TryAcquire(heavySize.bytes-2*chunkBytes))
	declared := post("/validate", strings.NewReader(creation(cleanJob)))
	declared.ContentLength = maxReviewBytes
	assert.True(t, decodeAnswer(t, r.send(declared)).Allowed)

	large := strings.NewReader(padded(creation(cleanJob), 1<<20))
	requireTryAgain(t, decodeAnswer(t, r.send(post("/validate", large))))
	assert.Zero(t, large.Len(), "the body was not drained")
	assert.True(t, r.ask(t, "/validate", padded(creation(cleanJob), 100<<10)).Allowed, "the ordinary lane has bytes of its own")

	assert.True(t, r.heavy.bytes.TryAcquire(2*chunkBytes), "bytes were not given back")
	assert.True(t, r.ordinary.bytes.TryAcquire(ordinarySize.bytes), "bytes were not given back")
}

// An HTTP error would let these updates through.
func TestAnUpdateThatCannotBeReadIsDenied(t *testing.T) {
	update := func(object string) io.Reader { return strings.NewReader(reviewOf("UPDATE", object, cleanJob)) }
	for code, body := range map[int32]io.Reader{
		http.StatusRequestEntityTooLarge: update(`{"a":"` + strings.Repeat("x", maxReviewBytes) + `"}`),
		http.StatusBadRequest:            update(strings.Repeat(`{"a":`, 9999) + "1" + strings.Repeat("}", 9999)),
		http.StatusTooManyRequests:       io.MultiReader(io.LimitReader(update(cleanJob), 500), iotest.ErrReader(os.ErrDeadlineExceeded)),
	} {
		resp := decodeAnswer(t, newRig(t, "").send(post("/validate", body)))
		assert.EqualValues(t, "42", resp.UID)
		require.False(t, resp.Allowed)
		assert.Equal(t, code, resp.Result.Code)
	}
}

func TestACallerThatHasGoneLeavesTheQueue(t *testing.T) {
	r := newRig(t, "")
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	r.send(post("/validate", strings.NewReader(creation(cleanJob))).WithContext(gone))
	assert.InDelta(t, 1, testutil.ToFloat64(r.metrics.requests.WithLabelValues("validate", "RayJob", "CREATE", "abandoned")), 0)
}

func TestWaitingCountsTowardsTheEnginesDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newRig(t, ""), time.Now()
		require.True(t, r.ordinary.slots.TryAcquire(ordinarySize.slots))
		time.AfterFunc(time.Second, func() { r.ordinary.slots.Release(1) })
		var deadline time.Time
		r.admission.handler("validate", func(_ engine.Engine, _ *request, in engine.Request) reply {
			deadline = in.Deadline
			return reply{}
		})(httptest.NewRecorder(), post("/validate", strings.NewReader(creation(cleanJob))))
		assert.Equal(t, predictFor, deadline.Sub(start))
	})
}
