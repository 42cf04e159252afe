package yamldoc

import (
	"fmt"
	"strings"
)

// The limits lie far above real manifests: a CRD nests about 30 deep, and a large Serve config has some hundred entries.
const (
	// MaxDepth limits nesting.
	MaxDepth = 200
	// MaxEmbeddedBytes limits the YAML or JSON that one string field holds.
	MaxEmbeddedBytes = 1 << 20
	// maxEntries limits the nodes that the parser makes of such a field, at some hundred bytes for two of text.
	maxEntries = 25_000
	// maxTagBytes limits %TAG directives, whose text the parser copies into every node that uses one.
	maxTagBytes = 256
	// maxPathBytes limits the paths of values, all added up. Each path repeats the keys above its value, so one
	// long key can cost its length thousands of times.
	maxPathBytes = 4 << 20
)

// budget bounds what a document may cost once it is parsed.
type budget struct {
	// aliasBytes limits what aliases and merge keys add, with each value counted as its text plus valueCost.
	aliasBytes, valueCost int
	// allPaths counts the path of every value towards maxPathBytes. Otherwise only those of duplicate keys count.
	allPaths bool
}

var (
	fileBudget = budget{aliasBytes: 16 << 20, valueCost: 32}
	// Rules walk all of an embedded text, and do so while the API server waits.
	embeddedBudget = budget{aliasBytes: 2 << 20, valueCost: 128, allPaths: true}
)

// excess says how a text would cost too much to parse, or is empty.
func excess(text string) string {
	switch {
	case len(text) > MaxEmbeddedBytes:
		return fmt.Sprintf("the text is larger than %d MiB", MaxEmbeddedBytes>>20)
	case countEntries(text) > maxEntries:
		return fmt.Sprintf("the text has more than %d entries", maxEntries)
	case hasLongTags(text):
		return fmt.Sprintf("%%TAG directives take more than %d bytes", maxTagBytes)
	}
	return ""
}

// countEntries counts the marks that can start an entry or a comment, each of which makes at most three nodes.
// It also counts those inside strings, since telling them apart would take a parser.
func countEntries(text string) int {
	count := 0
	for i := range len(text) {
		switch text[i] {
		case ',', '[', '{', '?':
			count++
		case '-', ':':
			if i+1 == len(text) || text[i+1] == ' ' || mayBreakLine(text[i+1]) {
				count++
			}
		case '#':
			if i == 0 || text[i-1] != '#' {
				count++
			}
		}
	}
	return count
}

func hasLongTags(text string) bool {
	for total := 0; total <= maxTagBytes; {
		before, after, found := strings.Cut(text, "%TAG")
		if !found {
			return false
		}
		if text = after; before == "" || mayBreakLine(before[len(before)-1]) {
			line, _, _ := strings.Cut(after, "\n")
			total += len("%TAG") + len(line)
		}
	}
	return true
}

// mayBreakLine holds for every byte outside printable ASCII, since YAML has three line breaks beyond ASCII.
func mayBreakLine(c byte) bool { return c < ' ' || c > '~' }
