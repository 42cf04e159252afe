// Package suggest finds the name that a user probably meant.
package suggest

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxLength is above that of any real name, and bounds the quadratic comparison.
const maxLength = 128

// Nearest returns the candidate closest to name, or "" if none is close enough to be a slip of the hand.
// Letter case, hyphens and underscores count for nothing.
func Nearest(name string, candidates iter.Seq[string]) string {
	if len(name) > maxLength {
		return ""
	}
	name = fold(name)
	best, bestDistance := "", max(2, len(name)/3)
	for candidate := range candidates {
		if len(candidate) > maxLength {
			continue
		}
		distance := levenshtein.ComputeDistance(name, fold(candidate))
		if distance >= len(name) {
			continue
		}
		if distance < bestDistance || distance == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

var separators = strings.NewReplacer("-", "", "_", "")

func fold(name string) string {
	return separators.Replace(strings.ToLower(name))
}
