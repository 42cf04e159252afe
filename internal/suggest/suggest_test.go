package suggest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	candidates := slices.Values([]string{"num-gpus", "num-cpus", "replicas", "uv"})
	for name, want := range map[string]string{
		"NUM_CPUS": "num-cpus", "num-xpus": "num-cpus", "replcias": "replicas", "entrypoint": "", "x": "",
	} {
		assert.Equal(t, want, Nearest(name, candidates), name)
	}
}
