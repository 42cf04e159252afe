package catalog

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/internal/platform"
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
			var found []Found
			for _, f := range bad {
				assert.NotEmpty(t, f.Fix)
				assert.NotContains(t, f.Message+f.Fix, "%!")
				assert.False(t, strings.ContainsFunc(f.Message+f.Fix, unicode.IsControl), f.Message)
				if f.Severity == defaults[f.Rule] {
					f.Severity = ""
				}
				if f.Rule == e.Rule {
					f.Rule = ""
				}
				found = append(found, Found{f.Rule, f.Severity, f.Field, f.Message, f.Fix})
			}
			assert.True(t, slices.ContainsFunc(found, func(f Found) bool { return f.Rule == "" }), "the bad object does not draw the rule")
			if !assert.Equal(t, e.Finds, found) {
				text, _ := yaml.Marshal(map[string][]Found{"finds": found})
				t.Logf("if this is right, write in the example:\n%s", text)
			}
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

// Whatever makes an example's findings differ between releases must be in its rule's documentation.
func TestFindingsChangeOnlyAtACapabilityOfTheirRule(t *testing.T) {
	for _, e := range Examples() {
		if e.PolicyFile() != "" || strings.HasPrefix(e.Rule, "schema-") {
			continue
		}
		var before platform.Release
		var drewBefore bool
		for _, release := range platform.KubeRayReleases {
			findings, err := Validate("kuberay: {version: "+release.String()+"}", e.Input(true), e.NoMutate)
			require.NoError(t, err)
			if slices.ContainsFunc(findings, func(f report.Finding) bool { return strings.HasPrefix(f.Rule, "schema-") }) {
				before = platform.Release{}
				continue
			}
			drew := slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Rule == e.Rule })
			if before != (platform.Release{}) && drew != drewBefore {
				assert.True(t, slices.ContainsFunc(platform.Capabilities, func(c *platform.Capability) bool {
					return c.Product == platform.KubeRay && slices.Contains(c.Rules, e.Rule) && c.In(before) != c.In(release)
				}), "%s changes in %s", e.Rule, release)
			}
			before, drewBefore = release, drew
		}
	}
	for _, c := range platform.Capabilities {
		for _, id := range c.Rules {
			_, ok := First(id)
			assert.True(t, ok, "%q lists %s, which is no rule", c.Description, id)
		}
	}
}
