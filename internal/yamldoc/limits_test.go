package yamldoc

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/pkg/finding"
)

func TestEmbeddedLimits(t *testing.T) {
	const entries, aliases, paths = "more than 25000 entries", "aliases expand to more than 2 MiB", "paths of the values"
	repeat, longKey := strings.Repeat, "? "+strings.Repeat("k", 4000)+"\n: "
	for name, tc := range map[string]struct {
		text         func(n int) string
		within, past int
		message      string
	}{
		"flow entries":      {func(n int) string { return "[" + repeat("a,", n-1) + "a]" }, maxEntries, maxEntries + 1, entries},
		"block entries":     {func(n int) string { return repeat("-\n", n) }, maxEntries, maxEntries + 1, entries},
		"keys":              {func(n int) string { return repeat("a:\r", n) }, maxEntries, maxEntries + 1, entries},
		"Unicode breaks":    {func(n int) string { return repeat("-\u2028", n) }, maxEntries, maxEntries + 1, entries},
		"lists on one line": {func(n int) string { return repeat("- - - - a\n", n) }, maxEntries / 4, maxEntries/4 + 1, entries},
		"comments":          {func(n int) string { return repeat("### a\n\n", n) }, maxEntries, maxEntries + 1, entries},
		"aliased values":    {func(n int) string { return "- &a [" + repeat("a,", 99) + "]\n" + repeat("- *a\n", n) }, 160, 170, aliases},
		"aliased text":      {func(n int) string { return "- &a " + repeat("a", 100<<10) + "\n" + repeat("- *a\n", n) }, 20, 21, aliases},
		"aliased keys":      {func(n int) string { return "- &a " + repeat("a", 100<<10) + "\n" + repeat("- *a : 1\n", n) }, 20, 21, aliases},
		"nested merges":     {func(n int) string { return repeat("{<<: ", n) + "{" + keys(200) + repeat("}", n+1) }, 80, 90, aliases},
		"a long key":        {func(n int) string { return longKey + "[" + repeat("a,", n) + "]" }, 1000, 1100, paths},
		"duplicate keys":    {func(n int) string { return longKey + "{" + repeat("a,", n) + "}" }, 500, 600, paths},
		"a tag directive":   {func(n int) string { return "%TAG !t! " + repeat("t", n) + "\n---\n!t!a b" }, 200, 300, "%TAG directives"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse(tc.text(tc.within))
			require.NoError(t, err)
			_, err = Parse(tc.text(tc.past))
			require.ErrorContains(t, err, tc.message)
			assert.True(t, AsError(err).Limit)
		})
	}
}

// keys returns the entries of a flow mapping, all different.
func keys(count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString("k" + strconv.Itoa(i) + ",")
	}
	return text.String()
}

func TestWordsAreNotEntries(t *testing.T) {
	assert.Equal(t, 1, countEntries("a: s3://some-bucket/a-b.zip"))
	assert.False(t, hasLongTags("a: %TAG "+strings.Repeat("t", 1000)))
}

func TestAFileIsChargedOnlyForThePathsOfDuplicates(t *testing.T) {
	value := func(text string) error {
		var node yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte("? "+strings.Repeat("k", 4000)+"\n: "+text), &node))
		_, _, err := Value(&node)
		return err
	}
	require.NoError(t, value("{"+keys(30_000)+"}"))
	require.ErrorContains(t, value("{"+strings.Repeat("a,", 2000)+"}"), "paths of the values")
}

func TestThePathOfADuplicateIsSpelledAsAnyOther(t *testing.T) {
	doc, err := Parse(`{a: {b.c: [{"": {d: {e, e}}}]}}`)
	require.NoError(t, err)
	require.Len(t, doc.Duplicates, 1)
	assert.Equal(t, finding.Path("a").Key("b.c").Index(0).Key("").Key("d").Key("e"), doc.Duplicates[0].Field)
}
