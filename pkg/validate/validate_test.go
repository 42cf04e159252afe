package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
	"raygate.io/raygate/pkg/workload"
)

// The rules themselves are tested by their examples, in internal/catalog.

func emptyCheck(t *testing.T) *check {
	w, err := workload.Decode("ray.io/v1", workload.RayCluster, []byte("{}"))
	require.NoError(t, err)
	return newCheck(Input{Workload: w, Policy: policy.Default(), Store: &inventory.Store{}})
}

func TestAPanicIsAWarningAndTheOtherRulesStillDecide(t *testing.T) {
	c := emptyCheck(t)
	c.run(&Rule{"broken", deny, "", func(*check) { panic("out of range") }, always})
	c.run(&Rule{"sound", deny, "", missingSpec, always})
	require.Len(t, c.findings, 2)
	assert.Equal(t, []any{InternalError, finding.Warning, "sound", finding.Error},
		[]any{c.findings[0].Rule, c.findings[0].Severity, c.findings[1].Rule, c.findings[1].Severity})
	assert.Contains(t, c.findings[0].Message, "broken")
}

func TestEachRulesFindingsAreBounded(t *testing.T) {
	c := emptyCheck(t)
	noisy := &Rule{"noisy", warn, "", func(c *check) {
		for range 2 * maxFindings {
			c.report("spec", "again").fix("stop")
		}
	}, always}
	c.run(noisy)
	c.run(noisy)
	assert.Len(t, c.findings, 2*maxFindings)
}
