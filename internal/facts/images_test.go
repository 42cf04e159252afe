package facts

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// BenchmarkImage shows what an object's memory of its images earns under a policy with ray.images.
func BenchmarkImage(b *testing.B) {
	text := "ray:\n  images:\n"
	for i := range 10 {
		text += fmt.Sprintf("    registry.example.com/team-%d/*: 2.54.0\n", i)
	}
	p, err := policy.Parse([]byte(text), nil)
	require.NoError(b, err)
	w, err := workload.Decode("ray.io/v1", workload.RayCluster, []byte("{}"))
	require.NoError(b, err)
	obj := Of(w, Inputs{Policy: p, State: &state.Snapshot{}})
	b.Run("remembered", func(b *testing.B) {
		for b.Loop() {
			obj.Image("rayproject/ray:2.54.0")
		}
	})
	b.Run("anew", func(b *testing.B) {
		for b.Loop() {
			clear(obj.images)
			obj.Image("rayproject/ray:2.54.0")
		}
	})
}
