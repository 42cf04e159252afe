package cli_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/tools"
)

// shownRun matches a console block that holds one run of validate, and its output.
var shownRun = regexp.MustCompile("(?s)```console\n\\$ (?:bin/)?raygate (validate [^\n]*)\n(.*?)```")

func TestPagesShowRealOutput(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"README.md", "docs/cli.md"} {
		runs := shownRun.FindAllStringSubmatch(readProjectFile(t, page), -1)
		require.NotEmpty(t, runs, page)
		for _, run := range runs {
			cmd := exec.CommandContext(t.Context(), binary, strings.Fields(run[1])...)
			cmd.Dir = tools.Root()
			out, _ := cmd.CombinedOutput() // A run that shows an error exits with 1.
			assert.Equal(t, string(out), run[2], "%s: raygate %s", page, run[1])
		}
	}
}
