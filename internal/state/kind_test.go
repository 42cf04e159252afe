package state

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTrimKeepsEmptySelectors(t *testing.T) {
	whole := []byte(`{"metadata": {"name": "a"}, "spec": {"podSelector": {}, "ingress": [{"from": [{"podSelector": {}}, {"namespaceSelector": {}}]}]}}`)
	trimmed, err := NetworkPolicies.Trim(whole)
	require.NoError(t, err)
	saved, err := json.Marshal(trimmed.Fields)
	require.NoError(t, err)
	before, err := NetworkPolicies.Parse(whole)
	require.NoError(t, err)
	after, err := NetworkPolicies.Parse(saved)
	require.NoError(t, err)
	assert.Equal(t, before.Value, after.Value)
}
