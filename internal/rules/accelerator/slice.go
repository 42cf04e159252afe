package accelerator

import (
	"slices"
	"strconv"
	"strings"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// The labels of GKE's TPU nodes.
const (
	tpuKindLabel     = "cloud.google.com/gke-tpu-accelerator"
	tpuTopologyLabel = "cloud.google.com/gke-tpu-topology"
)

// tpuKind is one generation of TPU, after GKE's tables and ray/_private/accelerators/tpu.py.
type tpuKind struct {
	dimensions int
	// topologies leaves out those in three dimensions whose sides are all multiples of 4.
	topologies []string
}

var (
	flatTPU = tpuKind{2, strings.Fields("1x1 2x2 2x4 2x8 4x4 4x8 8x8 8x16 16x16")}
	cubeTPU = tpuKind{3, strings.Fields("1x1x1 2x2x1 2x2x2 2x2x4 2x4x4")}
)

var tpuKinds = map[string]tpuKind{
	"tpu-v3-device": {2, []string{"2x2"}}, "tpu-v3-slice": {2, strings.Fields("4x4 4x8 8x8 8x16 16x16 16x32 32x32")},
	"tpu-v5-lite-device": flatTPU, "tpu-v5-lite-podslice": flatTPU, "tpu-v6e-slice": flatTPU,
	"tpu-v4-podslice": cubeTPU, "tpu-v5p-slice": cubeTPU, "tpu7x": cubeTPU,
}

// tpuSlice is the slice that a group's pods ask for.
type tpuSlice struct {
	workload.Group
	kind, topology string
	// chipsPerPod is the sum over the containers, as GKE's webhook for Ray takes it.
	chipsPerPod int64
	// sides is nil where the topology is missing or malformed.
	sides []int64
}

func chipsPerPod(g workload.Group) int64 {
	var chips int64
	for i := range g.Template.Spec.Containers {
		resources := &g.Template.Spec.Containers[i].Resources
		amount, stated := resources.Requests[facts.TPUResource]
		if !stated {
			amount = resources.Limits[facts.TPUResource]
		}
		chips += min(max(0, amount.Value()), maxSide)
	}
	return chips
}

func hasTPUs(obj *facts.Object) bool {
	return obj.OwnsCluster() && slices.ContainsFunc(obj.Groups(), func(g workload.Group) bool { return chipsPerPod(g) > 0 })
}

// maxSide keeps products far from overflow.
const maxSide = 10_000

func tpuSlices(obj *facts.Object) []tpuSlice {
	var all []tpuSlice
	for _, g := range obj.Groups() {
		if chips := chipsPerPod(g); chips > 0 {
			selector := g.Template.Spec.NodeSelector
			all = append(all, tpuSlice{g, selector[tpuKindLabel], selector[tpuTopologyLabel], chips, sidesOf(selector[tpuTopologyLabel])})
		}
	}
	return all
}

func sidesOf(topology string) []int64 {
	var sides []int64
	for text := range strings.SplitSeq(topology, "x") {
		side, err := strconv.ParseInt(text, 10, 64)
		if err != nil || side < 1 || side > maxSide || len(sides) == 3 {
			return nil
		}
		sides = append(sides, side)
	}
	return sides
}

func (s tpuSlice) chips() int64 {
	chips := int64(1)
	for _, side := range s.sides {
		chips *= side
	}
	return chips
}

// hosts returns the numOfHosts that GKE's webhook for Ray wants.
func (s tpuSlice) hosts() int64 { return max(1, s.chips()/s.chipsPerPod) }

// offered reports whether GKE has nodes of the slice's kind in its topology.
func (s tpuSlice) offered() bool {
	kind := tpuKinds[s.kind]
	return slices.Contains(kind.topologies, s.topology) ||
		kind.dimensions == 3 && len(s.sides) == 3 && !slices.ContainsFunc(s.sides, func(side int64) bool { return side%4 != 0 })
}

// chipsPerHost returns the sizes of the machines that make up the slice. Only a flat one of eight chips has a choice.
func (s tpuSlice) chipsPerHost() []int64 {
	if s.topology == "2x4" {
		return []int64{4, 8}
	}
	return []int64{min(4, s.chips())}
}

// wholeHosts reports whether each pod takes a whole machine, or whether that cannot be told.
func (s tpuSlice) wholeHosts() bool {
	return !s.offered() || slices.Contains(s.chipsPerHost(), s.chipsPerPod)
}

// partOfSlice reports whether the group asks for only a part of the slice that it selects.
func (s tpuSlice) partOfSlice() bool {
	return facts.Has(s.Template.Annotations, "cloud.google.com/gke-tpu-slice-topology")
}

// selectorPath returns the path of one of the group's node selectors.
func (s tpuSlice) selectorPath(label string) finding.Path {
	return s.Path.Child("template.spec.nodeSelector").Key(label)
}
