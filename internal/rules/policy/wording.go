package policy

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/policy"
)

// overLimit completes the finding for an amount above a limit: it names the override that set the limit, and lets
// an exception raise it.
func overLimit(obj *facts.Object, f *check.Finding, key policy.LimitKey, identity string, amount float64) {
	f.WithAmount(identity, amount).Limit = key
	for _, o := range slices.Backward(obj.Policy().Applied()) {
		if o.Limits.Amount(key) == nil {
			continue
		}
		if o.Expires != "" {
			f.Message += fmt.Sprintf(" (set by %s until %s)", o, o.Expires)
		} else {
			f.Message += fmt.Sprintf(" (set by %s)", o)
		}
		return
	}
}

// term is one part of a sum.
type term struct {
	total resource.Quantity
	text  string
}

// maxTerms keeps a sum on one line.
const maxTerms = 4

// arithmetic writes a sum's largest terms, in brackets.
func arithmetic(terms []term) string {
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.total.IsZero() })
	slices.SortStableFunc(terms, func(a, b term) int { return b.total.Cmp(a.total) })
	var parts []string
	for _, t := range terms[:min(len(terms), maxTerms)] {
		parts = append(parts, t.text)
	}
	if len(terms) > maxTerms {
		var rest resource.Quantity
		for _, t := range terms[maxTerms:] {
			rest.Add(t.total)
		}
		parts = append(parts, check.Amount(rest)+" in the rest")
	}
	return "(" + strings.Join(parts, " + ") + ")"
}
