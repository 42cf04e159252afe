package watch

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
)

// BenchmarkTenThousand compares the heap that it takes to start watching 10,000 RayClusters: with package kube,
// which also reads 10,000 LocalQueues here, and with client-go's informer and a transform.
func BenchmarkTenThousand(b *testing.B) {
	config := (&mockAPI{count: 10_000}).start(b)
	config.QPS = -1
	// Both run, and hold what they have read, until the benchmark ends.
	b.Run("kube", func(b *testing.B) { measureHeap(b, func() { follow(b, config) }) })
	b.Run("informer", func(b *testing.B) {
		measureHeap(b, func() {
			resource := schema.GroupVersionResource{Group: "ray.io", Version: "v1", Resource: "rayclusters"}
			informer := dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(config), resource, "", 0, cache.Indexers{}, nil).Informer()
			require.NoError(b, informer.SetTransform(func(object any) (any, error) {
				meta := object.(metav1.Object)
				return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: meta.GetNamespace(), Name: meta.GetName()}}, nil
			}))
			go informer.RunWithContext(b.Context())
			eventually(b, informer.HasSynced)
		})
	})
}

func measureHeap(b *testing.B, start func()) {
	heap := func() float64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64()) / (1 << 20)
	}
	var peak, kept float64
	for b.Loop() {
		runtime.GC()
		before, started := heap(), make(chan struct{})
		go func() {
			defer close(started)
			start()
		}()
		for waiting := true; waiting; {
			select {
			case <-started:
				waiting = false
			case <-time.After(time.Millisecond):
				peak = max(peak, heap()-before)
			}
		}
		runtime.GC()
		runtime.GC() // Pools let go at the second.
		kept = heap() - before
	}
	b.ReportMetric(peak, "MiB-peak")
	b.ReportMetric(kept, "MiB-kept")
}
