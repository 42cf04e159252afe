package facts

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// packs tries every way to put the demands onto the pods.
func packs(pods []Resources, demands []Resources) bool {
	if len(demands) == 0 {
		return true
	}
	for _, pod := range pods {
		if pod.covers(demands[0]) {
			pod.add(demands[0], -1)
			rest := packs(pods, demands[1:])
			if pod.add(demands[0], 1); rest {
				return true
			}
		}
	}
	return false
}

func TestShortagesAreNeverFalse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var impossible, reported int
	for range 2000 {
		var nodes []Node
		var pods, demands []Resources
		var bundles []Bundle
		for range 1 + random.IntN(2) {
			n := Node{Pods: float64(1 + random.IntN(2)), has: Resources{"CPU": float64(1 + random.IntN(6)), "GPU": float64(random.IntN(4))}}
			nodes = append(nodes, n)
			for range int(n.Pods) {
				pods = append(pods, Resources{"CPU": n.has["CPU"], "GPU": n.has["GPU"]})
			}
		}
		for range 1 + random.IntN(2) {
			b := Bundle{Resources{"CPU": float64(random.IntN(4)), "GPU": float64(random.IntN(5)) / 2}, float64(1 + random.IntN(3))}
			bundles = append(bundles, b)
			for range int(b.Count) {
				demands = append(demands, b.Needs)
			}
		}
		obj := &Object{nodes: lazy[[]Node]{nodes, true}}
		shortages := obj.Scheduler().Shortages(bundles)
		if packs(pods, demands) {
			assert.Empty(t, shortages, "%v on %v", bundles, pods)
		} else if impossible++; len(shortages) > 0 {
			reported++
		}
	}
	assert.Greater(t, reported, impossible*9/10, "most of what cannot be placed is reported")
}

func TestThirdsOfAGPUFillIt(t *testing.T) {
	obj := &Object{nodes: lazy[[]Node]{[]Node{{Pods: 1, has: Resources{"GPU": 1}}}, true}}
	for _, c := range []struct{ share, fit float64 }{{1.0 / 3, 3}, {0.33333, 3}, {0.1, 10}, {0.34, 2}} {
		assert.Empty(t, obj.Scheduler().Shortages([]Bundle{{Resources{"GPU": c.share}, c.fit}}), c.share)
		assert.NotEmpty(t, obj.Scheduler().Shortages([]Bundle{{Resources{"GPU": c.share}, c.fit + 1}}), c.share)
	}
}
