package server

import (
	"bytes"
	"context"
	"hash/crc32"
	"time"

	"golang.org/x/sync/semaphore"
)

// A review past either of these is heavy. Entries count as well as size, since the three bytes of `{},` can
// decode to a struct of a thousand.
const (
	ordinaryBytes   = 128 << 10
	ordinaryEntries = 4000
)

// lane bounds what one class of reviews may take at a time.
type lane struct {
	// bytes is the budget for bodies beyond their first chunk.
	bytes *semaphore.Weighted
	// places bounds the reviews that wait or are judged, so that they cannot hold every connection.
	places *semaphore.Weighted
	// slots bounds the reviews that are judged.
	slots *semaphore.Weighted
	// shares bounds what one namespace, or a few with the same hash, has of the places and the slots. So a flood
	// from one namespace queues behind itself, and not ahead of the others.
	shares [256]struct{ places, slots *semaphore.Weighted }
}

type laneSize struct{ bytes, places, slots, namespacePlaces, namespaceSlots int64 }

// Heavy reviews are rare and take many times their size to judge, so they have a lane of their own. Its bytes
// fit three of the largest.
var (
	ordinarySize = laneSize{bytes: 8 << 20, places: 256, slots: 3, namespacePlaces: 128, namespaceSlots: 2}
	heavySize    = laneSize{bytes: 3 * maxReviewBytes, places: 64, slots: 1, namespacePlaces: 32, namespaceSlots: 1}
)

func newLane(size laneSize) *lane {
	l := &lane{bytes: semaphore.NewWeighted(size.bytes), places: semaphore.NewWeighted(size.places), slots: semaphore.NewWeighted(size.slots)}
	for i := range l.shares {
		l.shares[i].places, l.shares[i].slots = semaphore.NewWeighted(size.namespacePlaces), semaphore.NewWeighted(size.namespaceSlots)
	}
	return l
}

// run calls judge in a slot. It returns false if there is no place to wait, or if the context ends or the deadline passes first.
func (l *lane) run(ctx context.Context, deadline time.Time, namespace string, judge func()) bool {
	share := l.shares[crc32.ChecksumIEEE([]byte(namespace))%uint32(len(l.shares))]
	for _, places := range []*semaphore.Weighted{share.places, l.places} {
		if !places.TryAcquire(1) {
			return false
		}
		defer places.Release(1)
	}
	for _, slots := range []*semaphore.Weighted{share.slots, l.slots} {
		if !acquire(ctx, deadline, slots) {
			return false
		}
		defer slots.Release(1)
	}
	judge()
	return true
}

// acquire starts a timer only if it has to wait.
func acquire(ctx context.Context, deadline time.Time, slots *semaphore.Weighted) bool {
	if ctx.Err() == nil && time.Until(deadline) > 0 && slots.TryAcquire(1) {
		return true
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return slots.Acquire(ctx, 1) == nil
}

// isHeavy guesses at the cost of a body. A wrong guess costs time, but the engine's own limits still hold.
func isHeavy(b *body) bool {
	if b.size > ordinaryBytes {
		return true
	}
	entries := 0
	for _, chunk := range b.chunks {
		// The second mark is a line of embedded YAML.
		if entries += bytes.Count(chunk, []byte(`,`)) + bytes.Count(chunk, []byte(`\n`)); hasAlias(chunk) {
			return true
		}
	}
	return entries > ordinaryEntries
}

// hasAlias looks for a YAML alias, such as *base, by which a short text stands for a long one.
func hasAlias(text []byte) bool {
	for {
		_, after, _ := bytes.Cut(text, []byte("*"))
		if len(after) == 0 {
			return false
		}
		if c := after[0]; c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '-' {
			return true
		}
		text = after
	}
}
