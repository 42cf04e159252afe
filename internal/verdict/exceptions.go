package verdict

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/policy"
)

// Excepted says that the exception at an index of the policy has lifted an error of a rule.
type Excepted struct {
	Index int
	Rule  string
}

// exceptions returns the indexes of those that cover the object or its parent.
func (s Subject) exceptions() (indexes []int) {
	for i, e := range s.Policy.Exceptions {
		if e.Covers(s.Object, s.Now) || s.Parent != (policy.Object{}) && e.Covers(s.Parent, s.Now) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// rounding lets 1100m equal 1.1, which as floats can differ in the last place.
const rounding = 1 + 1e-14

// lifted reports whether one of the exceptions lifts a finding. Where none raises its limit far enough, the
// message gains the one that comes nearest.
func (s Subject) lifted(f *check.Finding, exceptions []int) bool {
	var highest *resource.Quantity
	nearest := 0
	for _, i := range exceptions {
		e := &s.Policy.Exceptions[i]
		var bound *resource.Quantity
		if f.Limit != "" {
			bound = e.Limits.Amount(f.Limit)
		}
		if e.Lifts(f.Rule) || bound != nil && f.Amount <= bound.AsApproximateFloat64()*rounding {
			if use := (Excepted{i, f.Rule}); s.Excepted != nil && IsError(f.Finding) && !slices.Contains(*s.Excepted, use) {
				*s.Excepted = append(*s.Excepted, use)
			}
			return true
		}
		if bound != nil && (highest == nil || bound.Cmp(*highest) > 0) {
			highest, nearest = bound, i
		}
	}
	if highest != nil {
		f.Message += fmt.Sprintf("; exceptions[%d] allows %s", nearest, check.Amount(*highest))
		if lastDay := s.Policy.Exceptions[nearest].Expires; lastDay != "" {
			f.Message += " until " + lastDay
		}
	}
	return false
}
