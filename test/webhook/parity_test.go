package webhook_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// sample is the bad or the good object of an example.
type sample struct {
	catalog.Example
	name string
	bad  bool
}

// TestParity gives the webhook and the commands the same policy, context and object, for every example. The commands
// get the context from plain documents, from a snapshot and from the live cluster.
func TestParity(t *testing.T) {
	// Samples share a policy and a set of stand-ins where they can, since changing either means a wait.
	groups := map[string]map[string][]sample{}
	var withoutKueue []sample
	for i, example := range catalog.Examples() {
		if example.Lock != nil {
			continue // TestWebhookFollowsTheChartsLock, in test/images, sends these with their locks.
		}
		for name, bad := range map[string]bool{"bad": true, "good": false} {
			s := sample{example, fmt.Sprintf("%s#%d-%s", example.Rule, i, name), bad}
			if example.Offline && bad {
				continue
			} else if example.WithoutKueue {
				withoutKueue = append(withoutKueue, s)
				continue
			}
			policy, standIns := policyOf(t, example), strings.Join(example.StandIns(bad), "---\n")
			if groups[policy] == nil {
				groups[policy] = map[string][]sample{}
			}
			groups[policy][standIns] = append(groups[policy][standIns], s)
		}
	}

	defer func() { require.NoError(t, raygate.Upgrade(t.Context(), values)) }()
	background := installBackground(t)
	for _, policy := range slices.Sorted(maps.Keys(groups)) {
		usePolicy(t, policy)
		for _, standIns := range slices.Sorted(maps.Keys(groups[policy])) {
			t.Run("world", func(t *testing.T) {
				w := newWorld(t, policy, background, standIns)
				for _, s := range groups[policy][standIns] {
					t.Run(s.name, func(t *testing.T) {
						t.Parallel()
						w.compare(t, s)
					})
				}
			})
		}
	}

	// Offline there is no telling that Kueue is absent, so these have only the one front end.
	t.Run("without Kueue", func(t *testing.T) {
		removeKueue(t)
		for _, s := range withoutKueue {
			usePolicy(t, policyOf(t, s.Example))
			answer, _ := send(t, s.Object(s.bad))
			assert.Equal(t, s.bad, slices.Contains(answer.Rules(), s.Rule), "%s: %v", s.name, answer)
		}
	})
}

// policyOf returns the example's policy file. Turning the mutations off is how a cluster gets what --no-mutate does.
func policyOf(t *testing.T, example catalog.Example) string {
	t.Helper()
	policy := &fixture.Object{Object: map[string]any{"apiVersion": "raygate.io/v1", "kind": "Policy"}}
	if file := example.PolicyFile(); file != "" {
		documents, err := cluster.Decode(file)
		require.NoError(t, err)
		policy = documents[0]
	}
	if example.NoMutate {
		set("defaults", "{queue: false, suspend: false, shutdownAfterJobFinishes: false, submitter: false}")(policy)
	}
	data, err := policy.MarshalJSON()
	require.NoError(t, err)
	return string(data)
}

func usePolicy(t *testing.T, policy string) {
	t.Helper()
	require.NoError(t, raygate.Upgrade(t.Context(), "policy: "+policy))
}

// cacheLag is how long raygate's caches get to catch up with a new world, before a difference is believed.
const cacheLag = 20 * time.Second

func (w world) compare(t *testing.T, s sample) {
	manifest := s.Object(s.bad)
	offline := w.runOffline(t, manifest)
	if w.refusal != nil {
		require.Contains(t, offline.standInRules, s.Rule, "the API server refuses a stand-in: %v", w.refusal)
		return
	}
	// Two silent front ends would agree too. A schema error hides what other rules say of its field.
	if s.bad && !slices.ContainsFunc(offline.findings, predictsRefusal) {
		require.Contains(t, gate.Answer{Findings: offline.findings}.Rules(), s.Rule)
	}

	// The webhook reads no Secret or ConfigMap.
	offline.findings = withoutRules(offline.findings, "missing-config")
	var stored *fixture.Object
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var answer gate.Answer
		answer, stored = send(t, manifest)
		if answer.Err != nil && !answer.Denied {
			require.True(c, apierrors.IsInvalid(answer.Err) || apierrors.IsBadRequest(answer.Err) || apierrors.IsNotFound(answer.Err), "got %v", answer.Err)
			// This cluster has the newest CRDs. test/releases sends the examples to the older ones.
			older := pinsKubeRay.MatchString(s.PolicyFile()) && strings.Contains(answer.Err.Error(), "unknown field")
			// A key repeated with the same value loses nothing, and only strict field validation refuses it.
			repeated := s.bad && s.Rule == check.RepeatedKey && strings.Contains(answer.Err.Error(), "already set in map")
			assert.True(c, older || repeated || slices.ContainsFunc(offline.findings, predictsRefusal), "the API server says: %v\noffline: %v", answer.Err, offline.findings)
			return
		}
		assert.ElementsMatch(c, withoutInnerLines(offline.findings), withoutInnerLines(answer.Findings), "offline, then the webhook")
		assert.Equal(c, offline.changes, answer.Changes, "offline, then the webhook")
		assert.Equal(c, offline.fails, answer.Denied, "offline, then the webhook")
	}, cacheLag, 100*time.Millisecond)
	if stored != nil {
		assert.Equal(t, unmutated(t, &offline.mutated), contentOf(stored))
	}
}

var pinsKubeRay = regexp.MustCompile(`(?s)kuberay:.*version:`)

func predictsRefusal(f gate.Finding) bool {
	return f.Severity == finding.Error && (strings.HasPrefix(f.Rule, "schema-") || f.Rule == "input-syntax")
}

// Each front end has its own way to name a line inside embedded YAML, and the command mostly points at the file's.
var innerLine = regexp.MustCompile(`^(\S+)(?: line \d+|: line \d+ of the embedded YAML): `)

func withoutInnerLines(findings []gate.Finding) []gate.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Text = innerLine.ReplaceAllString(f.Text, "$1: ")
	}
	return findings
}
