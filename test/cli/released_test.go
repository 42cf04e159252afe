package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/tools"
)

// eachRelease runs a test in a copy of each folder under test/released, which holds what that release wrote or read.
func eachRelease(t *testing.T, test func(t *testing.T, r *repo)) {
	t.Parallel()
	folders, err := filepath.Glob(filepath.Join(tools.Root(), "test", "released", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r := newRepo(t, nil)
			require.NoError(t, os.CopyFS(r.dir, os.DirFS(folder)))
			test(t, r)
		})
	}
}

func TestAReleasedPolicyGivesTheSameFindings(t *testing.T) {
	eachRelease(t, func(t *testing.T, r *repo) {
		released, now := decode[jsonReport](t, r.read("findings.json")), r.report(1, "--policy", "policy.yaml", "job.yaml")
		require.Len(t, now.Findings, len(released.Findings))
		for i, was := range released.Findings {
			// A message or a fix may say more than it did.
			is := now.Findings[i]
			is.Message, is.Fix = is.Message[:min(len(is.Message), len(was.Message))], is.Fix[:min(len(is.Fix), len(was.Fix))]
			assert.Equal(t, was, is)
		}
		assert.Subset(t, now.Summary, released.Summary)
	})
}

func TestAReleasedBaselineHidesWhatItRecords(t *testing.T) {
	eachRelease(t, func(t *testing.T, r *repo) {
		now := r.report(0, "--policy", "policy.yaml", "--baseline", "baseline.json", "job.yaml")
		assert.Empty(t, now.Findings)
		assert.Len(t, decode[jsonReport](t, r.read("findings.json")).Findings, now.Summary["baselined"])
	})
}

func TestReleasedRulesAndFlagsRemain(t *testing.T) {
	eachRelease(t, func(t *testing.T, r *repo) {
		assert.Subset(t, strings.Fields(r.run(0, "rules").stdout), strings.Fields(r.read("rules.txt")))
		help := map[string][]string{}
		for line := range strings.Lines(r.read("flags.txt")) {
			command, flag, _ := strings.Cut(strings.TrimSpace(line), " ")
			if help[command] == nil {
				help[command] = strings.Fields(r.run(0, command, "--help").stdout)
			}
			assert.Contains(t, help[command], flag, command)
		}
	})
}
