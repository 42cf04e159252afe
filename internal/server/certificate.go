package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

const certificateRetry = 250 * time.Millisecond

var errNoCertificate = errors.New("waiting for the certificate")

// certificate is the one being served. Connections that are open keep theirs when it changes.
type certificate struct {
	current atomic.Pointer[tls.Certificate]
	log     *slog.Logger
}

func (c *certificate) set(next *tls.Certificate) {
	if last := c.current.Swap(next); last == nil || !last.Leaf.Equal(next.Leaf) {
		c.log.Info("certificate loaded", "expires", next.Leaf.NotAfter, "names", next.Leaf.DNSNames)
	}
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if current := c.current.Load(); current != nil {
		return current, nil
	}
	return nil, errNoCertificate
}

func (c *certificate) ready() error {
	current, err := c.get(nil)
	if err == nil && time.Now().After(current.Leaf.NotAfter) {
		return fmt.Errorf("the certificate expired at %s", current.Leaf.NotAfter.Format(time.RFC3339))
	}
	return err
}

// followFiles waits for tls.crt and tls.key, and then serves the last pair that matched.
func (c *certificate) followFiles(ctx context.Context, dir string) error {
	for reported := ""; ; {
		watcher, err := certwatcher.New(filepath.Join(dir, corev1.TLSCertKey), filepath.Join(dir, corev1.TLSPrivateKeyKey))
		if err == nil {
			// Callbacks can overtake each other, so each asks for the newest pair. The first runs under the watcher's lock.
			watcher.RegisterCallback(func(tls.Certificate) {
				go func() {
					newest, _ := watcher.GetCertificate(nil)
					c.set(newest)
				}()
			})
			return watcher.Start(ctx)
		}
		if err.Error() != reported {
			reported = err.Error()
			c.log.Warn(errNoCertificate.Error(), "dir", dir, "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(certificateRetry):
		}
	}
}
