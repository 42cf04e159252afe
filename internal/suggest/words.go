package suggest

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Reworded returns the one candidate that has all the words of name and the fewest more, such as
// enableInTreeAutoscaling for enableAutoscaling, or of which name only adds a word. Without such a one it returns "".
func Reworded(name string, candidates iter.Seq[string]) string {
	if len(name) > maxLength {
		return ""
	}
	written := words(name)
	best, fewest, tied := "", maxLength, false
	for candidate := range candidates {
		known := words(candidate)
		extra := len(known) - len(written)
		switch {
		case extra >= 0 && extra <= len(written)+1 && includes(known, written):
		case extra == -1 && len(known) > 1 && includes(written, known):
			extra = 1
		default:
			continue
		}
		if extra < fewest {
			best, fewest, tied = candidate, extra, false
		} else if extra == fewest {
			tied = true
		}
	}
	if tied {
		return ""
	}
	return best
}

func includes(all, some []string) bool {
	return len(some) > 0 && !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}

// words splits a name in camel, snake or kebab case, and drops the endings by which forms of one word differ.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	all := strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	for i := range all {
		for _, ending := range []string{"s", "ing", "ed", "er", "e"} {
			if stem, ok := strings.CutSuffix(all[i], ending); ok && len(stem) >= 3 {
				all[i] = stem
			}
		}
	}
	return all
}
