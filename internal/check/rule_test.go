package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

func emptyObject(t *testing.T) *facts.Object {
	w, err := workload.Decode("ray.io/v1", workload.RayCluster, []byte("{}"))
	require.NoError(t, err)
	return facts.Of(w, facts.Inputs{Policy: policy.Default(), State: &state.Snapshot{}})
}

func TestAPanicIsAWarningAndTheOtherRulesStillDecide(t *testing.T) {
	var report Reporter
	report.Run(&Rule{ID: "broken", Severity: finding.Error, Check: func(*facts.Object, *Reporter) { panic("out of range") }}, emptyObject(t))
	report.Run(&Rule{ID: "sound", Severity: finding.Error, Check: func(_ *facts.Object, r *Reporter) { r.At("spec", "missing") }}, emptyObject(t))
	findings := report.Take()
	require.Len(t, findings, 2)
	assert.Equal(t, []any{InternalError, finding.Warning, "sound", finding.Error},
		[]any{findings[0].Rule, findings[0].Severity, findings[1].Rule, findings[1].Severity})
	assert.Contains(t, findings[0].Message, "broken")
}

func TestEachRulesFindingsAreBounded(t *testing.T) {
	var report Reporter
	noisy := &Rule{ID: "noisy", Severity: finding.Warning, Check: func(_ *facts.Object, r *Reporter) {
		for range 2 * MaxFindings {
			r.At("spec", "again").Fix("stop")
		}
	}}
	report.Run(noisy, emptyObject(t))
	report.Run(noisy, emptyObject(t))
	assert.Len(t, report.Take(), 2*MaxFindings)
}
