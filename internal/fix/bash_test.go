package fix

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// KubeRay pastes a value of rayStartParams into the command line as it is. The tests of package entrypoint run the
// other repairs that a shell reads.
func TestRequotedJSONReachesRay(t *testing.T) {
	arguments := func(value string) string {
		out, _ := exec.CommandContext(t.Context(), "bash", "-c", `ray() { printf '[%s]' "${@:2}"; }; ray start --resources=`+value).Output()
		return string(out)
	}
	const want = `[--resources={"a b": 1, "c": 2}]`
	for _, value := range []string{`{"a b": 1, "c": 2}`, `"{"a b":1,"c":2}"`, `{\"a b\": 1, \"c\": 2}`, `"{\\"a b\\": 1, \\"c\\": 2}"`} {
		assert.NotEqual(t, want, arguments(value))
		after, made := fixed(t, withGroups(fmt.Sprintf(group("g", "rayStartParams:\n        resources: %q"), 1, value)))
		require.Equal(t, 1, made, value)
		_, rest, _ := strings.Cut(after, "resources: ")
		written, _, _ := strings.Cut(rest, "\n")
		require.NoError(t, yaml.Unmarshal([]byte(written), &value))
		assert.Equal(t, want, arguments(value))
	}
}
