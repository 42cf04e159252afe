package catalog

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/validate"
)

func TestRulesHaveUniqueIDsAndExamples(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range validate.Rules() {
		assert.Regexp(t, `^[a-z]+(-[a-z0-9]+)+$`, rule.ID)
		assert.False(t, seen[rule.ID], "%s is listed twice", rule.ID)
		seen[rule.ID] = true
		_, ok := First(rule.ID)
		assert.True(t, ok, "%s has no example", rule.ID)
	}
}

func TestExamples(t *testing.T) {
	defaults := map[string]finding.Severity{}
	for _, rule := range validate.Rules() {
		defaults[rule.ID] = rule.Severity
	}
	for _, e := range Examples() {
		t.Run(e.Rule, func(t *testing.T) {
			good, err := e.Findings(false)
			require.NoError(t, err)
			assert.Empty(t, lines(good), "the good object")

			bad, err := e.Findings(true)
			require.NoError(t, err)
			var rules []string
			for _, f := range bad {
				rules = append(rules, f.Rule)
				assert.NotEmpty(t, f.Fix)
				assert.NotContains(t, f.Message+f.Fix, "%!")
				assert.False(t, strings.ContainsFunc(f.Message+f.Fix, unicode.IsControl), f.Message)
				if f.Rule == e.Rule {
					assert.Equal(t, cmp.Or(e.Severity, defaults[e.Rule]), f.Severity)
				}
			}
			slices.Sort(rules)
			assert.ElementsMatch(t, append([]string{e.Rule}, e.Also...), slices.Compact(rules), lines(bad))
			assert.Contains(t, lines(bad), e.Says)
		})
	}
}

func lines(findings []report.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s %s: %s; %s\n", f.Rule, f.Field, f.Message, f.Fix)
	}
	return text.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	want, err := Reference()
	require.NoError(t, err)
	got, err := os.ReadFile("../../docs/rules.md")
	require.NoError(t, err)
	if string(got) != want {
		t.Error("docs/rules.md is stale: run `make generate`")
	}
}
