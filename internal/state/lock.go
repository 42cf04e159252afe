package state

import "raygate.io/raygate/internal/imagelock"

// Lock returns what is known of the insides of images. It may be nil.
func (s *Snapshot) Lock() *imagelock.Lock { return s.lock }

// SetLock replaces the lock, which must not change from then on.
func (s *Store) SetLock(lock *imagelock.Lock) { s.update(func(next *Snapshot) { next.lock = lock }) }
