package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// A connection costs up to about 200 KiB, most of it for the headers and the handshake of a peer that means harm.
const (
	maxWebhookConnections = 512
	maxPlainConnections   = 64
	// maxHeaderBytes is 6 KiB with the 4 KiB that net/http adds. Parsed, short headers take twenty times their size.
	maxHeaderBytes = 2 << 10
	// peerTimeout is the longest that the API server can wait for a webhook.
	peerTimeout = 30 * time.Second
	// idleTimeout is longer than the API server's 90 seconds, so that it never sends on a connection as it closes.
	idleTimeout = 2 * time.Minute
)

func (s *server) httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ConnContext: withConnection, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: peerTimeout, WriteTimeout: peerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelInfo),
	}
}

// serveWebhook finishes the open requests when the context ends.
func (s *server) serveWebhook(ctx context.Context, listener net.Listener, cert *certificate) error {
	// HTTP/2 would pin an API server to one replica, and its streams would get round the limit on connections.
	config := &tls.Config{NextProtos: []string{"http/1.1"}, MinVersion: tls.VersionTLS12, GetCertificate: cert.get}
	hooks, stopped := s.httpServer(s.admission.mux()), make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(stopped)
		finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), peerTimeout)
		defer cancel()
		_ = hooks.Shutdown(finishing) // By then the callers have given up.
	})
	if err := hooks.Serve(tls.NewListener(limitConnections(listener, maxWebhookConnections), config)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	<-stopped
	return nil
}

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
	plain := s.httpServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connectionOf(r.Context()).renew()
		handler.ServeHTTP(w, r)
	}))
	context.AfterFunc(ctx, func() { _ = plain.Close() })
	if err := plain.Serve(limitConnections(listener, maxPlainConnections)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
