package report

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/pkg/finding"
)

func TestNoFormatForCIHoldsAControlCharacter(t *testing.T) {
	const text = "a\x1b[2J\r\u202e\u2066\u009b\u2028\x7f\n::error::b"
	r := Report{Objects: 1, Passed: []Subject{{File: text, Kind: text, Name: text}}, Findings: []Finding{{
		Subject: Subject{File: text, Template: text, Kind: text, Namespace: text, Name: text}, Location: manifest.Location{Line: 1},
		Rule: text, Severity: finding.Error, Field: text, Message: text, Fix: text,
	}}, Unchecked: []manifest.Gap{{File: text, Reason: text}}}
	outputs := []string{r.StepSummary()}
	for _, format := range []string{"sarif", "junit", "github"} {
		var out strings.Builder
		require.NoError(t, r.Write(&out, Options{Format: format, Rules: []Rule{{ID: text, Summary: text, Custom: true}}}))
		outputs = append(outputs, out.String())
	}
	for _, out := range outputs {
		assert.False(t, strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }), out)
		assert.NotContains(t, out, `\u001b`, "a reader would decode it")
		assert.NotContains(t, out, "\n::error::b")
	}
}

func TestSARIFDoublesBraces(t *testing.T) {
	assert.Contains(t, write(t, "sarif", Finding{Message: "{0}", Fix: "write {a: {}}"}), `"{{0}}\nfix: write {{a: {{}}}}"`)
}

// The values are those that github/codeql-action computes.
func TestLineHashesAreGitHubs(t *testing.T) {
	assert.Equal(t, []string{"c129715d7a2bc9a3:1"}, lineHashes(""))
	for _, end := range []string{"\n", "\r\n", "\r"} {
		assert.Equal(t, []string{"271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"},
			lineHashes(strings.Join([]string{"a", "\tb", "c ", "d"}, end)))
	}
	repeated := lineHashes(strings.Repeat("x\n", 60))
	assert.Equal(t, strings.TrimSuffix(repeated[0], "1")+"2", repeated[1])
}

func TestStepSummary(t *testing.T) {
	at := Finding{Subject: Subject{File: "a.yaml", Kind: "RayJob", Name: "x"}, Location: manifest.Location{Line: 3, Column: 5}, Rule: "r", Message: "m"}
	warning, failure := at, at
	warning.Severity, failure.Severity, failure.Message, failure.Fix = finding.Warning, finding.Error, "a|b ``<img> @x", `\|`
	r := Report{Objects: 1, Findings: []Finding{warning, failure}}
	assert.Equal(t, strings.ReplaceAll(`### raygate

1 Ray object: 1 error, 1 warning

| severity | where | rule | finding | fix |
|---|---|---|---|---|
| error | ' a.yaml:3:5 ' | ' r ' | """ a\|b ""<img> @x """<br>in: ' RayJob x ' | ' \\x7c ' |
| warning | ' a.yaml:3:5 ' | ' r ' | ' m '<br>in: ' RayJob x ' |  |

`, `"`, "'"), strings.ReplaceAll(r.StepSummary(), "`", "'"))

	r.Findings = append(slices.Repeat([]Finding{warning}, 30000), failure)
	page := r.StepSummary()
	assert.Less(t, len(page), 1<<20)
	assert.Contains(t, page, "| error |")
	assert.Regexp(t, `log has \d+ more`, page)
}

func TestEveryFormatNamesWhatWasNotChecked(t *testing.T) {
	r := Report{Unchecked: []manifest.Gap{{File: "main.tf", Line: 3, Reason: "it is Terraform"}}}
	for options, want := range map[*Options]string{
		{Format: "text"}:                         `main.tf:3: unchecked: it is Terraform`,
		{Format: "json"}:                         `"unchecked": \[\s*\{\s*"file": "main.tf"`,
		{Format: "github"}:                       `::notice file=main.tf,line=3,title=unchecked::it is Terraform`,
		{Format: "sarif"}:                        `(?s)"results": \[\].*toolExecutionNotifications.*unchecked: it is Terraform.*"uri": "main.tf".*"startLine": 3`,
		{Format: "junit"}:                        `(?s)failures="0".*<skipped message="it is Terraform"`,
		{Format: "junit", FailOnUnchecked: true}: `(?s)failures="1".*<failure message="it is Terraform"`,
	} {
		var out strings.Builder
		require.NoError(t, r.Write(&out, *options))
		assert.Regexp(t, want, out.String())
	}
	assert.Contains(t, r.StepSummary(), "| ` main.tf:3 ` | ` it is Terraform ` |")
}
