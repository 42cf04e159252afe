package quickyaml

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

var plainTexts = []string{
	"a: 1\nb:\n  c: x y  # note\n\n  d:\ne: true\n",
	"# head\nlist:\n- a\n- b: 1\n  c: [1, 'it''s', \"a\\\"\\n\", {k: v}, []]\n- - x\n  - -y\nnext: ~\n",
	"a:\n    - name: x\n      env: {}\n    -   k: v\n        l: 0755\n",
	"text: |\n  one\n\n    two\n   \n  # three\n\n# note\nstrip: |- # why\n    x\nlast: a:b#c\n",
	"- |\n  x\n- \"k\": 2024-01-01\n  null: 1e3\n",
	"é: [ü, x]\r\nb: ö # ß\r\n",
	"a:\n  value\nb:\n  {c: d,}\n",
}

var otherTexts = []string{
	"", "# only\n", "a: 1", "a: &x 1\nb: *x\n", "<<: {a: 1}\n", "a: !!str 1\n", "a:\tb\n", "a: >\n  x\n", "a: b\n  c\n", "a: \"b\n  c\"\n",
	"a: [b,\n  c]\n", "a: b: c\n", "a:\n  b: 1\n c: 2\n", "---\na: 1\n", "a: 1\n...\n", "? a\n: b\n", "a: |+\n  x\n\n", "-\n  a\n", "a: \"\\u00e9\"\n",
	"a: 1\rb: 2\n", "a: \u2028\n", "a: \xff\n", strings.Repeat("[", 100) + strings.Repeat("]", 100) + "\n", strings.Repeat("k", 1100) + ": v\n",
}

// sameAsFullParser reports whether the fast path took the text.
func sameAsFullParser(t *testing.T, text string) bool {
	t.Helper()
	got := parsePlain(text)
	if got == nil {
		return false
	}
	var want yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(text), &want), "%q", text)
	require.Equal(t, withoutComments(&want), got, "%q", text)
	return true
}

func withoutComments(node *yaml.Node) *yaml.Node {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	for _, child := range node.Content {
		withoutComments(child)
	}
	return node
}

func TestPlainStyleTakesTheFastPath(t *testing.T) {
	for _, text := range plainTexts {
		require.True(t, sameAsFullParser(t, text), "%q", text)
	}
}

func TestAllElseGoesToTheFullParser(t *testing.T) {
	for _, text := range otherTexts {
		require.Nil(t, parsePlain(text), "%q", text)
		var want yaml.Node
		wantErr := yaml.Unmarshal([]byte(text), &want)
		got, err := Parse(text)
		require.Equal(t, wantErr, err)
		require.Equal(t, &want, got)
	}
}

var pieces = []string{
	"\n", "\n", "\n", "\n ", "\n  ", "\n  ", "\n    ", " ", "- ", "- ", "k: ", "k: ", "k:", "k:\n", "a", "b c", "1", "null", "-", ":", "#", " # c", "|\n  ", "|-\n    ",
	"[", "]", "{", "}", ", ", "'", "''", `"`, `\"`, "é", "\r", "?", "...", "---", "[a]", "{a: b}", `"q"`,
}

func assemble(choices []byte) string {
	var text strings.Builder
	for _, choice := range choices {
		text.WriteString(pieces[int(choice)%len(pieces)])
	}
	return text.String() + "\n"
}

func TestGeneratedTextsAgree(t *testing.T) {
	random, taken := rand.NewChaCha8([32]byte{}), 0
	for i := range 100_000 {
		choices := make([]byte, 2+i%10)
		_, _ = random.Read(choices)
		if sameAsFullParser(t, assemble(choices)) {
			taken++
		}
	}
	require.Greater(t, taken, 5000)
}

func FuzzSameAsFullParser(f *testing.F) {
	for _, text := range append(plainTexts, otherTexts...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sameAsFullParser(t, text)
		sameAsFullParser(t, assemble([]byte(text)))
	})
}
