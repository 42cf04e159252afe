package scheduling

import (
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/podspec"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
)

// Shortage says why pods that each fit some node do not fit all at once.
type Shortage struct {
	// Pod is the kind that there is too little room for, or the last that needs the resource.
	Pod  *podspec.Pod
	Text string
	// Needed is the figure that is too large.
	Needed float64
}

// Room returns why several copies of the object cannot start at once on empty nodes, or nil.
func (p *Placement) Room(copies float64) *Shortage {
	type use struct {
		needed corev1.ResourceList
		pools  sets.Set[int]
		last   *podspec.Pod
	}
	uses := map[corev1.ResourceName]*use{}
	for _, c := range p.Pods {
		if !c.Fits() || c.Count == 0 {
			continue
		}
		room := 0.0
		for _, i := range c.pools {
			room += p.pools[i].holds(c.requests) * p.pools[i].nodes()
		}
		if needed := copies * float64(c.Count); room < needed {
			return &Shortage{c.Pod, fmt.Sprintf("the nodes that suit %s hold %.0f of the %.0f pods needed", c.Role, room, needed), needed}
		}
		for name, amount := range c.requests {
			if uses[name] == nil {
				uses[name] = &use{needed: corev1.ResourceList{}, pools: sets.New[int]()}
			}
			quantity.Add(uses[name].needed, corev1.ResourceList{name: amount}, c.Count*int64(copies))
			uses[name].pools.Insert(c.pools...)
			uses[name].last = c.Pod
		}
	}
	for name, u := range ordered.Entries(uses) {
		total, needed := 0.0, u.needed[name]
		for i := range u.pools {
			total += p.pools[i].perNode(name) * p.pools[i].nodes()
		}
		if total*slack < needed.AsApproximateFloat64() {
			has := resource.NewMilliQuantity(int64(math.Round(total*1000)), needed.Format)
			text := fmt.Sprintf("the pods need %s %s in all, and the nodes that suit them have %s", quantity.Text(needed), finding.Quote(string(name)), has)
			return &Shortage{u.last, text, needed.AsApproximateFloat64()}
		}
	}
	return nil
}

// OnOneNode reports whether some node can hold the given number of each of these pods together.
func (p *Placement) OnOneNode(counts map[*podspec.Pod]int64) bool {
	total, suits := corev1.ResourceList{}, make([]int, len(p.pools))
	kinds := 0
	for _, c := range p.Pods {
		if counts[c.Pod] > 0 && c.Fits() {
			quantity.Add(total, c.requests, counts[c.Pod])
			kinds++
			for _, i := range c.pools {
				suits[i]++
			}
		}
	}
	for i := range p.pools {
		if suits[i] == kinds && p.pools[i].holds(total) >= 1 {
			return true
		}
	}
	return kinds == 0
}
