package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/pkg/engine"
)

// clusterState is a RayCluster by the few values that decide its size, and by the tricks that might hide them.
type clusterState struct {
	groups               []groupState
	autoscaling, deleted bool
	// obstacle is a value that raygate cannot read, or "".
	obstacle string
}

type groupState struct {
	name                                       string
	replicas, least, most, hosts, gpus, offset int
	suspended                                  bool
}

// size is worked out apart from the engine: the most workers and GPUs that KubeRay could start.
func (c clusterState) size() (workers, gpus int) {
	for _, g := range c.groups {
		replicas := max(g.least, min(g.replicas, g.most))
		if g.suspended {
			replicas = 0
		}
		if c.autoscaling {
			replicas = max(replicas, g.most)
		}
		workers += replicas * g.hosts
		gpus += replicas * g.hosts * (g.gpus + max(0, g.offset))
	}
	return workers, gpus
}

func (c clusterState) request(t *testing.T) engine.Request {
	var groups []string
	for _, g := range c.groups {
		groups = append(groups, fmt.Sprintf(`{groupName: %s, replicas: %d, minReplicas: %d, maxReplicas: %d, numOfHosts: %d, suspend: %t, template: {spec: {
			overhead: {nvidia.com/gpu: %d}, containers: [{name: ray, image: "rayproject/ray:2.54.0", resources: {limits: {nvidia.com/gpu: %d}}}]}}}`,
			g.name, g.replicas, g.least, g.most, g.hosts, g.suspended, g.offset, g.gpus))
	}
	changes := []string{finalizer, fmt.Sprintf("cluster.enableInTreeAutoscaling: %t, cluster.workerGroupSpecs: [%s]", c.autoscaling, strings.Join(groups, ","))}
	if c.obstacle != "" {
		changes = append(changes, c.obstacle)
	}
	if c.deleted {
		changes = append(changes, deleted)
	}
	return object(t, "RayCluster", changes...)
}

// changed returns the cluster with one random change.
func (c clusterState) changed(r *rand.Rand) clusterState {
	c.groups = slices.Clone(c.groups)
	g := &c.groups[r.IntN(len(c.groups))]
	changes := []func(){
		func() { g.replicas = r.IntN(9) },
		func() { g.least = r.IntN(6) },
		func() { g.most = r.IntN(9) },
		func() { g.hosts = 1 + r.IntN(3) },
		func() { g.gpus = r.IntN(4) },
		func() { g.offset = r.IntN(12) - 10 },
		func() { g.suspended = !g.suspended },
		func() { g.name = fmt.Sprint("g", r.IntN(1000)) },
		func() { c.autoscaling = !c.autoscaling },
		func() { c.obstacle = []string{"", "", unreadable, huge}[r.IntN(4)] },
		func() {
			c.groups = append(c.groups, groupState{name: fmt.Sprint("g", r.IntN(1000)), replicas: r.IntN(3), most: 2, hosts: 1, gpus: r.IntN(2)})
		},
		func() { c.groups = c.groups[:max(1, len(c.groups)-1)] },
		func() { slices.Reverse(c.groups) },
	}
	changes[r.IntN(len(changes))]()
	return c
}

func TestNoSequenceGetsFurtherPastALimit(t *testing.T) {
	const limit = 4
	e, r := newEngine(t, limited), rand.New(rand.NewPCG(11, 0))
	var admitted, denied, pastLimit int
	for sequence := range 120 {
		stored := clusterState{groups: []groupState{{name: "first", replicas: 1, most: 4, hosts: 1, gpus: 1}}}
		for range r.IntN(12) {
			stored = stored.changed(r)
		}
		// Every other object is older than the policy. The rest have to be created under it.
		if sequence%2 == 0 {
			if e.Validate(stored.request(t)).Denied() {
				continue
			}
			workers, gpus := stored.size()
			require.LessOrEqual(t, max(workers, gpus), limit, "%+v", stored)
		}
		stored.deleted = sequence%3 == 0
		old := stored.request(t)
		for range 25 {
			next := stored.changed(r)
			if r.IntN(2) == 0 {
				next = next.changed(r)
			}
			req := next.request(t)
			if e.Validate(update(old, req)).Denied() {
				denied++
				continue
			}
			hadWorkers, hadGPUs := stored.size()
			workers, gpus := next.size()
			require.LessOrEqual(t, workers, max(limit, hadWorkers), "%+v\nto %+v", stored, next)
			require.LessOrEqual(t, gpus, max(limit, hadGPUs), "%+v\nto %+v", stored, next)
			if admitted++; max(workers, gpus) > limit {
				pastLimit++
			}
			stored, old = next, req
		}
	}
	assert.Greater(t, min(admitted, denied, pastLimit), 50, "the sequences must meet every outcome")
}
