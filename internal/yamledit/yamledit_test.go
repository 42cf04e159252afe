package yamledit_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamledit"
	"raygate.io/raygate/pkg/finding"
)

func parse(t *testing.T, text string) *manifest.Document {
	t.Helper()
	sources, err := manifest.Find([]string{"-"}, strings.NewReader(text), false)
	require.NoError(t, err)
	var last *manifest.Document
	require.NoError(t, manifest.Each(sources, (*manifest.Chunk).Parse, func(_ *manifest.Chunk, doc *manifest.Document) error {
		last = doc
		return nil
	}))
	return last
}

func TestApply(t *testing.T) {
	labels := map[string]any{"q": "123"}
	for _, c := range []struct {
		name, text string
		field      finding.Path
		value      any
		want       string
	}{
		{"plain", "---  # x\na:   old  # note\n", "a", "new", "---  # x\na:   new  # note\n"},
		{"single quotes", "a: 'old'\n", "a", "it's", "a: 'it''s'\n"},
		{"double quotes", "a: \"old\"\n", "a", `{"k": 1}`, `a: "{\"k\": 1}"` + "\n"},
		{"plain that needs quotes", "a: old\n", "a", `{"k": 1}`, `a: '{"k": 1}'` + "\n"},
		{"quoted as written", "a: 2.10\n", "a", "2.10", "a: \"2.10\"\n"},
		{"YAML 1.1 boolean", "a: old\n", "a", "on", "a: \"on\"\n"},
		{"comma in flow", "a: {b: old}\n", "a.b", "x, y", "a: {b: \"x, y\"}\n"},
		{"line break", "a: old\n", "a", "x\ny", "a: \"x\\ny\"\n"},
		{"plain of two lines", "a: one\n  two\nb: 1\n", "a", "new", "a: new\nb: 1\n"},
		{"empty", "a: # note\nb: 1\n", "a", true, "a: true # note\nb: 1\n"},
		{"empty mapping", "a: { } # note\n", "a", labels, "a: {\"q\": \"123\"} # note\n"},
		{"literal", "a: | # note\r\n  x: 1\r\n\r\n  y: 2\r\n", "a", "x: 1\n\ny: '2'\n", "a: | # note\r\n  x: 1\r\n\r\n  y: '2'\r\n"},
		{"folded", "a: >- # note\n  one\n  two\n\nb: 1\n", "a", `"one two"`, "a: >- # note\n  \"one\n  two\"\n\nb: 1\n"},
		{"folded, indented", "a:\n  b: >\n    x\n      -y\n  c: 1\n", "a.b", "x \\\n  -y\n", "a:\n  b: >\n    x \\\n      -y\n  c: 1\n"},
		{"folded with more lines", "a: >\r\n  one\r\n\r\nb: 1\r\n", "a", "x\n\ny\n", "a: |\r\n  x\r\n\r\n  y\r\n\r\nb: 1\r\n"},
		{"literal without its line end", "a: | # note\n   old\nb: 1\n", "a", "new", "a: |- # note\n   new\nb: 1\n"},
		{"literal with a digit", "a:\n  b: |2\n      x\n", "a.b", "  x\ny\n", "a:\n  b: |2\n      x\n    y\n"},
		{"control character in a block", "a: | # note\n  old\nb: 1\n", "a", "\a", "a: \"\\a\" # note\nb: 1\n"},
		{"quotes removed", "a: \"2\" # note\n", "a", int64(2), "a: 2 # note\n"},
		{"new key", "a:\r\n  # on b\r\n  b: 1\r\n", "a.c", labels, "a:\r\n  c:\r\n    q: \"123\"\r\n  # on b\r\n  b: 1\r\n"},
		{"new key in an item", "a:\n- b: 1\n  d: 2\n", "a[0].c", "x", "a:\n- b: 1\n  c: x\n  d: 2\n"},
		{"new key in an item of one", "a:\n- b: 1", "a[0].c", "x", "a:\n- c: x\n  b: 1"},
		{"new key in flow", "a: {b: 1}\n", "a.c", "x", "a: {\"c\": \"x\", b: 1}\n"},
		{"new key in JSON", "{\n\t\"a\": {}\n}", "b", true, "{\n\t\"b\": true,\n\t\"a\": {}\n}"},
		{"number in JSON", `{"é":1,"a":1}`, "a", "1", `{"é":1,"a":"1"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			chunk, err := yamledit.Apply(parse(t, c.text), [][]yamledit.Edit{{{Field: c.field, Value: c.value}}})
			require.NoError(t, err)
			assert.Equal(t, c.want, string(chunk.Raw))
		})
	}
}

func TestRename(t *testing.T) {
	edits := []yamledit.Edit{{Field: "a", Key: "x"}, {Field: "a[0].b", Key: "z"}, {Field: "a[0].b", Value: "1"}}
	for text, want := range map[string]string{
		"---\na:  # note\n- 'b': 1\n": "---\nx:  # note\n- 'z': \"1\"\n",
		`{"a": [{"b": 1}]}`:           `{"x": [{"z": "1"}]}`,
	} {
		chunk, err := yamledit.Apply(parse(t, text), [][]yamledit.Edit{edits})
		require.NoError(t, err)
		assert.Equal(t, want, string(chunk.Raw))
	}
}

func TestRefusals(t *testing.T) {
	doc := parse(t, "a: &x {k: 1}\nb: *x\nc: {<<: *x}\nd: [1]\ne: !!int 1\n")
	for field, want := range map[finding.Path]error{
		"a.k": yamledit.ErrShared, "b.k": yamledit.ErrShared, "b.new": yamledit.ErrShared, "c.k": yamledit.ErrShared,
		"d": yamledit.ErrForm, "d[1]": yamledit.ErrForm, "e": yamledit.ErrForm, "f.g": yamledit.ErrForm,
	} {
		_, err := yamledit.Apply(doc, [][]yamledit.Edit{{{Field: field, Value: "x"}}})
		assert.ErrorIs(t, err, want, field)
	}
}

func TestExpandKeepsValuesAndComments(t *testing.T) {
	doc := parse(t, "# head\na: &x\n  k: yes # note\n  l: 0755\n  e:\nb:\n  k: 0\n  <<: [*x, {l: 1, m: 2}]\n  m: 3\nc: *x\nd: >\n  one\n    two\n  three\n")
	plain := yamledit.Expand(doc)
	require.Len(t, plain.Objects, 1)
	assert.Equal(t, doc.Objects[0].Value, plain.Objects[0].Value)
	assert.Contains(t, string(plain.Raw), "# head\na:\n  k: yes # note\n")
	assert.NotContains(t, string(plain.Raw), "*x")
}

func TestBlocksStayBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 2000 {
		text := "l:\n- a: " + pick("|", ">") + pick("", "-", "+", "2") + pick("", " # note") + "\n    x"
		for range random.IntN(5) {
			text += pick(" y", "  é", "\ty", "\n    z", "\n      z", "\n\n    z", " \n    # z")
		}
		text += pick("\n  b: 1\n", "\n\n  # on b\n  b: 1\n", "\n", "")
		doc := parse(t, strings.ReplaceAll(text, "\n", pick("\n", "\r\n")))
		old := doc.Objects[0].Find("l[0].a").Value.Value
		value := strings.NewReplacer("x", pick("x", `bash -c "x`), "y", pick("y", `"y"`, "y y"), "z", pick("z", `z \`, "z\nw"), "é", pick("é", "è")).Replace(old)
		chunk, err := yamledit.Apply(doc, [][]yamledit.Edit{{{Field: "l[0].a", Value: value}}})
		require.NoError(t, err, "%q to %q", text, value)
		require.Regexp(t, `^l:\s+- a: [|>]`, string(chunk.Raw), "%q to %q", text, value)
		require.Equal(t, strings.Count(text, "#"), strings.Count(string(chunk.Raw), "#"))
	}
}
