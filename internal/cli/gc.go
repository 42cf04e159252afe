package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// gcHeadroom is how much garbage may pile up between collections while the live heap is small.
	gcHeadroom = 32 << 20
	// smallestHeap is the live heap that Go assumes at the least.
	smallestHeap = 4 << 20
)

// tuneGC makes collections rare, unless the user has set the collector up. Nearly all that the offline commands
// allocate is garbage at once, so by default Go would collect hundreds of times a second. A fixed, higher GOGC
// would multiply the memory that a large document needs, so it is set anew after each collection.
var tuneGC = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retuneGC(struct{}{})
	}
})

func retuneGC(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(100, int(100*gcHeadroom/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*byte), retuneGC, struct{}{})
}
