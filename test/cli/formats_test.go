package cli_test

import (
	"encoding/xml"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sarifModule ships OASIS's schema for SARIF 2.1.0.
const sarifModule = "github.com/securego/gosec/v2@v2.30.0"

const (
	hostileText = "x\x1b[2J\r\n::error::%0A]]><a b=\"&\">[link](x)\u202e"
	hostileFile = "a: b,c%0A#?<&>\x1b\n::notice::.yaml"
)

var hostile = files{hostileFile: edit(denied, "name: train", fmt.Sprintf("name: %q # \u202e", hostileText), "spec:\n", fmt.Sprintf("spec:\n  %q: 1\n", hostileText))}

type sarifLog struct {
	Runs []struct {
		Tool struct {
			Driver struct {
				Rules []struct {
					ID   string
					Help struct{ Text string }
				}
			}
		}
		Results []struct {
			RuleID, Level string
			RuleIndex     int
			Message       struct{ Text string }
			Locations     []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI string }
					Region           map[string]int
				}
			}
			PartialFingerprints map[string]string
		}
	}
}

func (r *repo) sarif(status int, path string) sarifLog {
	r.t.Helper()
	module := decode[struct{ Dir string }](r.t, r.exec(0, "go", "mod", "download", "-json", sarifModule).stdout)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	schema, err := compiler.Compile(filepath.Join(module.Dir, "report", "sarif", "testdata", "sarif-schema-2.1.0.json"))
	require.NoError(r.t, err)
	out := r.run(status, "validate", "--format", "sarif", path).stdout
	require.NoError(r.t, schema.Validate(decode[any](r.t, out)))
	return decode[sarifLog](r.t, out)
}

func TestSARIF(t *testing.T) {
	r := newRepo(t, files{
		"job.yaml": denied + "---\n" + denied, "clean.yaml": clean, "broken.yaml": "a: [\n",
		".raygate.yaml": policyHeader + "custom:\n- {id: team-named, expression: 'object.metadata.name != \"x\"', message: name it}\n",
	})
	assert.Empty(t, r.sarif(0, "clean.yaml").Runs[0].Results)
	assert.Equal(t, "file://"+r.path("broken.yaml"), r.sarif(1, r.path("broken.yaml")).Runs[0].Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI)

	run := r.sarif(1, "job.yaml").Runs[0]
	first, rules := run.Results[0], run.Tool.Driver.Rules
	assert.Equal(t, "version-worker-mismatch", rules[first.RuleIndex].ID)
	assert.Contains(t, rules[first.RuleIndex].Help.Text, "raygate explain version-worker-mismatch")
	assert.Equal(t, "team-named", rules[len(rules)-1].ID)
	assert.Equal(t, map[string]int{"startLine": 26, "startColumn": 20, "endLine": 26, "endColumn": 43}, first.Locations[0].PhysicalLocation.Region)
	assert.NotEqual(t, first.PartialFingerprints, run.Results[1].PartialFingerprints)
	assert.Regexp(t, `^[0-9a-f]{1,16}:1$`, first.PartialFingerprints["primaryLocationLineHash"])

	r.write("job.yaml", "# moved\n"+denied+"---\n"+denied)
	assert.Equal(t, first.PartialFingerprints, r.sarif(1, "./job.yaml").Runs[0].Results[0].PartialFingerprints)
}

type junit struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Cases    []struct {
		File    string `xml:"file,attr"`
		Line    int    `xml:"line,attr"`
		Failure string `xml:"failure"`
	} `xml:"testsuite>testcase"`
}

func (r *repo) junit(args ...string) junit {
	r.t.Helper()
	var report junit
	require.NoError(r.t, xml.Unmarshal([]byte(r.run(1, append([]string{"validate", "--format", "junit"}, args...)...).stdout), &report))
	return report
}

func TestJUnit(t *testing.T) {
	r := newRepo(t, files{"a.yaml": denied, "b.yaml": warned, "c.yaml": clean})
	report := r.junit(".")
	assert.Equal(t, []int{3, 1}, []int{report.Tests, report.Failures})
	assert.Equal(t, "a.yaml", report.Cases[0].File)
	assert.Equal(t, 26, report.Cases[0].Line)
	assert.Contains(t, report.Cases[0].Failure, "\nfix: ")
	assert.Equal(t, 2, r.junit("--fail-on", "warning", ".").Failures)
}

func TestGitHubAnnotations(t *testing.T) {
	r := newRepo(t, files{"a.yaml": denied, "b.yaml": warned})
	assert.Regexp(t, `^::error file=a.yaml,line=26,col=20,endColumn=43,title=version-worker-mismatch::.+%0Afix: .+
::warning file=b.yaml,line=20,col=17,endColumn=18,title=replicas-clamped::.+
2 Ray objects in 2 files: 1 error, 1 warning
$`, r.run(1, "validate", "--format", "github", ".").stdout)
}

func TestHostileTextStaysText(t *testing.T) {
	r := newRepo(t, hostile)
	findings := r.report(1, ".").Findings
	require.GreaterOrEqual(t, len(findings), 3)
	assert.Equal(t, hostileFile, findings[0].File)
	assert.Equal(t, hostileText, findings[0].Name)

	text, github := r.run(1, "validate", ".").stdout, r.run(1, "validate", "--format", "github", ".").stdout
	for _, out := range []string{text, github, r.run(0, "mutate", ".").stderr, r.junit(".").Cases[0].Failure} {
		assert.False(t, strings.ContainsAny(out, "\x1b\r\u202e"), out)
	}
	assert.NotContains(t, text, "\n::")

	lines := strings.Split(strings.TrimSpace(github), "\n")
	require.Len(t, lines, len(findings)+1)
	for _, line := range lines[:len(findings)] {
		assert.Regexp(t, `^::(error|warning) file=a%3A b%2Cc%250A[^,:]+,line=\d+,col=\d+,endColumn=\d+,title=[a-z-]+::.*%250A\]\]>`, line)
	}

	cases := r.junit(".").Cases
	require.Len(t, cases, len(findings))
	assert.Contains(t, cases[0].Failure, `]]><a b="&">`)

	result := r.sarif(1, ".").Runs[0].Results[0]
	uri, err := url.Parse(result.Locations[0].PhysicalLocation.ArtifactLocation.URI)
	require.NoError(t, err)
	assert.Equal(t, "./"+hostileFile, uri.Path)
	assert.NotContains(t, result.Message.Text, "[link](x)")
}
