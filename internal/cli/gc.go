package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneGC makes collections rare, unless the user has set the collector up. Nearly all that raygate allocates is
// garbage at once, so by default Go would collect hundreds of times a second. A higher GOGC would multiply the
// memory that a large document needs, so instead the heap may grow by half of what is live plus the headroom.
func tuneGC(headroom uint64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		followLiveHeap(headroom)
		debug.SetGCPercent(-1)
	}
}

// followLiveHeap runs again after each collection.
func followLiveHeap(headroom uint64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	// The limit also counts what lies beside the heap: stacks and the runtime's book-keeping.
	live, beside := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	for _, heap := range samples[2:] {
		beside -= heap.Value.Uint64()
	}
	debug.SetMemoryLimit(int64(beside + live + live/2 + headroom))
	runtime.AddCleanup(new(*byte), followLiveHeap, headroom)
}
