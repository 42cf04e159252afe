package server

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/pkg/policy"
)

func TestPolicyFile(t *testing.T) {
	const header = "apiVersion: raygate.io/v1\nkind: Policy\n"
	path, m := filepath.Join(t.TempDir(), "policy.yaml"), newMetrics()
	require.NoError(t, os.WriteFile(path, []byte(header+"mode: audit"), 0o600))
	p, err := loadPolicy(path, m, slog.New(slog.DiscardHandler))
	require.NoError(t, err)

	for _, step := range []struct {
		name, text        string
		polls             int
		mode              policy.Mode
		current, failures float64
	}{
		{"caught half written", header, 1, policy.Audit, 1, 0},
		{"finished", header + "mode: warn", 2, policy.Warn, 1, 0},
		{"broken, and counted once", header + "mode: [", 5, policy.Warn, 0, 1},
		{"put back", header + "mode: warn", 2, policy.Warn, 1, 1},
		{"removed", "", 2, policy.Warn, 0, 2},
		{"written again", header + "mode: enforce", 2, policy.Enforce, 1, 2},
	} {
		if step.text == "" {
			require.NoError(t, os.Remove(path))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(step.text), 0o600))
		}
		for range step.polls {
			p.poll()
		}
		assert.Equal(t, step.mode, p.current.Load().Mode, step.name)
		assert.InDelta(t, step.current, testutil.ToFloat64(m.policyCurrent), 0, step.name)
		assert.InDelta(t, step.failures, testutil.ToFloat64(m.reloads.WithLabelValues("failure")), 0, step.name)
	}
}
