package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/finding"
)

func write(t *testing.T, format string, f Finding) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, (&Report{Findings: []Finding{f}, Objects: 1}).Write(&out, Options{Format: format}))
	return out.String()
}

func TestLiveObjectsHaveNoPlace(t *testing.T) {
	f := Of(Subject{Kind: "RayJob", Namespace: "team", Name: "train"},
		finding.Finding{Rule: "a-rule", Severity: finding.Error, Field: "spec.runtimeEnvYAML", Line: 3, Message: "bad", Fix: "mend"})
	assert.Contains(t, write(t, "text", f), "RayJob team/train: error: line 3 of the embedded YAML: bad [a-rule]\n")
	assert.NotContains(t, write(t, "text", f), "^")
	assert.Contains(t, write(t, "github", f), "::error title=a-rule::line 3")
	assert.Contains(t, write(t, "junit", f), `<testsuite name="team" tests="1" failures="1">`)
	assert.Contains(t, write(t, "sarif", f), `"fullyQualifiedName": "RayJob/team/train"`)
	assert.NotContains(t, write(t, "sarif", f), "physicalLocation")
}

func TestCaretAllowsForWideCharactersAndTabs(t *testing.T) {
	f := Finding{Subject: Subject{File: "a.yaml"}, Location: manifest.Location{Line: 7, Excerpt: manifest.Excerpt{Before: "\t日e\u0301: ", Marked: "本x"}}}
	assert.Contains(t, write(t, "text", f), " 7 |     日e\u0301: 本x\n   |          ^~~\n")
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, `é 日 \x1b[2J\r\n\u202e\u009b\x7f "'\`, Printable("é 日 \x1b[2J\r\n\u202e\u009b\x7f \"'\\"))
	assert.Equal(t, "\ufffd", Printable("\x9b"))
}
