package fix

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const head = "  rayClusterSpec:\n    headGroupSpec:\n      template: {spec: {containers: [{name: a, image: example.com/ray}]}}\n"

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func withGroups(groups string) string {
	return jobStart + "  entrypoint: a\n" + head + "    workerGroupSpecs:\n" + groups
}

func group(name, line string) string {
	return "    - groupName: " + name + "%d\n      " + line + "\n      template: {spec: {containers: [{name: a, image: example.com/ray}]}}\n"
}

// shapes are files with n repairs, each on a line of its own.
var shapes = map[string]func(n int) string{
	"documents": func(n int) string { return repeated(n, "--- # %d\n"+jobStart+"  entrypoint: a && b\n"+head) },
	"numbers":   func(n int) string { return withGroups(repeated(n, group("g", `replicas: "1"`))) },
	"keys":      func(n int) string { return withGroups(repeated(n, group("g", "replcias: 1"))) },
	"variables": func(n int) string {
		return jobStart + "  entrypoint: a\n  runtimeEnvYAML: |\n    env_vars:\n" + repeated(n, "      V%d: 1\n") + head
	},
}

func TestOneRunMakesEveryRepair(t *testing.T) {
	const n = 1100 // A rule reports 1,000 faults at a time.
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			text := shape(n)
			after, made := fixed(t, text)
			assert.Equal(t, n, made)
			assert.Empty(t, errorsOf(t, after))

			files, err := Plan(newLinter(), sourcesOf(t, text))
			require.NoError(t, err)
			diff := files[0].Diff()
			assert.Equal(t, []int{n, n}, []int{strings.Count(diff, "\n- "), strings.Count(diff, "\n+ ")})
		})
	}
}

func TestManyUnsafeRepairsHoldNoSafeOneBack(t *testing.T) {
	const unsafe = "maxReplicas: \"1\"\n      minReplicas: 2"
	after, made := fixed(t, withGroups(repeated(200, group("a", `replicas: "1"`)+strings.Replace(group("b", unsafe), "%d", "%[1]d", 1))))
	assert.Equal(t, 200, made)
	assert.Equal(t, 200, strings.Count(after, unsafe))
}

func TestTwoKeysAreNotGivenOneName(t *testing.T) {
	after, made := fixed(t, jobStart+"  entrypiont: a\n  entrypoints: b\n"+head)
	assert.Equal(t, 1, made)
	assert.Contains(t, after, "  entrypoint: a\n  entrypoints: b\n")
}

// BenchmarkRepairs shows that the time for one repair does not grow with their number.
func BenchmarkRepairs(b *testing.B) {
	for _, name := range []string{"documents", "numbers", "keys", "variables"} {
		for _, n := range []int{100, 400, 1600} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				linter, text := newLinter(), shapes[name](n)
				for b.Loop() {
					files, err := Plan(linter, sourcesOf(b, text))
					require.NoError(b, err)
					require.NotEmpty(b, files[0].Diff())
					require.Equal(b, n, files[0].Made())
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/repair")
			})
		}
	}
}
