package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"raygate.io/raygate/pkg/finding"
)

const header = "apiVersion: ray.io/v1\nkind: RayJob\n"

func read(t testing.TB, text string) []*Document {
	t.Helper()
	var docs []*Document
	source := &Source{Name: "test.yaml", held: []byte(text)}
	require.NoError(t, Each([]*Source{source}, (*Chunk).Parse, func(_ *Chunk, doc *Document) error {
		docs = append(docs, doc)
		return nil
	}))
	return docs
}

func lastObject(t *testing.T, text string) *Object {
	t.Helper()
	docs := read(t, text)
	doc := docs[len(docs)-1]
	require.Nil(t, doc.Fault)
	require.NotEmpty(t, doc.Objects)
	return doc.Objects[len(doc.Objects)-1]
}

var readable = map[string]string{
	"several documents": "---\na: 1\n--- # two\n\n---\n# none\n---\nb: 2\n---",
	"YAML 1.1 scalars":  "a: [yes, on, No, 'yes', 0755, 0x10, 1_000, 1e3, 1.50, 2024-01-01, ~, 12:30]\non: 1\n",
	"anchors":           "a: &x {k: 1, l: 2}\nb:\n  <<: *x\n  k: 3\nc: *x\n",
	"CRLF":              "a: |\r\n  x\r\n  y\r\n---\r\nb: 1\r\n",
	"BOM":               "\ufeffa: 1\n---\n\ufeffb: 2\n",
	"UTF-16":            "\xff\xfea\x00:\x00 \x00\xe9\x00\n\x00",
	"Latin-1 comment":   "# caf\xe9\na: 1\n",
	"no last line end":  "a: |\n  x",
	"end marker":        "a: 1\n...\n---\nb: 2\n",
	"JSON":              "{\n\t\"a\": \"\\ud83d\\ude00\\/\",\n\t\"b\"\n\t: [1.5, 1e2, -0, null, true]\n}",
	"JSON lines":        "{\"a\": 1}\n{\"b\": 2}\n\n{\"c\": 3}{\"d\": 4}\n",
	"flow YAML":         "{\"a\": b, c: [d]}\n",
	"long line":         "a: " + strings.Repeat("x", 100_000) + "\n--- #" + strings.Repeat("y", 100_000) + "\nb: 1\n",
}

func TestReadsAsKubectlDoes(t *testing.T) {
	for name, text := range readable {
		t.Run(name, func(t *testing.T) {
			var want, got []any
			decoded := transform.NewReader(strings.NewReader(text), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
			for decoder := kubeyaml.NewYAMLOrJSONDecoder(decoded, 4096); ; {
				var value map[string]any
				err := decoder.Decode(&value)
				if errors.Is(err, io.EOF) {
					break
				}
				require.NoError(t, err)
				if value != nil {
					want = append(want, value)
				}
			}
			for _, doc := range read(t, text) {
				require.Nil(t, doc.Fault)
				for _, o := range doc.Objects {
					got = append(got, o.Value)
				}
			}
			wantJSON, _ := json.Marshal(want)
			gotJSON, _ := json.Marshal(got)
			require.NotEmpty(t, want)
			assert.JSONEq(t, string(wantJSON), string(gotJSON))
		})
	}
}

var located = []struct {
	name, text string
	field      finding.Path
	want       string
}{
	{"value", header + "spec:\n  a: one two # note\n", "spec.a", "4:6 one two"},
	{"quoted", header + "spec: {a: 'it''s', b: \"x\\\"\"}\n", "spec.b", `3:23 "x\""`},
	{"mapping", header + "spec:\n  a:\n    b: 1\n", "spec.a", "4:3 a"},
	{"missing", header + "spec:\n  a: {}\n", "spec.a.b.c", "4:3 a"},
	{"missing in an item", header + "spec:\n- x: 1\n- name: b\n", "spec[1].image", "5:3 name"},
	{"object", "# note\n" + header, "", "2:1 apiVersion"},
	{"block scalar", header + "a: |\n  x\n", "a", "3:1 a"},
	{"through an alias", header + "a: &x\n  b: &y 1\nc: *x\n", "c.b", "4:9 1"},
	{"through a merge", header + "a: &x\n  b: 1\nc:\n  <<: *x\n", "c.b", "4:6 1"},
	{"later document", "a: 1\r\n---\r\n\r\n--- # c\r\n" + header + "a: b\r\n", "a", "7:4 b"},
	{"wide characters", header + "a: {é日: 1, b: c}\n", "a.b", "3:15 c"},
	{"YAML's other line breaks", header + "# \u2028\na: 'x\u0085  y'\nb: c\n", "b", "5:4 c"},
	{"item of a List", "kind: List\nitems:\n- a: 1\n- kind: RayJob\n  a: 2\n", "a", "5:6 2"},
	{"JSON", "{\"a\": 1}\n{\n\t\"é\": [1,\r\n {\"c\": \"d\"}]}", `["é"][1].c`, `4:8 "d"`},
}

func show(l Location) string { return fmt.Sprintf("%d:%d %s", l.Line, l.Column, l.Excerpt.Marked) }

func TestLocate(t *testing.T) {
	for _, c := range located {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, show(lastObject(t, c.text).Locate(c.field, false)))
		})
	}
}

func TestLocateEmbedded(t *testing.T) {
	o := lastObject(t, "---\n"+header+"a: | # note\r\n\r\n    env:\r\n      É: 'x y' # z\r\nb: \"k: v\"\nc: |1\n   k: v\n")
	for _, c := range []struct {
		field        finding.Path
		line, column int
		want         string
	}{
		{"a", 3, 6, "7:10 'x y'"},
		{"a", 2, 1, "6:5 env"},
		{"a", 3, 0, "7:7 É: 'x y' # z"},
		{"a", 9, 0, "7:19 "},
		{"c", 1, 6, "10:7 v"},
	} {
		location, ok := o.LocateEmbedded(c.field, c.line, c.column)
		assert.True(t, ok)
		assert.Equal(t, c.want, show(location))
	}
	_, ok := o.LocateEmbedded("b", 1, 1)
	assert.False(t, ok)
}

var broken = []struct {
	name, text string
	line       int
	message    string
}{
	{"bad indent", header + "spec:\n  a:\n    b: 1\n    c: 2\n   d: 3\n  e: 4\n", 7, "did not find expected key"},
	{"tab", header + "spec:\n  a: [1]\n\tb: 2\n", 5, "cannot start any token"},
	{"open quote", header + "a: \"x\nb: 1\n", 3, "unexpected end of stream"},
	{"unknown anchor", header + "a: 1\nb: *x\nc: 1\n", 4, "unknown anchor"},
	{"anchor of another document", "a: &x 1\n---\nb: *x\n", 3, "unknown anchor"},
	{"control character", header + "a: 1\nb: \x01\n", 4, "control characters"},
	{"UTF-16 without a mark", "a\x00:\x00", 1, "UTF-16"},
	{"text after a separator", "a: 1\n--- b: 2\n", 2, "not a document separator"},
	{"JSON", "{\n \"a\": 1\n \"b\": 2\n}\n", 3, "after object value"},
	{"cut JSON", "{\n \"a\": [1,\n", 2, "unexpected EOF"},
	{"bare list", "# c\n- apiVersion: ray.io/v1\n", 2, "bare list"},
	{"no apiVersion", "kind: RayJob\nspec: {}\n", 1, "no apiVersion"},
	{"no group", "kind: RayJob\napiVersion: v1\nspec: {}\n", 2, `apiVersion "v1" has no kind RayJob`},
	{"alias of itself", "a: &x [*x]\n", 1, "nesting is deeper"},
}

func TestFaults(t *testing.T) {
	for _, c := range broken {
		t.Run(c.name, func(t *testing.T) {
			docs := read(t, c.text)
			fault := docs[len(docs)-1].Fault
			require.NotNil(t, fault)
			assert.Contains(t, fault.Message, c.message)
			assert.Equal(t, c.line, fault.Line)
		})
	}
}

func TestFixNamesWhatIsHardToSee(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1\n":                "tabs",
		"a: 1\nb:\u00a02\nc: 3\n":     "no-break space",
		"a:\u00a01\nb: 2\n":           "no-break space",
		"```yaml\na: 1\n```\n":        "Markdown",
		"{\"a\": 1,\n// b\n\"c\": [}": "comment",
	} {
		assert.Contains(t, read(t, text)[0].Fault.Fix, want, text)
	}
}

func TestListItemsKeepTheirOwnDuplicates(t *testing.T) {
	doc := read(t, "apiVersion: ray.io/v1\nkind: RayJobList\nitems:\n- spec: {a: 1}\n- spec: {a: 1, a: 2}\n")[0]
	require.Len(t, doc.Objects, 2)
	assert.Equal(t, "RayJob", doc.Objects[1].Kind)
	assert.Empty(t, doc.Objects[0].Duplicates)
	require.Len(t, doc.Objects[1].Duplicates, 1)
	assert.Equal(t, finding.Path("spec.a"), doc.Objects[1].Duplicates[0].Field)
}

func TestEachKeepsTheOrderAndStopsAtAnError(t *testing.T) {
	source := &Source{held: bytes.Repeat([]byte("---\na: 1\n"), 100_000)}
	stop, next := errors.New("stop"), 0
	err := Each([]*Source{source}, func(c *Chunk) int { return c.Line }, func(_ *Chunk, line int) error {
		if line != next {
			return fmt.Errorf("got line %d for %d", line, next)
		}
		if next += 2; next == 50_000 {
			return stop
		}
		return nil
	})
	require.ErrorIs(t, err, stop)
}

// FuzzRead checks that chunks lose no byte, and that every position names the text that it shows.
func FuzzRead(f *testing.F) {
	for name, text := range readable {
		if name != "long line" {
			f.Add(text)
		}
	}
	for _, c := range located {
		f.Add(c.text)
	}
	for _, c := range broken {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		decoded, _, _ := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
		if !utf8.ValidString(decoded) {
			return
		}
		var joined []byte
		for _, doc := range read(t, text) {
			require.Len(t, joined, doc.Offset)
			joined = append(joined, doc.Raw...)
			if doc.Fault != nil {
				checkLocation(t, decoded, doc.Fault.Location)
				continue
			}
			for _, root := range doc.Roots {
				checkNodes(t, decoded, doc, root)
			}
		}
		require.Equal(t, decoded, string(joined))
	})
}

func checkNodes(t *testing.T, text string, doc *Document, node *yaml.Node) {
	location := doc.LocateNode(node)
	checkLocation(t, text, location)
	word := node.Kind == yaml.ScalarNode && node.Style == 0 && node.Anchor == "" && len(node.Value) < excerptBytes/2 && len(strings.Fields(node.Value)) == 1
	if word && !strings.Contains(text, "\ufeff") && strings.TrimSpace(node.Value) == node.Value {
		require.Equal(t, node.Value, location.Excerpt.Marked)
	}
	for _, child := range node.Content {
		checkNodes(t, text, doc, child)
	}
}

func checkLocation(t *testing.T, text string, l Location) {
	require.Positive(t, l.Line)
	require.Positive(t, l.Column)
	require.GreaterOrEqual(t, l.EndColumn, l.Column)
	// A byte order mark inside a file takes no column, and a carriage return alone ends a line only within a document.
	loneReturn := strings.Count(text, "\r") > strings.Count(text, "\r\n")
	if strings.Contains(text, "\ufeff") || loneReturn && strings.ContainsAny(text, "-{") {
		return
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	require.LessOrEqual(t, l.Line, len(lines))
	line := []rune(lines[l.Line-1])
	require.LessOrEqual(t, l.EndColumn-1, len(line))
	require.True(t, strings.HasPrefix(string(line[l.Column-1:]), l.Excerpt.Marked), "%+v", l)
}
