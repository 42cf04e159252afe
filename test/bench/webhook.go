package main

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"path/filepath"

	certutil "k8s.io/client-go/util/cert"

	"raygate.io/raygate/test/internal/process"
)

// server is a running webhook.
type server struct {
	*process.Process
	endpoint
	// metrics is the address of raygate's probes and metrics.
	metrics string
}

func (s server) at(path string) endpoint {
	s.path = path
	return s.endpoint
}

// start runs a webhook, whose arguments depend on its address and its certificate's folder.
func (b *bench) start(program string, args func(address, certDir string) []string) server {
	cert, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	check(err)
	dir, roots := b.folder(), x509.NewCertPool()
	check(os.WriteFile(filepath.Join(dir, "tls.crt"), cert, 0o600))
	check(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
	roots.AppendCertsFromPEM(cert)
	s := server{endpoint: endpoint{address: must(process.FreeAddress()), tls: &tls.Config{RootCAs: roots}}}
	s.Process = must(b.scope.Start(nil, program, args(s.address, dir)...))
	check(s.WaitFor(func() error {
		conn, err := tls.Dial("tcp", s.address, s.tls)
		if err == nil {
			err = conn.Close()
		}
		return err
	}))
	return s
}

func (b *bench) serve(flags ...string) server {
	health := must(process.FreeAddress())
	s := b.start(b.raygate, func(address, certDir string) []string {
		return append([]string{"serve", "--address", address, "--cert-dir", certDir, "--health-address", health, "--metrics-address", health}, flags...)
	})
	s.metrics = health
	check(s.WaitReady(health))
	return s
}

func (b *bench) peer(module, pkg string) server {
	return b.start(b.build(module, pkg), func(address, certDir string) []string {
		_, port, _ := net.SplitHostPort(address)
		return []string{port, certDir}
	})
}

func (b *bench) webhook() {
	kuberay, kueue := b.peer("test/stack/kuberay", "./validator"), b.peer("test/stack/kueue", "./defaulter")
	raygate := b.serve("--standalone")
	for _, s := range []server{kuberay, kueue, raygate} {
		defer s.Kill()
	}
	samples := alternateLoad(reviews(true), raygate.at("/validate"), kuberay.at("/validate-ray-io-v1-rayjob"))
	compare("/validate, rate", "req/s", median(samples[0], rate), "KubeRay", median(samples[1], rate), ">=", 1)
	compare("/validate, p99", "ms", median(samples[0], p99), "KubeRay", median(samples[1], p99), "<=", 1)
	samples = alternateLoad(reviews(false), raygate.at("/mutate"), kueue.at("/mutate-ray-io-v1-rayjob"))
	compare("/mutate, rate", "req/s", median(samples[0], rate), "Kueue", median(samples[1], rate), ">=", 1)
}

// soak sends a million requests, half to each route.
func (b *bench) soak() {
	raygate := b.serve("--standalone")
	defer raygate.Kill()
	bare, defaulted := reviews(false), reviews(true)
	var first, now, peak float64
	for tenth := range 10 {
		raygate.at("/mutate").load(bare, 50_000)
		raygate.at("/validate").load(defaulted, 50_000)
		var err error
		now, peak, err = raygate.Resident()
		if check(err); tenth == 0 {
			first = now
		}
	}
	compare("resident at the peak", "MiB", peak, "limit", 64, "<=", 1)
	compare("resident after a million", "MiB", now, "at 100000", first, "<=", 1.1)
}
