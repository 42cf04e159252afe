package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// gcHeadroom is the memory that the runtime may use beyond twice the live heap.
const gcHeadroom = 40 << 20

// tuneGC makes collections rare, unless the user has set the collector up. Nearly all that the offline commands
// allocate is garbage at once, so by default Go would collect hundreds of times a second. A higher GOGC would
// multiply the memory that a large document needs, so a memory limit follows the live heap instead.
var tuneGC = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retuneGC(struct{}{})
		debug.SetGCPercent(-1)
	}
})

// retuneGC runs again after each collection.
func retuneGC(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(int64(2*live[0].Value.Uint64()) + gcHeadroom)
	runtime.AddCleanup(new(*byte), retuneGC, struct{}{})
}
