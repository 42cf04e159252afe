// Package ordered reads maps in a stable order, so that findings come in the same order on every run.
package ordered

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Entries yields a map's entries by key.
func Entries[K cmp.Ordered, V any](m map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if len(m) < 2 {
			maps.All(m)(yield)
			return
		}
		keys := slices.AppendSeq(make([]K, 0, len(m)), maps.Keys(m))
		slices.Sort(keys)
		for _, key := range keys {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
