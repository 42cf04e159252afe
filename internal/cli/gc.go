package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// pacing says how far the heap may grow between collections: by half of what is live, plus the headroom.
type pacing struct {
	headroom uint64
	// floor is the memory that a small heap may always use. It keeps the limit steady, where the live heap is not.
	floor uint64
	// burst is the memory up to which a heap of over largeHeap may grow three times as far. Collections would
	// otherwise take a third of the time for the largest objects.
	burst uint64
}

const largeHeap = 32 << 20

// tuneGC makes collections rare, unless the user has set the collector up. Nearly all that raygate allocates is
// garbage at once, so by default Go would collect hundreds of times a second. A higher GOGC would multiply the
// memory that a large document needs, so a memory limit follows the live heap instead.
func tuneGC(p pacing) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		followLiveHeap(p)
		debug.SetGCPercent(-1)
	}
}

// limit takes the live heap, and what lies beside the heap: stacks and the runtime's book-keeping.
func (p pacing) limit(live, beside uint64) uint64 {
	limit := beside + live + live/2 + p.headroom
	if live > largeHeap {
		return max(limit, min(limit+live, p.burst))
	}
	return max(limit, p.floor)
}

// followLiveHeap runs again after each collection.
func followLiveHeap(p pacing) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	live, beside := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	for _, heap := range samples[2:] {
		beside -= heap.Value.Uint64()
	}
	debug.SetMemoryLimit(int64(p.limit(live, beside)))
	runtime.AddCleanup(new(*byte), followLiveHeap, p)
}
