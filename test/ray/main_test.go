//go:build ray

// Package ray holds the rules on Ray to Ray itself. Each test tries every setting that a release has with values of
// every type, and compares raygate's verdict with that of Ray's own checks.
package ray

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/tools"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

// release is an installed Ray.
type release struct {
	version, python string
	// fields holds the names of its settings, by where they are written.
	fields map[string][]string
}

// eachRelease runs a test with each Ray that the rules were written against.
func eachRelease(t *testing.T, test func(*testing.T, release)) { eachOf(t, releases, test) }

var releases = []string{"2.39.0", "2.52.1", "2.54.0"}

func eachOf(t *testing.T, versions []string, test func(*testing.T, release)) {
	t.Parallel()
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			python, err := tools.Path("ray-" + version)
			require.NoError(t, err)
			r := release{version: version, python: python}
			require.NoError(t, json.Unmarshal(r.oracle(t, nil, "fields"), &r.fields))
			test(t, r)
		})
	}
}

func (r release) oracle(t *testing.T, input []byte, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), r.python, append([]string{filepath.Join(tools.Root(), "test", "ray", "oracle.py")}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "TMPDIR=" + cmd.Dir, "PYTHONDONTWRITEBYTECODE=1"}
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	require.NoError(t, err)
	return out
}

// question is a line of the oracle's input.
type question struct {
	Ask   string `json:"ask"`
	About any    `json:"about"`
}

// specimen is an object that differs from a clean one in one way.
type specimen struct {
	name   string
	object *fixture.Object
}

// differences lists where raygate and the oracle may disagree: a pattern for a specimen's name, and the reason.
type differences struct {
	// denied is for what raygate denies, and the oracle accepts.
	denied map[string]string
	// unchecked is for what the oracle refuses, and raygate says nothing of.
	unchecked map[string]string
}

// compare requires that Ray refuses what raygate denies, and that raygate reports what Ray refuses.
// handOver says what reaches Ray from an object, or why nothing does.
func (r release) compare(t *testing.T, specimens []specimen, handOver func(*testing.T, []byte) (question, error), allowed differences) {
	t.Helper()
	objects, refusals := make([][]byte, len(specimens)), make([]string, len(specimens))
	var questions bytes.Buffer
	var asked []int
	for i, s := range specimens {
		data, err := s.object.MarshalJSON()
		require.NoError(t, err)
		objects[i] = bytes.ReplaceAll(data, []byte(fixture.Version), []byte(r.version))
		if q, err := handOver(t, objects[i]); err != nil {
			refusals[i] = err.Error()
		} else {
			require.NoError(t, json.NewEncoder(&questions).Encode(q))
			asked = append(asked, i)
		}
	}
	answers := json.NewDecoder(bytes.NewReader(r.oracle(t, questions.Bytes())))
	for _, i := range asked {
		require.NoError(t, answers.Decode(&refusals[i]))
	}

	outcomes := map[string]int{}
	for i, s := range specimens {
		findings := judge(s.object.GetKind(), objects[i])
		denial := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
		refusal := strings.Join(strings.Fields(refusals[i]), " ")
		switch {
		case refusal == "" && denial < 0:
			outcomes["admitted"]++
		case refusal == "":
			outcomes["denied, though the oracle accepts it"]++
			if !listed(allowed.denied, s.name) {
				t.Errorf("DENIED %s, which Ray accepts: %s [%s]", s.name, findings[denial].Message, findings[denial].Rule)
			}
		case denial >= 0:
			outcomes["denied"]++
		case len(findings) > 0:
			outcomes["refused, with a warning"]++
		default:
			outcomes["refused, and not checked"]++
			if !listed(allowed.unchecked, s.name) {
				t.Errorf("MISSED %s, which Ray refuses: %.200s", s.name, refusal)
			}
		}
	}
	t.Logf("%d objects: %v", len(specimens), outcomes)
	assert.Greater(t, outcomes["admitted"], len(specimens)/20, "an oracle that refuses everything proves nothing")
	assert.Greater(t, outcomes["denied"], len(specimens)/20)
}

func merged(a, b map[string]string) map[string]string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

func listed(patterns map[string]string, name string) bool {
	for pattern := range patterns {
		if regexp.MustCompile(pattern).MatchString(name) {
			return true
		}
	}
	return false
}

func judge(kind string, object []byte) []finding.Finding {
	e := engine.Engine{Policy: policy.Default(), Store: &inventory.Store{}}
	return e.Check(engine.Request{APIVersion: "ray.io/v1", Kind: kind, Object: object}, engine.Offline{}).Findings
}

// setText writes a string field.
func setText(path, text string) fixture.Edit { return fixture.Set(path, fmt.Sprintf("%q", text)) }

// values holds YAML of every type, with the numbers on both sides of the usual bounds.
var values = []string{
	`null`, `true`, `false`, `-2`, `-1`, `0`, `0.5`, `1`, `1.5`, `2`, `101`, `""`, `"2"`, `"0.5"`, `"true"`, `word`,
	`[]`, `[word]`, `[1]`, `[null]`, `[{}]`, `{}`, `{key: word}`, `{key: 1}`, `{key: -1}`, `{key: null}`,
}

// everyValue writes each key with each of those values into a YAML template, at its %s.
func everyValue(template string, keys []string) []string {
	var texts []string
	for _, key := range keys {
		for _, value := range values {
			texts = append(texts, fmt.Sprintf(template, key+": "+value))
		}
	}
	return texts
}
