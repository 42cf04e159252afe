//go:build e2e

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDemoShowsOneMutatedOneWarnedOneDeniedAndOneStuck(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out), &out)
	sections := strings.Split(out.String(), "\n# ")
	require.Len(t, sections, 5)
	mutated, warned, denied := sections[1], sections[2], sections[3]

	assert.Contains(t, mutated, "rayjob.ray.io/train created")
	assert.Regexp(t, `QUEUE +SUSPEND +SHUTDOWN\ndefault +true +true\n`, mutated)
	assert.NotContains(t, mutated, "Warning: [")

	assert.Contains(t, warned, "raycluster.ray.io/notebook created")
	assert.Equal(t, 1, strings.Count(warned, "Warning: ["), warned)

	assert.Contains(t, denied, "denied the request")
	assert.Contains(t, denied, "[version-worker-mismatch]")

	assert.Regexp(t, `RayJob default/tune is waiting: .*short of \S+ cpu`, sections[4])
}
