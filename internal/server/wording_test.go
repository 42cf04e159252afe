package server

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/mutate"
)

func TestDenial(t *testing.T) {
	status := denial("RayJob", "train", []finding.Finding{
		{Rule: "a-rule", Field: "spec.runtimeEnvYAML", Line: 3, Message: "it is wrong", Fix: "mend it"},
		{Rule: "b-rule", Message: "so is the whole"},
	})
	assert.Equal(t, `RayJob "train" has 2 errors:
  [a-rule] spec.runtimeEnvYAML line 3: it is wrong
    fix: mend it
  [b-rule] so is the whole`, status.Message)
	assert.EqualValues(t, 403, status.Code)
	assert.Equal(t, []metav1.StatusCause{
		{Type: "a-rule", Field: "spec.runtimeEnvYAML line 3", Message: "it is wrong; fix: mend it"},
		{Type: "b-rule", Message: "so is the whole"},
	}, status.Details.Causes)
}

func TestACommonRuleDoesNotHideARareOne(t *testing.T) {
	findings := append(slices.Repeat([]finding.Finding{{Rule: "common", Message: "again"}}, 999), finding.Finding{Rule: "rare", Message: "once"})

	warnings := findingWarnings(findings)
	assert.Contains(t, warnings, "[rare] once")
	assert.Equal(t, "and 990 more findings, which the raygate command lists in full: common (990)", warnings[len(warnings)-1])

	status := denial("RayJob", "train", findings)
	assert.Contains(t, status.Message, "[rare] once")
	assert.Contains(t, status.Message, "and 975 more errors")
	assert.Len(t, status.Details.Causes, maxDenialErrors)
}

func TestWarningsFitTheAPIServersLimit(t *testing.T) {
	for _, count := range []int{1, 2, 3, 11, 12, 1000} {
		for _, length := range []int{1, 250, 300, 5000} {
			var findings []finding.Finding
			var changes []mutate.Change
			for i := range count {
				findings = append(findings, finding.Finding{Rule: fmt.Sprint("rule-", i), Message: strings.Repeat("é", length)})
				changes = append(changes, mutate.Change{Mutation: mutate.Submitter, Message: strings.Repeat("é", length)})
			}
			all := strings.Join(append(changeWarnings(changes), findingWarnings(findings)...), "")
			assert.LessOrEqual(t, utf8.RuneCountInString(all), 4096, "%d of %d characters", count, length)
			assert.Contains(t, all, "[rule-0] é")
			assert.NotContains(t, all, "\uFFFD")
		}
	}
}

func TestALongWarningIsWholeWhileThereIsRoom(t *testing.T) {
	warnings := findingWarnings([]finding.Finding{{Rule: "r", Message: strings.Repeat("x", 400), Fix: "the end"}})
	require.Len(t, warnings, 1)
	assert.True(t, strings.HasSuffix(warnings[0], "; fix: the end"))
}

func TestUsersTextStaysOnOneLine(t *testing.T) {
	hostile := []finding.Finding{{Rule: "r", Field: "a\nb", Message: "\x1b[2J\u202e\u0085\xff", Fix: "c\r\td"}}
	assert.Equal(t, []string{"[r] a b:  [2J  \uFFFD; fix: c  d"}, findingWarnings(hostile))
	assert.Equal(t, "RayJob \"n \" has 1 error:\n  [r] a b:  [2J  \uFFFD\n    fix: c  d", denial("RayJob", "n\n", hostile).Message)
}
