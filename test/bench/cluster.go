package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
)

const localQueueFormat = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: queue-%[1]d, namespace: team-%[2]d}
spec: {clusterQueue: shared}
`

const sharedQueue = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: standard}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: shared}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu, memory]
    flavors: [{name: standard, resources: [{name: cpu, nominalQuota: 1000}, {name: memory, nominalQuota: 10Ti}]}]
`

// cluster compares two replicas that watch real API servers: one with 50 LocalQueues and RayClusters, and one with
// 10,000 of each. The queue rules run in both.
func (b *bench) cluster() {
	small, large := b.watching(50), b.watching(10_000)
	defer small.Kill()
	defer large.Kill()
	samples := alternateLoad(reviews(true), large.at("/validate"), small.at("/validate"))
	compare("10,000 of each, p50", "ms", median(samples[0], p50), "50 of each", median(samples[1], p50), "<=", 1.1)
	compare("10,000 of each, p99", "ms", median(samples[0], p99), "50 of each", median(samples[1], p99), "<=", 1.1)
	_, largePeak, err := large.Resident()
	check(err)
	_, smallPeak, err := small.Resident()
	check(err)
	fmt.Printf("  peak resident: %.1f MiB with 10,000 of each, %.1f MiB with 50\n", largePeak, smallPeak)
}

// watching returns a replica that has read a cluster. The cluster is then stopped, so that it takes no CPU from
// the measurement; the replica keeps what it last knew.
func (b *bench) watching(count int) server {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	defer cancel()
	c := must(cluster.Start())
	defer c.Stop()
	check(c.InstallKueueCRDs("v1beta2"))
	check(c.Apply(ctx, "", sharedQueue))
	for team := range 50 {
		check(c.Apply(ctx, "", fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: team-%d}}", team)))
	}
	var group errgroup.Group
	group.SetLimit(clients)
	for i := range count {
		group.Go(func() error {
			return c.Client.Create(ctx, must(cluster.Decode(fmt.Sprintf(localQueueFormat, i, i%50)))[0])
		})
		group.Go(func() error {
			return c.Client.Create(ctx, fixture.RayCluster(fmt.Sprint("team-", i%50), fixture.Set("metadata.name", fmt.Sprint("cluster-", i))))
		})
	}
	check(group.Wait())
	return b.serve("--kubeconfig=" + c.Kubeconfig)
}
