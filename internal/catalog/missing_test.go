package catalog

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"raygate.io/raygate/pkg/validate"
)

// Each example leads its rule past the rule's first conditions, which a random object seldom gets past.
func TestNoRuleFailsOnAnExampleWithoutContainers(t *testing.T) {
	for _, text := range []string{"head.template: {}", "headPod.containers: []", "worker.template: {}"} {
		var change yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte(text), &change))
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			for _, e := range Examples() {
				bad := *change.Content[0]
				bad.Content = slices.Concat(e.Bad.Content, bad.Content)
				e.Bad = bad
				findings, err := e.Findings(true)
				require.NoError(t, err)
				for _, f := range findings {
					assert.False(t, f.Rule == validate.InternalError && e.Rule != validate.InternalError, "%s: %s", e.Rule, f.Message)
				}
			}
		})
	}
}
