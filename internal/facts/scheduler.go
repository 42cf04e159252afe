package facts

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// maxComparisons bounds the work of one Scheduler. What is asked past it is taken to fit.
const maxComparisons = 500_000

// Scheduler tells whether Ray could place a task or an actor on some node of the cluster.
type Scheduler struct {
	obj         *Object
	comparisons int
}

// Scheduler returns a Scheduler for one rule's use.
func (o *Object) Scheduler() *Scheduler { return &Scheduler{obj: o} }

// Unplaceable returns the resource that keeps a demand off every node, "" if it is their combination, and
// whether the demand fits nowhere.
func (s *Scheduler) Unplaceable(demand Resources) (string, bool) {
	fits := func(demand Resources) bool {
		return slices.ContainsFunc(s.obj.Nodes(), func(n Node) bool { return n.fits(demand) })
	}
	if s.comparisons += len(s.obj.Nodes()) * len(demand); len(demand) == 0 || s.comparisons > maxComparisons || fits(demand) {
		return "", false
	}
	for name, amount := range ordered.Entries(demand) {
		if !fits(Resources{name: amount}) {
			return name, true
		}
	}
	return "", true
}

// Shortfall words what Unplaceable found.
func Shortfall(demand Resources, name string) string {
	if name == "" {
		return "these resources together"
	}
	return strconv.FormatFloat(demand[name], 'g', 6, 64) + " " + finding.Quote(name)
}

// IdleGroup returns a group whose pods could hold a demand, if only it had any.
func (s *Scheduler) IdleGroup(demand Resources) (workload.Group, bool) {
	for _, start := range s.obj.Starts() {
		if s.obj.Cluster.MostPods(start.Group) == 0 && s.affords(len(demand)+len(start.Options)) && nodeOf(start).fits(demand) {
			return start.Group, true
		}
	}
	return workload.Group{}, false
}

func (s *Scheduler) affords(comparisons int) bool {
	s.comparisons += comparisons
	return s.comparisons <= maxComparisons
}

// The strategies of a placement group that bind it.
const (
	StrictPack   = "STRICT_PACK"
	StrictSpread = "STRICT_SPREAD"
)

// Bundle is resources that one node must have together, wanted Count times.
type Bundle struct {
	Needs Resources
	Count float64
}

// PlacementGroup is bundles that Ray reserves all at once, or not at all.
type PlacementGroup struct {
	Bundles  []Bundle
	Strategy string
}

// Times returns the pieces, each for one node, of so many copies of the group.
func (g PlacementGroup) Times(copies float64) []Bundle {
	if g.Strategy == StrictPack {
		return []Bundle{{total(g.Bundles), copies}}
	}
	pieces := slices.Clone(g.Bundles)
	for i := range pieces {
		pieces[i].Count *= copies
	}
	return pieces
}

func total(bundles []Bundle) Resources {
	sum := Resources{}
	for _, b := range bundles {
		sum.add(b.Needs, b.Count)
	}
	return sum
}

func (r Resources) add(more Resources, times float64) {
	for name, amount := range more {
		r[name] += amount * times
	}
}

// Shortage is something of which the cluster at its largest has too little.
type Shortage struct {
	// Of names it in the plural, as in "GPUs".
	Of           string
	Wanted, Most float64
}

// Shortages returns why the cluster cannot hold some bundles all at once. It tests only conditions that any placement
// must meet, so bundles that pass may still not fit.
func (s *Scheduler) Shortages(bundles []Bundle) []Shortage {
	var shortages []Shortage
	nodes := s.obj.Nodes()
	for name, wanted := range ordered.Entries(total(bundles)) {
		if !s.affords(len(nodes)) {
			return shortages
		}
		var most float64
		for _, n := range nodes {
			most += n.Pods * n.Amount(name)
		}
		if wanted > most+FinestShare && !math.IsInf(wanted, 0) {
			shortages = append(shortages, Shortage{plural(name), wanted, most})
		}
	}
	// What is left over on one pod cannot be joined with what is left on another.
	for _, b := range bundles {
		if len(shortages) > 0 || !s.affords((len(nodes)+len(bundles))*len(b.Needs)) {
			break
		}
		var wanted, most float64
		for _, other := range bundles {
			if other.Needs.covers(b.Needs) {
				wanted += other.Count
			}
		}
		for _, n := range nodes {
			most += n.Pods * n.room(b.Needs)
		}
		if wanted > most && !math.IsInf(wanted, 0) {
			shortages = append(shortages, Shortage{"places with " + b.Needs.String(), wanted, most})
		}
	}
	return shortages
}

// Spread returns the shortage of pods for a group whose bundles may not share one.
func (s *Scheduler) Spread(g PlacementGroup) (Shortage, bool) {
	shortage := Shortage{Of: "separate pods"}
	if g.Strategy != StrictSpread || !s.affords(len(g.Bundles)*len(s.obj.Nodes())) {
		return shortage, false
	}
	for _, b := range g.Bundles {
		shortage.Wanted += b.Count
	}
	for _, n := range s.obj.Nodes() {
		if slices.ContainsFunc(g.Bundles, func(b Bundle) bool { return n.fits(b.Needs) }) {
			shortage.Most += n.Pods
		}
	}
	return shortage, shortage.Wanted > shortage.Most
}

func (r Resources) covers(other Resources) bool {
	for name, amount := range other {
		if r[name] < amount {
			return false
		}
	}
	return true
}

// room returns how often a demand fits into the node.
func (n Node) room(demand Resources) float64 {
	times := math.Inf(1)
	for name, amount := range demand {
		if amount >= FinestShare {
			// Ray cuts an amount down to its finest share.
			times = min(times, math.Floor((n.Amount(name)+FinestShare)/max(FinestShare, amount-FinestShare)))
		}
	}
	return times
}

func plural(name string) string {
	if name == "CPU" || name == "GPU" {
		return name + "s"
	}
	return "of " + finding.Quote(name)
}

// String words the first few amounts, as in `1 "CPU" and 2 "GPU"`.
func (r Resources) String() string {
	const most = 3
	var text string
	var count int
	for name, amount := range ordered.Entries(r) {
		switch {
		case amount == 0:
			continue
		case count == most:
			return text + " and more"
		case count > 0:
			text += " and "
		}
		text += fmt.Sprintf("%.6g %s", amount, finding.Quote(name))
		count++
	}
	return text
}
