package server

import (
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/pkg/policy"
)

const policyHeader = "apiVersion: raygate.io/v1\nkind: Policy\n"

// followedPolicy is a policy file that a test writes and polls by hand.
type followedPolicy struct {
	*policyFile
	t    *testing.T
	logs strings.Builder
}

func followPolicy(t *testing.T, text string) *followedPolicy {
	t.Helper()
	f, path := &followedPolicy{t: t}, filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	var err error
	f.policyFile, err = loadPolicy(path, newMetrics(), slog.New(slog.NewTextHandler(&f.logs, nil)))
	require.NoError(t, err)
	t.Cleanup(func() { f.hold(nil) })
	return f
}

func (f *followedPolicy) overwrite(text string) {
	require.NoError(f.t, os.WriteFile(f.path, []byte(text), 0o600))
}

func (f *followedPolicy) replace(text string) {
	require.NoError(f.t, os.WriteFile(f.path+".new", []byte(text), 0o600))
	require.NoError(f.t, os.Rename(f.path+".new", f.path))
}

// settle polls until a change is acted on, and reports whether the file is then in force.
func (f *followedPolicy) settle() bool {
	f.poll()
	f.poll()
	return testutil.ToFloat64(f.metrics.policyCurrent) == 1
}

func TestPolicyFile(t *testing.T) {
	f := followPolicy(t, policyHeader+"mode: audit\n")
	for _, step := range []struct {
		name, text        string
		polls             int
		mode              policy.Mode
		current, failures float64
	}{
		{"caught half written", policyHeader, 1, policy.Audit, 1, 0},
		{"finished", policyHeader + "mode: warn\n", 2, policy.Warn, 1, 0},
		{"broken, and counted once", policyHeader + "mode: [", 5, policy.Warn, 0, 1},
		{"put back", policyHeader + "mode: warn\n", 2, policy.Warn, 1, 1},
		{"removed", "", 2, policy.Warn, 0, 2},
		{"written again", policyHeader + "mode: enforce", 2, policy.Enforce, 1, 2},
	} {
		if step.text == "" {
			require.NoError(t, os.Remove(f.path))
		} else {
			f.overwrite(step.text)
		}
		for range step.polls {
			f.poll()
		}
		assert.Equal(t, step.mode, f.current.Load().Mode, step.name)
		assert.InDelta(t, step.current, testutil.ToFloat64(f.metrics.policyCurrent), 0, step.name)
		assert.InDelta(t, step.failures, testutil.ToFloat64(f.metrics.reloads.WithLabelValues("failure")), 0, step.name)
	}
}

const (
	limitsBlock = "limits:\n  maxActiveDeadlineSeconds: 3600\n  maxResources:\n    cpu: 100\n    nvidia.com/gpu: 16\n"
	imagesBlock = "images:\n  allowedRegistries:\n  - docker.io\n  - quay.io\n"
	customBlock = "custom:\n- id: custom-named\n  message: name it\n  expression: |\n    has(object.metadata.name)\n    && object.metadata.name != 'x'\n"
	fullPolicy  = policyHeader + "mode: warn\n" + imagesBlock + customBlock + "# The limits come last.\n" + limitsBlock
)

// policyRewrites holds changes that are written in place. The doubt is why the finished file is refused, if it is.
var policyRewrites = map[string]struct{ old, text, doubt string }{
	"the same text":         {fullPolicy, fullPolicy, ""},
	"the same unended line": {policyHeader + "mode: warn", policyHeader + "mode: warn", ""},
	"an early value":        {fullPolicy, strings.Replace(fullPolicy, "warn", "enforce", 1), ""},
	"the last value":        {fullPolicy, strings.Replace(fullPolicy, "gpu: 16", "gpu: 160", 1), ""},
	"an early list":         {fullPolicy, strings.Replace(fullPolicy, "  - quay.io\n", "", 1), ""},
	"an added setting":      {fullPolicy, fullPolicy + "kueue:\n  whenNoQueue: deny\n", ""},
	"another order":         {fullPolicy, policyHeader + limitsBlock + "mode: enforce\n" + imagesBlock + customBlock, ""},
	"Windows line ends":     {fullPolicy, strings.ReplaceAll(fullPolicy, "\n", "\r\n"), ""},
	"a leading document":    {fullPolicy, "---\n---\n" + fullPolicy, ""},
	"braces":                {fullPolicy, "{apiVersion: raygate.io/v1, kind: Policy,\n  mode: audit}", ""},
	"a marked removal":      {fullPolicy, policyHeader + "mode: warn\n...\n", ""},
	"from an empty file":    {"", fullPolicy, ""},

	"a removed section":     {fullPolicy, policyHeader + "mode: warn\n" + imagesBlock + customBlock, "it has lost limits;"},
	"a removed last key":    {fullPolicy, strings.TrimSuffix(fullPolicy, "    nvidia.com/gpu: 16\n"), "it has lost limits.maxResources.nvidia.com/gpu;"},
	"no last line break":    {fullPolicy, strings.TrimSuffix(fullPolicy, "6\n"), "its last line has no line break"},
	"a marker that is gone": {fullPolicy + "...\n", fullPolicy, "it has lost its end marker"},
	"an entry in front of the last list": {
		policyHeader + customBlock,
		policyHeader + strings.Replace(customBlock, "custom:\n", "custom:\n- {id: custom-first, message: m, expression: 'true'}\n", 1),
		"it ends in custom, which has changed",
	},
	"an exception that its last line narrows": {
		fullPolicy, fullPolicy + "exceptions:\n- rules: [custom-named]\n  reason: old\n  objects:\n  - name: old\n    namespace: ml\n",
		"it ends in exceptions, which has changed",
	},
}

func TestPolicyRewrittenInPlace(t *testing.T) {
	for name, c := range policyRewrites {
		t.Run(name, func(t *testing.T) {
			f := followPolicy(t, c.old)
			before := f.current.Load()
			f.overwrite(c.text)
			require.Equal(t, c.doubt == "", f.settle(), f.logs.String())
			if c.doubt == "" {
				assert.Equal(t, c.text, f.good)
				return
			}
			assert.Same(t, before, f.current.Load())
			assert.Contains(t, f.logs.String(), "may be half written, since "+c.doubt)

			// Both remedies that the log names work.
			f.replace(c.text)
			assert.True(t, f.settle())
			assert.Equal(t, c.text, f.good)
			f = followPolicy(t, c.old)
			f.overwrite(c.text + "\n...\n")
			assert.True(t, f.settle())
			assert.NotSame(t, before, f.current.Load())
		})
	}
}

// settingsOf maps the path of each setting to its value. A list is one value.
func settingsOf(t *testing.T, text string) map[string]any {
	t.Helper()
	flat := map[string]any{}
	var add func(path string, value any)
	add = func(path string, value any) {
		if mapping, ok := value.(map[string]any); ok {
			for key, inner := range mapping {
				add(path+"/"+key, inner)
			}
		} else if value != nil {
			flat[path] = value
		}
	}
	var value any
	require.NoError(t, yaml.Unmarshal([]byte(strings.TrimPrefix(text, "---\n")), &value))
	add("", value)
	return flat
}

func TestPolicyWriterStallsAtEveryByte(t *testing.T) {
	for name, c := range policyRewrites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, want := settingsOf(t, c.old), settingsOf(t, c.text)
			f := followPolicy(t, c.old)
			stall := func(cut int) {
				before := f.current.Load()
				f.overwrite(c.text[:cut])
				taken := f.settle()
				require.Equal(t, taken, f.good == c.text[:cut], "the metric after %q", c.text[:cut])
				require.True(t, taken || before == f.current.Load(), "a refusal changes the policy after %q", c.text[:cut])
				got := settingsOf(t, f.good)
				for _, paths := range []map[string]any{old, got} {
					for path := range paths {
						require.True(t, reflect.DeepEqual(got[path], old[path]) || reflect.DeepEqual(got[path], want[path]),
							"%s is %v after %q", path, got[path], c.text[:cut])
					}
				}
			}
			// One writer stalls at every byte in turn, and then one at each byte alone.
			for cut := range len(c.text) {
				stall(cut)
			}
			f.overwrite(c.text)
			require.Equal(t, c.doubt == "", f.settle(), f.logs.String())
			for cut := range len(c.text) {
				if f.good != c.old {
					f = followPolicy(t, c.old)
				}
				stall(cut)
			}
		})
	}
}

func TestMarkedPolicyChangesAllAtOnce(t *testing.T) {
	f := followPolicy(t, fullPolicy+"...\n")
	before, text := f.current.Load(), strings.Replace(fullPolicy, "warn", "audit", 1)+"kueue:\n  whenNoQueue: deny\n..."
	for cut := range len(text) {
		f.overwrite(text[:cut])
		require.False(t, f.settle(), text[:cut])
		require.Same(t, before, f.current.Load())
	}
	f.overwrite(text)
	assert.True(t, f.settle())
	assert.Equal(t, policy.Audit, f.current.Load().Mode)
}

func TestEmptiedPolicy(t *testing.T) {
	for _, text := range []string{"", "\n", "# A comment.\n", "---\n", "---\n...\n", "null\n"} {
		for _, write := range []func(*followedPolicy, string){(*followedPolicy).overwrite, (*followedPolicy).replace} {
			f := followPolicy(t, fullPolicy)
			write(f, text)
			assert.False(t, f.settle(), "%q", text)
			assert.Equal(t, policy.Warn, f.current.Load().Mode)
			assert.Contains(t, f.logs.String(), errEmptyPolicy.Error())

			f.replace(policyHeader)
			assert.True(t, f.settle())
			assert.Equal(t, policy.Enforce, f.current.Load().Mode)
		}
		assert.Contains(t, followPolicy(t, text).logs.String(), "the built-in policy applies", "a start on %q", text)
	}
}

// A file system such as ext4 gives the second file the inode that the first replacement freed.
func TestPolicyReplacedTwiceBetweenPolls(t *testing.T) {
	f := followPolicy(t, fullPolicy)
	f.replace(fullPolicy)
	f.replace(policyHeader)
	assert.True(t, f.settle())
	assert.Equal(t, policy.Enforce, f.current.Load().Mode)
}

func TestPolicySlipsAreLogged(t *testing.T) {
	slip := policyHeader + "custom:\n- {id: custom-small, message: m, expression: 'groups.all(g, g.maxReplica < 9)'}\n"
	const warning = `level=WARN msg="a custom rule cannot work".*line 4.*maxReplica`
	assert.Regexp(t, warning, followPolicy(t, slip).logs.String())

	f := followPolicy(t, fullPolicy)
	assert.NotContains(t, f.logs.String(), "WARN")
	f.replace(slip)
	assert.True(t, f.settle())
	assert.Regexp(t, warning, f.logs.String())
}
