// Package server is the running webhook: its handlers, certificate, policy file, probes and metrics.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/internal/watch"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
)

// Off is the address that turns a listener off.
const Off = "0"

// Options configures Run.
type Options struct {
	// PolicyPath is empty for the built-in policy.
	PolicyPath                             string
	Address, HealthAddress, MetricsAddress string
	CertDir                                string
	// LockPath is empty where there is no lock.
	LockPath string
	// Releases holds those that the command line states.
	Releases []platform.Target
	// Cluster is nil for a webhook that stands alone.
	Cluster *rest.Config
	// Without names the groups of permissions that the replica lacks, and whose kinds it does not watch.
	Without []string
	// Events records denials as Kubernetes Events. It needs Cluster.
	Events bool
	// SelfManaged is nil where the certificate is in CertDir. It needs Cluster.
	SelfManaged *SelfManaged
	// ShutdownDelay is how long new requests are still taken after the context ends.
	ShutdownDelay time.Duration
	Log           *slog.Logger
}

// server collects the parts that Options call for.
type server struct {
	Options
	metrics   *metrics
	admission *admission
	// tasks run until their context ends. An error from one stops all.
	tasks []func(context.Context) error
	// checks all return nil when the replica is ready.
	checks []func() error
}

// Run serves until the context ends, then drains.
func Run(ctx context.Context, options Options) error {
	s := &server{Options: options, metrics: newMetrics()}
	policy, err := loadPolicy(s.PolicyPath, s.metrics, s.Log)
	if err != nil {
		return err
	}
	s.background(policy.run)
	store := &inventory.Store{}
	(*state.Store)(store).SetReleases(s.Releases)
	if err := s.addLock((*state.Store)(store)); err != nil {
		return err
	}
	s.background(func(ctx context.Context) {
		s.reportPlatform(ctx, func() []platform.Target { return (*state.Store)(store).Snapshot().Targets(policy.current.Load()) })
	})
	s.admission = newAdmission(func() engine.Engine { return engine.Engine{Policy: policy.current.Load(), Store: store} }, s.metrics, s.Log)
	s.admission.watchesCluster = s.Cluster != nil
	if err := s.addEvents(); err != nil {
		return err
	}
	if err := s.addWebhook(); err != nil {
		return err
	}
	if err := s.addWatches(store); err != nil {
		return err
	}
	s.addProbes()
	return s.run(ctx)
}

func (s *server) run(ctx context.Context) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, serving := errgroup.WithContext(serving)
	for _, task := range s.tasks {
		group.Go(func() error { return task(serving) })
	}
	select {
	case <-ctx.Done():
		// API servers go on calling a pod until they see that it has left the Service's endpoints.
		s.admission.draining.Store(true)
		s.Log.Info("draining", "delay", s.ShutdownDelay.String())
		time.AfterFunc(s.ShutdownDelay, stop)
	case <-serving.Done():
	}
	return group.Wait()
}

func (s *server) background(task func(context.Context)) {
	s.tasks = append(s.tasks, func(ctx context.Context) error {
		task(ctx)
		return nil
	})
}

func (s *server) addWebhook() error {
	if s.Address == Off {
		return nil
	}
	listener, err := net.Listen("tcp", s.Address)
	if err != nil {
		return fmt.Errorf("the webhook's address: %w", err)
	}
	cert, err := s.addCertificate()
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	host, _, _ := net.SplitHostPort(s.Address)
	s.Log.Info("serving admission reviews", "host", host, "port", listener.Addr().(*net.TCPAddr).Port)
	s.tasks = append(s.tasks, func(ctx context.Context) error { return s.serveWebhook(ctx, listener, cert) })
	return nil
}

func (s *server) addCertificate() (*certificate, error) {
	if info, err := os.Stat(s.CertDir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: --cert-dir names the one that holds tls.crt and tls.key", s.CertDir)
	}
	cert := &certificate{log: s.Log}
	s.metrics.observeCertificate(cert)
	s.checks = append(s.checks, cert.ready)
	if s.SelfManaged == nil {
		s.tasks = append(s.tasks, func(ctx context.Context) error { return cert.followFiles(ctx, s.CertDir) })
		return cert, nil
	}
	r := &rotation{SelfManaged: *s.SelfManaged, config: s.Cluster, dir: s.CertDir, certificate: cert, injected: make(chan struct{})}
	s.checks = append(s.checks, r.ready)
	s.tasks = append(s.tasks, func(ctx context.Context) error {
		if err := r.run(ctx); err != nil && ctx.Err() == nil {
			return fmt.Errorf("managing the certificate in Secret %s/%s: %w", r.Namespace, r.Secret, err)
		}
		return nil
	})
	return cert, nil
}

func (s *server) addWatches(store *inventory.Store) error {
	if s.Cluster == nil {
		return nil
	}
	watcher, err := watch.New(s.Cluster, store, s.Log, s.Without...)
	if err != nil {
		return err
	}
	for resource, current := range watcher.Current() {
		s.metrics.observeCache(resource, current)
	}
	s.background(watcher.Run)
	s.checks = append(s.checks, watcher.Ready)
	return nil
}

func (s *server) ready() error {
	if s.admission.draining.Load() {
		return errors.New("shutting down")
	}
	for _, check := range s.checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}
