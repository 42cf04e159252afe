package server

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"raygate.io/raygate/internal/platform"
)

// reportPlatform logs the releases that objects are judged for, and shows them in a metric, whenever they change.
func (s *server) reportPlatform(ctx context.Context, targets func() []platform.Target) {
	var reported []platform.Target
	wait.UntilWithContext(ctx, func(context.Context) {
		now := targets()
		// Before the first lists, the releases are only assumed.
		if s.ready() != nil || slices.EqualFunc(now, reported, func(a, b platform.Target) bool { return a.String() == b.String() }) {
			return
		}
		reported = now
		s.metrics.platform.Reset()
		for _, t := range now {
			s.Log.Info("judging for a release", "product", t.Product, "release", t.Release.String(), "source", t.Source, "known", !t.Unknown())
			s.metrics.platform.WithLabelValues(strings.ToLower(string(t.Product)), t.Release.String(), t.Source).Set(1)
		}
	}, 500*time.Millisecond)
}
