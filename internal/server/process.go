package server

import (
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const ballastBytes = 12 << 20

// ballast is never touched, so it takes no resident memory, but the collector counts it as live.
var ballast []byte

// ConfigureProcess sends all libraries' logs to log and paces the garbage collector. Call it once, before Run.
//
// The live heap is a few MiB, so by default the collector would run hundreds of times a second under load.
// A ballast puts a fixed amount of allocation between runs. A higher GOGC would instead multiply a large cache
// or request, and a memory limit would make the collector thrash on one.
func ConfigureProcess(log *slog.Logger) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && ballast == nil {
		ballast = make([]byte, ballastBytes)
	}
	slog.SetDefault(log)
	klog.SetSlogLogger(log)
	ctrllog.SetLogger(logr.FromSlogHandler(log.Handler()))
}
