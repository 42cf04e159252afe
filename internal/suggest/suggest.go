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

// Only returns the candidate of which name is a misspelling, if that is beyond doubt: the two differ by one letter or
// one swap of neighbours, or by two in a long name, and no other candidate comes near.
func Only(name string, candidates iter.Seq[string]) string {
	if len(name) > maxLength {
		return ""
	}
	name = fold(name)
	best, least, next := "", maxLength, maxLength
	for candidate := range candidates {
		distance := levenshtein.ComputeDistance(name, fold(candidate))
		if distance == 2 && swapped(name, fold(candidate)) {
			distance = 1
		}
		if distance < least {
			best, least, next = candidate, distance, least
		} else {
			next = min(next, distance)
		}
	}
	if least == 0 && next > 0 || (least == 1 && len(name) >= 4 || least == 2 && len(name) >= 16) && next > least+1 {
		return best
	}
	return ""
}

// swapped reports whether two names that differ do so by the order of two neighbouring letters.
func swapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	i := 0
	for a[i] == b[i] {
		i++
	}
	return i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}
