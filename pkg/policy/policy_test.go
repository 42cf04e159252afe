package policy

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/schemas"
)

var ruleIDs = []string{"limit-workers", "replicas-clamped"}

func parse(t *testing.T, text string) *Policy {
	t.Helper()
	p, err := Parse([]byte(text), ruleIDs)
	require.NoError(t, err)
	return p
}

func TestEmptyValuesKeepTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "---\nmode:\ndefaults:\n  queue:\nrules:\n---\n", "kuberay: {}"} {
		p := parse(t, text)
		assert.Equal(t, Default().Scoped, p.Scoped, text)
		assert.Equal(t, Default().KubeRay, p.KubeRay, text)
	}
}

func TestFileAsEditorsSaveIt(t *testing.T) {
	const text = "mode: warn\ndefaults:\n  queue: no\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{"\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), utf16, `{"mode": "warn", "defaults": {"queue": false}}`} {
		assert.Equal(t, parse(t, text).Scoped, parse(t, saved).Scoped)
	}
}

var faults = map[string]string{
	"mode: warn\nkueu: {}":                                              `line 2: kueu: unknown key; did you mean "kueue"?`,
	"overrides:\n- namespaces: [a]\n  kuberay: {}":                      "line 3: overrides[0].kuberay: unknown key",
	"overrides:\n- namespaceSelector: {}":                               "line 2: overrides[0].namespaceSelector: needs matchLabels",
	"overrides:\n- {namespaces: [a], expires: Thursday}":                "line 2: overrides[0].expires: \"Thursday\" is not a date",
	"rules:\n  replicas-clamped: error\n  limit-worker: warning":        `line 3: rules.limit-worker: unknown rule id "limit-worker"; did you mean "limit-workers"?`,
	"rules:\n  limit-workers: off":                                      "line 2: rules.limit-workers: must be error, warning or ignore",
	"rules:\n  limit-workers: deny":                                     `line 2: rules.limit-workers: "deny" is not one of`,
	"mode: warn\nmode: audit":                                           "line 2: mode: the key is already set on line 1",
	"mode: warn\n---\nmode: audit":                                      "line 3: a policy file holds one document",
	"mode: ''":                                                          `line 1: mode: "" is not one of`,
	"kind: Pod":                                                         `line 1: kind: "Pod" is not one of [Policy]`,
	"- mode":                                                            "line 1: policy: must be a mapping",
	"a: 1\nb: c: d":                                                     "line 2: mapping values",
	"ray:\n  versions: 2.50":                                            "line 2: ray.versions: must be a quoted version",
	"ray:\n  versions: newest":                                          "line 2: ray.versions: must be a quoted version",
	"ray:\n  images: {a: latest}":                                       "line 2: ray.images.a:",
	"kueue:\n  maxPodSets: 0":                                           "line 2: kueue.maxPodSets: must be at least 1",
	"kueue:\n  queues: {ml: Team_A}":                                    "line 2: kueue.queues.ml:",
	"kueue:\n  queues: {team-*: a}":                                     "for a pattern, use overrides",
	"kuberay:\n  featureGates: {RayCronJobs: true}":                     `did you mean "RayCronJob"?`,
	"limits:\n  maxWorkers: many":                                       "line 2: limits.maxWorkers: must be a whole number",
	"limits:\n  maxWorkers: -1":                                         "line 2: limits.maxWorkers: must not be negative",
	"limits:\n  maxResources: {cpu: '1e999999999'}":                     "line 2: limits.maxResources.cpu: must be a quantity",
	"images:\n  allowedRegistries: [rayproject]":                        `write "docker.io/rayproject"`,
	"images:\n  allowedRegistries: ['*.example.com']":                   "is not a host",
	"allowIgnore: [nothing]":                                            "line 1: allowIgnore[0]: unknown rule id",
	"overrides:\n- mode: warn":                                          "line 2: overrides[0].namespaces: name at least one",
	"overrides:\n- namespaces: ['[']":                                   "is not a pattern",
	"exceptions:\n- {rules: [limit-workers], objects: [{name: a}]}":     "line 2: exceptions[0].reason: must not be empty",
	"exceptions:\n- {rules: [limit-workers], objects: [{}], reason: r}": "give a kind, a namespace or a name",
	"exceptions:\n- {rules: [limit-workers], objects: [{name: a}], reason: r, expires: 1/2/30}": "is not a date",
	"custom:\n- {id: limit-workers, expression: 'true', message: m}":                            "there is already a rule",
	"custom:\n- {id: a, expression: '1 + 1', message: m}":                                       "line 2: custom[0].expression: the expression gives a int",
	"custom:\n- id: a\n  message: m\n  expression: |\n    true &&\n    nothing":                 "line 6: custom[0].expression: undeclared reference to 'nothing'",
}

func TestFaultsGiveTheirLine(t *testing.T) {
	for text, want := range faults {
		_, err := Parse([]byte(text), ruleIDs)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestOverridesMergeInOrder(t *testing.T) {
	p := parse(t, `
rules: {limit-workers: warning}
limits: {maxWorkers: 10, maxResources: {cpu: 8, memory: 1Gi}, requiredLabels: [team]}
overrides:
- {namespaces: ["team-*"], mode: warn, rules: {replicas-clamped: ignore}, limits: {maxResources: {cpu: 16}}, defaults: {queue: false}}
- {namespaces: [team-b], mode: audit, limits: {maxWorkers: 0, requiredLabels: []}, kueue: {whenNoQueue: deny}}
`)
	a, b := p.For("team-a"), p.For("team-b")
	assert.Same(t, p, p.For("other"))
	assert.Equal(t, []Mode{Enforce, Warn, Audit}, []Mode{p.Mode, a.Mode, b.Mode})
	assert.Equal(t, []int64{10, 10, 0}, []int64{*p.Limits.MaxWorkers, *a.Limits.MaxWorkers, *b.Limits.MaxWorkers})
	assert.Equal(t, []int64{8, 16, 1 << 30}, []int64{p.Limits.MaxResources.Cpu().Value(), b.Limits.MaxResources.Cpu().Value(), b.Limits.MaxResources.Memory().Value()})
	assert.Equal(t, map[string]finding.Severity{"limit-workers": finding.Warning, "replicas-clamped": finding.Ignore}, b.Rules)
	assert.Len(t, p.Rules, 1)
	assert.Empty(t, b.Limits.RequiredLabels)
	assert.Equal(t, Kueue{WhenNoQueue: Deny, FallbackQueue: "default"}, b.Kueue)
	assert.Equal(t, Defaults{Suspend: true, Shutdown: true, Submitter: true}, b.Defaults)
}

func TestExceptionHoldsThroughItsLastDay(t *testing.T) {
	p := parse(t, "exceptions:\n- {rules: [limit-workers], objects: [{namespace: ml, name: big-*}], reason: r, expires: 2030-01-31}")
	last, big := time.Date(2030, 1, 31, 23, 59, 0, 0, time.UTC), Object{"RayJob", "ml", "big-1"}
	assert.True(t, p.Excepted("limit-workers", big, last))
	assert.False(t, p.Excepted("limit-workers", big, last.Add(time.Minute)))
	assert.False(t, p.Excepted("replicas-clamped", big, last))
	assert.False(t, p.Excepted("limit-workers", Object{"RayJob", "other", "big-1"}, last))
}

func TestImagePatterns(t *testing.T) {
	p := parse(t, `ray: {images: {"example.com/*": "2.1.0", "example.com/app:v2": "2.2.0", "example.com/tool": "2.3.0", "docker.io/team/app:*": "2.4.0"}}`)
	for ref, want := range map[string]string{
		"example.com/a/b:1": "2.1.0", "example.com/app:v2": "2.2.0", "example.com/tool:9": "2.3.0", "team/app:1": "2.4.0", "exampleXcom/a:1": "",
	} {
		image, _ := rayversion.ParseImage(ref)
		assert.Equal(t, rayversion.Parse(want), p.Ray.VersionOf(ref, image), ref)
	}
}

func TestOperatorAccounts(t *testing.T) {
	p := parse(t, "kuberay: {operatorAccounts: [ray/operator, 'system:serviceaccount:a:b']}")
	assert.Equal(t, []string{"system:serviceaccount:ray:operator", "system:serviceaccount:a:b"}, p.KubeRay.OperatorAccounts)
}

func TestCustomRuleStopsAtItsCostLimit(t *testing.T) {
	p := parse(t, "custom: [{id: slow, message: m, expression: 'groups.all(a, groups.all(b, groups.all(c, true)))'}]")
	_, err := p.Custom[0].Passes(map[string]any{"groups": slices.Repeat([]any{map[string]any{}}, 1000)})
	assert.ErrorContains(t, err, "cost limit")
}

type schemaNode struct {
	Properties map[string]*schemaNode
	Items      *schemaNode
}

func TestJSONSchemaHasTheSameKeys(t *testing.T) {
	var root schemaNode
	require.NoError(t, json.Unmarshal(schemas.Policy, &root))
	var compare func(string, *schemaNode, reflect.Type)
	compare = func(path string, node *schemaNode, goType reflect.Type) {
		if goType.Kind() == reflect.Slice {
			node, goType = node.Items, goType.Elem()
		}
		keys := keysOf(goType)
		require.Equal(t, slices.Sorted(maps.Keys(keys)), slices.Sorted(maps.Keys(node.Properties)), path)
		for key, fieldType := range keys {
			compare(path+"."+key, node.Properties[key], fieldType)
		}
	}
	compare("", &root, reflect.TypeFor[Policy]())
}

func FuzzParse(f *testing.F) {
	for text := range faults {
		f.Add(text)
	}
	f.Add("limits: {maxResources: {cpu: 1}}\noverrides: [{namespaces: [ml], mode: warn, limits: {maxWorkers: 1}}]")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse([]byte(text), ruleIDs)
		if err != nil {
			assert.NotEmpty(t, err.Error())
			return
		}
		assert.Contains(t, []Mode{Enforce, Warn, Audit}, p.For("ml").Mode)
		assert.Contains(t, []NoQueue{Skip, Fallback, Deny}, p.For("ml").Kueue.WhenNoQueue)
	})
}
