package gate

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
)

// Answer is what a client learns from one request.
type Answer struct {
	// Err is the request's error, whoever refused it. Denied says that raygate did.
	Err    error
	Denied bool
	// Findings holds raygate's errors, then its warnings.
	Findings []Finding
	// Changes holds raygate's reports of its mutations, and Others the warnings that are not raygate's.
	Changes, Others []string
}

// Finding is a finding as the webhook words it.
type Finding struct {
	Rule     string
	Severity finding.Severity
	// Text is "field: message; fix: fix".
	Text string
}

// Rules returns the rule of each finding.
func (a Answer) Rules() []string {
	var rules []string
	for _, f := range a.Findings {
		rules = append(rules, f.Rule)
	}
	return rules
}

var findingPattern = regexp.MustCompile(`^\[([a-z0-9-]+)\] (.*)$`)

// Ask makes one request, through any account, and sorts what comes back.
func Ask(ctx context.Context, request func(context.Context) error) Answer {
	var warnings []string
	a := Answer{Err: request(cluster.CollectWarnings(ctx, &warnings))}
	if refusal, ok := errors.AsType[*apierrors.StatusError](a.Err); ok && strings.Contains(refusal.Error(), `.raygate.io" denied the request`) {
		a.Denied = true
		for _, cause := range refusal.Status().Details.Causes {
			text := cause.Message
			if cause.Field != "" {
				text = cause.Field + ": " + text
			}
			a.Findings = append(a.Findings, Finding{string(cause.Type), finding.Error, text})
		}
	}
	for _, warning := range warnings {
		if match := findingPattern.FindStringSubmatch(warning); match != nil {
			a.Findings = append(a.Findings, Finding{match[1], finding.Warning, match[2]})
		} else if change, ok := strings.CutPrefix(warning, "raygate "); ok {
			a.Changes = append(a.Changes, change)
		} else {
			a.Others = append(a.Others, warning)
		}
	}
	return a
}

// Create creates an object, which then holds what the API server stored.
func Create(t testing.TB, account *cluster.Account, object *fixture.Object, options ...client.CreateOption) Answer {
	return Ask(t.Context(), func(ctx context.Context) error { return account.Client.Create(ctx, object, options...) })
}

// AwaitQueue waits until raygate's caches hold a healthy queue, such as fixture.Queue makes.
func (g *Gate) AwaitQueue(t testing.TB, namespace, name string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		probe := fixture.RayCluster(namespace, fixture.Set("metadata.name", "probe"), fixture.Set(fixture.QueueLabel, name))
		answer := Create(t, g.cluster.Account, probe, client.DryRunAll)
		require.NoError(c, answer.Err)
		assert.Empty(c, answer.Findings)
		assert.Equal(c, true, fixture.Get(probe, "spec.suspend"))
	}, process.Patience, 100*time.Millisecond)
}
