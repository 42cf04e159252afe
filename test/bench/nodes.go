package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
)

const nodeFormat = `{apiVersion: v1, kind: Node, spec: {taints: [{key: pool-%[2]d, effect: PreferNoSchedule}]},
 metadata: {name: node-%[1]d, labels: {kubernetes.io/hostname: node-%[1]d, kubernetes.io/os: linux, kubernetes.io/arch: amd64, beta.kubernetes.io/os: linux,
   beta.kubernetes.io/arch: amd64, node.kubernetes.io/instance-type: type-%[2]d, topology.kubernetes.io/region: north, topology.kubernetes.io/zone: zone-%[3]d,
   example.com/pool: pool-%[2]d, example.com/rack: rack-%[4]d, example.com/serial: serial-%[1]d, example.com/runtime: containerd}},
 status: {allocatable: {cpu: "%[5]d", memory: 256Gi, ephemeral-storage: 500Gi, hugepages-1Gi: "0", hugepages-2Mi: "0", nvidia.com/gpu: "8", pods: "110"}}}`

const namespaceFormat = `{apiVersion: v1, kind: Namespace, metadata: {name: team-%[1]d, labels: {pod-security.kubernetes.io/enforce: baseline}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: team-%[1]d}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute, namespace: team-%[1]d}, spec: {hard: {requests.cpu: "1000", requests.memory: 10Ti}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: sizes, namespace: team-%[1]d}, spec: {limits: [{type: Container, defaultRequest: {cpu: 100m, memory: 128Mi}}]}}`

// nodes compares two replicas with the rules on the cluster running: one that sees 20 nodes and 50 namespaces, and
// one that sees 5,000 nodes in 20 pools and 2,000 namespaces, each with a quota and a LimitRange.
func (b *bench) nodes() {
	small, large := b.watchingNodes(20, 50), b.watchingNodes(5000, 2000)
	defer small.Kill()
	defer large.Kill()
	samples := alternateLoad(reviews(true), large.at("/validate"), small.at("/validate"))
	compare("5,000 nodes, p50", "ms", median(samples[0], p50), "20 nodes", median(samples[1], p50), "<=", 1.2)
	_, peak, err := large.Resident()
	check(err)
	compare("5,000 nodes, peak resident", "MiB", peak, "the bound", 96, "<=", 1)
	heartbeat()
}

func (b *bench) watchingNodes(nodes, namespaces int) server {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	defer cancel()
	c := must(cluster.Start())
	defer c.Stop()
	var group errgroup.Group
	group.SetLimit(clients)
	create := func(manifests string) {
		group.Go(func() (err error) {
			for _, object := range must(cluster.Decode(manifests)) {
				err = errors.Join(err, c.Client.Create(ctx, object))
			}
			return err
		})
	}
	for i := range nodes {
		create(nodeManifest(i))
	}
	for i := range namespaces {
		create(fmt.Sprintf(namespaceFormat, i))
	}
	check(group.Wait())
	return b.serve("--kubeconfig=" + c.Kubeconfig)
}

func nodeManifest(i int) string { return fmt.Sprintf(nodeFormat, i, i%20, i%3, i/40, 32+i%20) }

// heartbeat times what a replica does with the update of a node in which only the status has changed.
func heartbeat() {
	const updates = 5000
	node := must(cluster.Decode(nodeManifest(0)))[0]
	image := `{names: ["example.com/team/image@sha256:` + strings.Repeat("0", 64) + `", "example.com/team/image:1"], sizeBytes: 1000000000}, `
	fixture.Set("status.images", "["+strings.Repeat(image, 50)+"]")(node)
	data, store := must(node.MarshalJSON()), &state.Store{}
	start := time.Now()
	for range updates {
		store.Put(state.Nodes.Descriptor, must(state.Nodes.Parse(data)))
	}
	fmt.Printf("  a heartbeat of %d bytes takes %v to read and discard\n", len(data), time.Since(start)/updates)
}
