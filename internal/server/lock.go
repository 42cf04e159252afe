package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"

	"k8s.io/apimachinery/pkg/util/wait"

	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/state"
)

// lockFile keeps the last good lock in the store. Like policyFile, it reads the file again and again. Half a lock
// does not parse, so it needs no other sign that the writer has finished.
type lockFile struct {
	path    string
	store   *state.Store
	metrics *metrics
	log     *slog.Logger
	// handled is the hash of what was last applied or refused, and seen that of what the last poll found.
	handled, seen [sha256.Size]byte
	buffer        bytes.Buffer
}

func (s *server) addLock(store *state.Store) error {
	s.metrics.lockCurrent.Set(1)
	if s.LockPath == "" {
		return nil
	}
	l := &lockFile{path: s.LockPath, store: store, metrics: s.metrics, log: s.Log}
	if err := l.apply(l.read()); err != nil {
		return err
	}
	// A pipe would read as empty the second time.
	if info, err := os.Stat(l.path); err != nil || info.Mode().IsRegular() {
		s.background(func(ctx context.Context) {
			wait.UntilWithContext(ctx, func(context.Context) { l.poll() }, policyPollInterval)
		})
	}
	return nil
}

// poll acts on a change only when it finds it twice, so that a write that is merely under way raises no alarm.
func (l *lockFile) poll() {
	previous := l.seen
	if fault := l.read(); l.seen == previous && l.seen != l.handled {
		if err := l.apply(fault); err != nil {
			l.log.Error("the lock is broken; keeping the last good one", "error", err)
			l.metrics.lockCurrent.Set(0)
		}
	}
}

func (l *lockFile) read() error {
	l.buffer.Reset()
	file, err := os.Open(l.path)
	if err == nil {
		defer file.Close()
		_, err = l.buffer.ReadFrom(file)
	}
	l.seen = sha256.Sum256(l.buffer.Bytes())
	return err
}

// apply takes the result of read.
func (l *lockFile) apply(fault error) error {
	if l.handled = l.seen; fault != nil {
		return fmt.Errorf("reading the lock: %w", fault)
	}
	lock, err := imagelock.Parse(l.buffer.Bytes())
	if err != nil {
		return fmt.Errorf("lock %s: %w", l.path, err)
	}
	l.store.SetLock(lock)
	l.metrics.lockCurrent.Set(1)
	l.log.Info("lock loaded", "path", l.path, "images", len(lock.Images), "sha256", fmt.Sprintf("%x", l.seen))
	return nil
}
