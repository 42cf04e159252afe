package lint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
)

func TestThePolicyAppliesToTheReadersFindings(t *testing.T) {
	const queue = "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: q, namespace: ml}, spec: {clusterQueue: []}}"
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	for _, tc := range []struct{ input, policy, want string }{
		{deep, "", "error input-limit"},
		{deep, "mode: warn", "warning input-limit"},
		{deep, `exceptions: [{rules: [input-limit], objects: [{name: "*"}], reason: r}]`, ""},
		{"a: b: c", "mode: warn", "error input-syntax"},
		{queue, "", "warning input-unreadable"},
		{queue, "overrides: [{namespaces: [ml], rules: {input-unreadable: error}}]", "error input-unreadable"},
		{queue, "exceptions: [{rules: [input-unreadable], objects: [{name: q}], reason: r}]", ""},
	} {
		p, err := engine.ParsePolicy([]byte(tc.policy))
		require.NoError(t, err)
		sources, err := manifest.Find([]string{"-"}, strings.NewReader(tc.input), false)
		require.NoError(t, err)
		r, err := (&lint.Linter{Engine: engine.Engine{Policy: p, Store: &inventory.Store{}}, Schema: schema.Builtin()}).Check(sources, nil)
		require.NoError(t, err)
		var found []string
		for _, f := range r.Findings {
			found = append(found, string(f.Severity)+" "+f.Rule)
		}
		assert.Equal(t, tc.want, strings.Join(found, ", "), tc.policy)
	}
}
