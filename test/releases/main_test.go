//go:build e2e

package releases

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/report"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/tools"
)

var (
	kubeRayFlag = flag.String("kuberay", "all", "the KubeRay releases to run, with commas, or all")
	kueueFlag   = flag.String("kueue", "0.17.8,0.19.2", "the Kueue releases to run, with commas")
)

func listed(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

// program returns a release's module folder and its built manager. The release in go.mod shares its build with test/e2e.
func program(t *testing.T, name, module, version string) (dir, binary string) {
	t.Helper()
	dir, err := tools.ReleaseDir(module, version)
	require.NoError(t, err)
	pinned, err := tools.ModuleDir(module)
	require.NoError(t, err)
	if dir == pinned {
		binary, err = tools.BuildStack(name, t.TempDir())
	} else {
		binary, err = tools.Path(name + "-" + version)
	}
	require.NoError(t, err)
	return dir, binary
}

// dependsOn reports whether a rule asks for some capability of a product.
func dependsOn(rule string, product platform.Product) bool {
	return slices.ContainsFunc(platform.Capabilities, func(c *platform.Capability) bool { return c.Product == product && slices.Contains(c.Rules, rule) })
}

// trial is the bad or the good object of an example, in a namespace of its own.
type trial struct {
	name    string
	example catalog.Example
	bad     bool
	object  *fixture.Object
}

func trialsOf(t *testing.T, wanted func(catalog.Example) bool) []*trial {
	t.Helper()
	var trials []*trial
	for i, example := range catalog.Examples() {
		for _, bad := range []bool{true, false} {
			if !wanted(example) {
				continue
			}
			objects, err := cluster.Decode(example.Object(bad))
			require.NoError(t, err)
			trials = append(trials, &trial{fmt.Sprintf("%s#%d, bad=%t", example.Rule, i, bad), example, bad, objects[0]})
		}
	}
	return trials
}

// judge returns what `raygate validate --no-mutate` says of objects under a policy.
func judge(t *testing.T, policy string, objects ...*fixture.Object) []report.Finding {
	t.Helper()
	var input []string
	for _, object := range objects {
		input = append(input, fixture.Manifest(object))
	}
	findings, err := catalog.Validate("apiVersion: raygate.io/v1\nkind: Policy\n"+policy, strings.Join(input, "\n---\n"), true)
	require.NoError(t, err)
	return findings
}

func errorsIn(findings []report.Finding) (messages []string) {
	for _, f := range findings {
		if f.Severity == finding.Error {
			messages = append(messages, f.Rule+": "+f.Message)
		}
	}
	return messages
}

// await calls step until nothing that should happen has happened for a while. What should never happen has by then had
// longer than the slowest of those. step returns how much is still expected.
func await(step func() (pending int)) {
	last, changed := -1, time.Now()
	for patience := time.Minute; time.Since(changed) < patience; time.Sleep(time.Second) {
		if pending := step(); pending != last {
			last, changed = pending, time.Now()
		}
		if last == 0 {
			patience = 10 * time.Second
		}
	}
}

func count(trials []*trial, holds func(*trial) bool) int {
	return len(trials) - len(slices.DeleteFunc(slices.Clone(trials), holds))
}
