package ippr

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

const valid = `{"groups": {"b": {"max-cpu": 1.5, "max-memory": 8589934592, "resize-timeout": 60.0},
	"a": {"max-cpu": "500m", "max-memory": "8000K", "resize-timeout": 1, "note": 1}}, "version": 2}`

func TestParse(t *testing.T) {
	spec, err := Parse(valid)
	require.NoError(t, err)
	assert.Empty(t, spec.Violations)
	assert.Equal(t, []string{"version"}, spec.UnknownKeys)
	require.Len(t, spec.Groups, 2)
	a, b := spec.Groups[0], spec.Groups[1]
	assert.Equal(t, []string{"note"}, a.UnknownKeys)
	assert.Equal(t, []int64{500, 8e6, 1500, 8 << 30}, []int64{a.Max.Cpu().MilliValue(), a.Max.Memory().Value(), b.Max.Cpu().MilliValue(), b.Max.Memory().Value()})
}

func TestViolationsAreAllReported(t *testing.T) {
	spec, err := Parse(`{"groups": {"a/b": {"max-cpu": true, "max-memory": 1.5, "resize-timeout": "60"}, "c d": {}, "e": null}}`)
	require.NoError(t, err)
	var places []string
	for _, violation := range spec.Violations {
		place, _, _ := strings.Cut(violation, ": ")
		places = append(places, place)
	}
	assert.ElementsMatch(t, []string{"groups[a/b].max-cpu", "groups[a/b].max-memory", "groups[a/b].resize-timeout", `groups["c d"]`, "groups.e"}, places)
}

func TestBadQuantities(t *testing.T) {
	for _, text := range []string{"", "Gi", "8GB", "four", "1e999999999", "1e-999999999", strings.Repeat("9", 200)} {
		spec, err := Parse(`{"groups": {"a": {"max-cpu": 1, "max-memory": "` + text + `", "resize-timeout": 1}}}`)
		require.NoError(t, err)
		assert.Equal(t, map[string]string{MaxMemory: text}, spec.Groups[0].BadQuantities)
	}
}

func TestNotJSON(t *testing.T) {
	for _, text := range []string{"groups: {}", `{"groups": {},}`, "{} {}", `{"a": 1e999}`, strings.Repeat("[", 20000), strings.Repeat(" ", maxBytes) + "{}"} {
		_, err := Parse(text)
		assert.Error(t, err, text[:5])
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{valid, "[]", `{"groups": {"a": {"max-cpu": "1e99", "max-memory": 1e300}}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, annotation string) {
		spec, err := Parse(annotation)
		if err != nil || len(spec.Violations) > 0 {
			return
		}
		// What meets the schema has every value, readable or not.
		for _, g := range spec.Groups {
			assert.NotNil(t, g.Timeout)
			for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
				_, good := g.Max[name]
				_, bad := g.BadQuantities[Key(name)]
				assert.NotEqual(t, good, bad)
			}
		}
	})
}

func TestTooManyEntriesAreNotRead(t *testing.T) {
	list := func(count int) string { return `{"a":[` + strings.Repeat("0,", count-1) + `0]}` }
	_, err := Parse(list(maxEntries))
	require.NoError(t, err)
	_, err = Parse(list(maxEntries + 1))
	require.ErrorContains(t, err, "more than the 1000 entries")
}
