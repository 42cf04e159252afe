package lint_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
)

// walked checks a text as if it had been found in a folder.
func walked(t *testing.T, policy, text string, noMutate bool) *report.Report {
	t.Helper()
	p, err := engine.ParsePolicy([]byte(policy))
	require.NoError(t, err)
	input, err := manifest.Search{AsFound: true, StdinName: "found.yaml"}.Run([]string{"-"}, strings.NewReader(text))
	require.NoError(t, err)
	linter := &lint.Linter{Engine: engine.Engine{Policy: p, Store: &inventory.Store{}}, NoMutate: noMutate, Now: time.Now()}
	require.NoError(t, linter.Survey(input.Sources))
	linter.Schema = schema.For(linter.Platform().KubeRay)
	r, err := linter.Check(input.Sources, nil)
	require.NoError(t, err)
	return r
}

// plainExamples leaves out those that need more than a policy and an input.
func plainExamples() []catalog.Example {
	return slices.DeleteFunc(slices.Clone(catalog.Examples()), func(e catalog.Example) bool { return e.Lock != nil || e.WithoutKueue || e.OlderCRDs })
}

var scalarLine = regexp.MustCompile(`(?m)^( +(?:- )?[\w./-]+: )[\w"'][^\n]*$`)

func TestPlaceholdersInASoundObjectBringNoError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	forms := []string{"${V%d}", "{{ v%d }}", "__V%d__", "<v%d>"}
	unknown := 0
	for _, e := range plainExamples() {
		// What a controller has made is nobody's template.
		if strings.Contains(e.Object(false), "ownerReferences") {
			continue
		}
		form, n := forms[random.IntN(len(forms))], 0
		object := scalarLine.ReplaceAllStringFunc(e.Object(false), func(line string) string {
			if n++; random.IntN(5) > 0 {
				return line
			}
			return scalarLine.FindStringSubmatch(line)[1] + fmt.Sprintf(form, n)
		})
		r := walked(t, e.PolicyFile(), strings.Join(append([]string{object}, e.StandIns(false)...), "---\n"), e.NoMutate)
		for _, f := range r.Findings {
			assert.NotEqual(t, finding.Error, f.Severity, "%s at %s: %s\n%s%s", f.Rule, f.Field, f.Message, e.PolicyFile(), object)
		}
		unknown += r.UnknownValues
	}
	assert.Greater(t, unknown, len(plainExamples()))
}

// The linter judges an object twice only where it expects the mutations to matter.
func TestEveryObjectThatNeedsTheWebhookIsCounted(t *testing.T) {
	needing := 0
	for _, e := range plainExamples() {
		for _, bad := range []bool{true, false} {
			text := strings.Replace(e.Input(bad), "  shutdownAfterJobFinishes: true\n", "", 1)
			if r := walked(t, e.PolicyFile(), text, false); !r.Fails(finding.Error) {
				needs := walked(t, e.PolicyFile(), text, true).Fails(finding.Error)
				if assert.Equal(t, needs, r.NeedWebhook > 0, e.PolicyFile()+text); needs {
					needing++
				}
			}
		}
	}
	assert.Greater(t, needing, 3)
}
