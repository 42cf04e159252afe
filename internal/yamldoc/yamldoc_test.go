package yamldoc

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubectlyaml "sigs.k8s.io/yaml"

	"raygate.io/raygate/pkg/finding"
)

func TestValuesAreThoseOfKubectl(t *testing.T) {
	for _, text := range []string{
		"[yes, No, on, OFF, y, 'yes', \"on\", !!str on, yEs, true, False, ~, null, '']",
		"[0755, 0o14, 0x1F, 1_000, 0b11, -0, +5, 1.0, 1e3, 1.5, .5, 089, 1:30, 2.46.0, 2.50, 1e+30]",
		"[2024-01-02, 2024-01-02T03:04:05Z, !!binary aGk=, !!float 1, !!bool yes, !custom x]",
		"{on: a, 1: b, 1.5: c, 0x10: d}",
		"{base: &b {x: 1, z: 1}, after: {<<: *b, x: 2}, before: {x: 2, <<: *b}, list: {<<: [{x: 3}, *b]}}",
		"a: 1\na: 2",
		"",
	} {
		want, err := kubectlyaml.YAMLToJSON([]byte(text))
		require.NoError(t, err, text)
		doc, err := Parse(text)
		require.NoError(t, err, text)
		got, err := json.Marshal(doc.Value)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got), text)
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	for name, tc := range map[string]struct {
		text, message string
		limit         bool
	}{
		"syntax":       {"a: 1\nb: c: d", "line 2: mapping values are not allowed", false},
		"infinity":     {"a: .inf", "line 1: .inf has no JSON form", false},
		"template key": {"a: {{ x }}", "a key must be", false},
		"bad merge":    {"<<: 1", "takes a mapping", false},
		"alias bomb":   {bomb, "aliases expand", true},
		"alias cycle":  {"a: &a [*a]", "nesting is deeper", true},
		"merge cycle":  {"a: &a {<<: *a}", "nesting is deeper", true},
		"deep":         {strings.Repeat("[", 300) + strings.Repeat("]", 300), "nesting is deeper", true},
		"very deep":    {strings.Repeat("[", 20000), "nesting is deeper", true},
		"large":        {strings.Repeat("#", MaxEmbeddedBytes+1), "larger than 1 MiB", true},
	} {
		_, err := Parse(tc.text)
		require.ErrorContains(t, err, tc.message, name)
		assert.Equal(t, tc.limit, AsError(err).Limit, name)
	}
}

func TestDuplicatesLeaveOutMergeOverrides(t *testing.T) {
	doc, err := Parse("b: &b {x: 1}\nm:\n- <<: *b\n  x: 2\n  k: 1\n  k: 2\n")
	require.NoError(t, err)
	require.Len(t, doc.Duplicates, 1)
	d := doc.Duplicates[0]
	assert.Equal(t, []any{finding.Path("m[0].k"), 5, 6}, []any{d.Field, d.First.Line, d.Key.Line})
}

func TestFind(t *testing.T) {
	doc, err := Parse("base: &b\n  x: 1\nlist:\n- <<: *b\n  own: 2\n- *b\n")
	require.NoError(t, err)
	type result struct {
		line, column, missing int
		aliased, anchored     bool
	}
	for path, want := range map[finding.Path]result{
		"base.x":      {2, 6, 0, false, true},
		"list[0].own": {5, 8, 0, false, false},
		"list[0].x":   {2, 6, 0, true, false},
		"list[1].x":   {2, 6, 0, true, false},
		"list[7].x":   {3, 1, 2, false, false},
	} {
		p := NewLocator(doc.Node).Find(path)
		assert.Equal(t, want, result{p.Node().Line, p.Node().Column, p.Missing, p.Aliased, p.Anchored}, path)
	}
}
