package server

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// discard is a ResponseWriter that costs nothing.
type discard struct{ header http.Header }

func (d discard) Header() http.Header       { return d.header }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}

func BenchmarkHandlers(b *testing.B) {
	for _, c := range []struct{ name, path, body, want string }{
		{"mutate", "/mutate", creation(rayJob(headImage)), `"patch"`},
		{"validate", "/validate", creation(cleanJob), `"allowed":true`},
		{"deny", "/validate", creation(brokenJob), `"allowed":false`},
		{"update", "/validate", reviewOf("UPDATE", cleanJob, cleanJob), `"allowed":true`},
		{"envelope only", "/validate", reviewOf("DELETE", "null", cleanJob), `"allowed":true`},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, "kueue: {queues: {ml: gpus}}")
			r.log = slog.New(slog.NewJSONHandler(io.Discard, nil))
			body := strings.NewReader(c.body)
			request, w := post(c.path, body), discard{http.Header{}}
			require.Contains(b, r.send(request).Body.String(), c.want)
			b.ReportAllocs()
			for b.Loop() {
				body.Reset(c.body)
				r.handler.ServeHTTP(w, request)
			}
		})
	}
}
