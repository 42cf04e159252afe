package embedded

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/yamldoc"
)

// maxAllocated bounds all that reading one text allocates, most of which is garbage at once.
const maxAllocated = 96 << 20

// FuzzCost looks for YAML that is costly to parse, walk or point into. A fuzzer seldom grows a large input, so each
// text is made of a start, two parts that are repeated, and an end. In the repeated parts, @ stands for a count.
func FuzzCost(f *testing.F) {
	f.Add("x: {", "a,", uint16(24_000), "", uint16(0), "}")
	f.Add("x: {", "a,a,a,a,a,a,a,a,", uint16(65_000), "", uint16(0), "}")
	f.Add("? ", "kkkk", uint16(50_000), "", uint16(0), "\n: ["+strings.Repeat("a,", 1000)+"]")
	f.Add("", "[", uint16(190), "a,", uint16(7000), strings.Repeat("]", 190))
	f.Add("", "{<<: ", uint16(190), "k@,", uint16(20_000), strings.Repeat("}", 190))
	f.Add("- &a\n", "  - a: {}\n", uint16(100), "- *a\n", uint16(5000), "")
	f.Add("- &a\n", "  - a: b\n", uint16(100), "- *a\n", uint16(80), "")
	f.Add("%TAG !t! ", "tttt", uint16(50_000), "", uint16(0), "\n--- ["+strings.Repeat("!t!a b,", 1000)+"]")
	f.Add("a:\n", "#\n\n#\n\n#\n\n#\n\n", uint16(65_000), "", uint16(0), "")
	f.Add("", "k@: 1.5\n", uint16(24_000), "", uint16(0), "")
	f.Fuzz(func(t *testing.T, start, first string, firstCount uint16, second string, secondCount uint16, end string) {
		text := start + repeat(first, firstCount) + repeat(second, secondCount) + end
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		d := Parse("spec.runtimeEnvYAML", text)
		left := 1000 // A rule reports no more.
		d.Root().Strings(func(string) bool { return true }, func(v Value, _ string) {
			if left--; left >= 0 {
				v.Position(false)
			}
		})
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(maxAllocated))
	})
}

func repeat(part string, count uint16) string {
	var text strings.Builder
	for i := 0; i < int(count) && text.Len() <= yamldoc.MaxEmbeddedBytes; i++ {
		text.WriteString(strings.ReplaceAll(part, "@", strconv.Itoa(i)))
	}
	return text.String()
}
