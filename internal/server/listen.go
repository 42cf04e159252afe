package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// addProbes serves the probes and the metrics over plain HTTP, on one listener if their addresses are the same.
func (s *server) addProbes() {
	muxes := map[string]*http.ServeMux{s.HealthAddress: http.NewServeMux(), s.MetricsAddress: http.NewServeMux()}
	muxes[s.HealthAddress].Handle("GET /healthz", probe(func() error { return nil }))
	muxes[s.HealthAddress].Handle("GET /readyz", probe(s.ready))
	// A compressor holds a MiB, to save a few KiB.
	muxes[s.MetricsAddress].Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{DisableCompression: true}))
	delete(muxes, Off)
	for address, mux := range muxes {
		s.tasks = append(s.tasks, func(ctx context.Context) error { return s.servePlain(ctx, address, mux) })
	}
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}

func (s *server) servePlain(ctx context.Context, address string, handler http.Handler) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("%q is not HOST:PORT or 0: %w", address, err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	s.Log.Info("listening", "address", listener.Addr().String(), "probes", address == s.HealthAddress, "metrics", address == s.MetricsAddress)
	plain := &http.Server{Handler: handler, ReadTimeout: readTimeout, IdleTimeout: 2 * time.Minute}
	context.AfterFunc(ctx, func() { _ = plain.Close() })
	if err := plain.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// hostPort tries the address, which also finds a free port for port 0: controller-runtime would read that as 9443.
func hostPort(address string) (string, int, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", 0, err
	}
	return host, listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
