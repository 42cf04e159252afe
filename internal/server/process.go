package server

import (
	"context"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const ballastBytes = 6 << 20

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
	ctrllog.SetLogger(logr.FromSlogHandler(quiet{log.Handler()}))
}

// quiet keeps the running commentary of controller-runtime and the rotator for the debug level.
type quiet struct{ slog.Handler }

func (q quiet) Enabled(ctx context.Context, level slog.Level) bool {
	if level == slog.LevelInfo {
		level = slog.LevelDebug
	}
	return q.Handler.Enabled(ctx, level)
}

func (q quiet) WithAttrs(attrs []slog.Attr) slog.Handler { return quiet{q.Handler.WithAttrs(attrs)} }

func (q quiet) WithGroup(name string) slog.Handler { return quiet{q.Handler.WithGroup(name)} }
