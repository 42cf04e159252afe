package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/policy"
)

const policyPollInterval = 500 * time.Millisecond

// policyFile holds the last good policy. It reads the file again and again rather than watching it, which
// works however the file is replaced: the kubelet swaps a link to its folder.
type policyFile struct {
	path    string
	metrics *metrics
	log     *slog.Logger
	current atomic.Pointer[policy.Policy]
	// handled is what was last applied or refused, and seen is what the last poll found.
	handled, seen reading
}

// reading is a file's text, or why there is none.
type reading struct{ text, fault string }

// loadPolicy takes an empty path to mean the built-in policy.
func loadPolicy(path string, m *metrics, log *slog.Logger) (*policyFile, error) {
	p := &policyFile{path: path, metrics: m, log: log}
	m.policyCurrent.Set(1)
	// An alert on a counter's increase misses a series that starts at 1.
	m.reloads.WithLabelValues("success")
	m.reloads.WithLabelValues("failure")
	if path == "" {
		p.current.Store(policy.Default())
		return p, nil
	}
	p.handled = p.read()
	return p, p.apply(p.handled)
}

func (p *policyFile) run(ctx context.Context) {
	// A pipe would read as empty the second time, and an empty policy is the built-in one.
	if info, err := os.Stat(p.path); p.path == "" || err == nil && !info.Mode().IsRegular() {
		return
	}
	wait.UntilWithContext(ctx, func(context.Context) { p.poll() }, policyPollInterval)
}

// poll acts on a change only when it finds it twice, since a half-written policy can be a valid one.
func (p *policyFile) poll() {
	previous := p.seen
	if p.seen = p.read(); p.seen != previous || p.seen == p.handled {
		return
	}
	p.handled = p.seen
	if err := p.apply(p.seen); err != nil {
		p.log.Error("the policy is broken; keeping the last good one", "error", err)
		p.metrics.policyCurrent.Set(0)
		p.metrics.reloads.WithLabelValues("failure").Inc()
		return
	}
	p.metrics.policyCurrent.Set(1)
	p.metrics.reloads.WithLabelValues("success").Inc()
}

func (p *policyFile) read() reading {
	data, err := os.ReadFile(p.path)
	if err != nil {
		return reading{fault: err.Error()}
	}
	return reading{text: string(data)}
}

func (p *policyFile) apply(r reading) error {
	if r.fault != "" {
		return fmt.Errorf("reading the policy: %s", r.fault)
	}
	parsed, err := engine.ParsePolicy([]byte(r.text))
	if err != nil {
		return fmt.Errorf("policy %s: %w", p.path, err)
	}
	p.current.Store(parsed)
	p.log.Info("policy loaded", "path", p.path, "mode", parsed.Mode, "sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(r.text))))
	return nil
}
