package rules_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiserver/pkg/util/feature"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/workload"
)

// The rules themselves are tested by their examples, in package catalog.

// eachExample calls test with a function that reads an example's bad object anew.
func eachExample(t *testing.T, test func(t *testing.T, read func() *facts.Object)) {
	for _, e := range catalog.Examples() {
		data, err := yaml.YAMLToJSON([]byte(e.Object(true)))
		if _, unreadable := workload.Decode("ray.io/v1", e.Kind, data); err != nil || unreadable != nil {
			continue // These are the readers' examples.
		}
		p, err := engine.ParsePolicy([]byte(e.PolicyFile()))
		require.NoError(t, err)
		t.Run(e.Rule, func(t *testing.T) {
			test(t, func() *facts.Object {
				w, err := workload.Decode("ray.io/v1", e.Kind, data)
				require.NoError(t, err)
				return facts.Of(w, facts.Inputs{Policy: p, State: &state.Snapshot{}})
			})
		})
	}
}

func runInOrder(obj *facts.Object, order []int) map[string][]check.Finding {
	found := map[string][]check.Finding{}
	for _, i := range order {
		family := rules.Families[slices.IndexFunc(rules.Families, func(f check.Family) bool {
			return slices.ContainsFunc(f.Rules, func(r check.Rule) bool { return r.ID == rules.All[i].ID })
		})]
		if family.For(obj) != nil {
			var report check.Reporter
			report.Run(&rules.All[i], obj)
			found[rules.All[i].ID] = report.Take()
		}
	}
	return found
}

func TestRulesDoNotDependOnTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	eachExample(t, func(t *testing.T, read func() *facts.Object) {
		one, another := random.Perm(len(rules.All)), random.Perm(len(rules.All))
		assert.Equal(t, runInOrder(read(), one), runInOrder(read(), another))
	})
}

func TestRulesLeaveTheObjectAsItIs(t *testing.T) {
	eachExample(t, func(t *testing.T, read func() *facts.Object) {
		judged := read()
		rules.Run(judged, never)
		assert.Equal(t, read().Workload, judged.Workload)
	})
}

func TestRulesLeaveTheProcessFeatureGatesAlone(t *testing.T) {
	eachExample(t, func(_ *testing.T, read func() *facts.Object) { rules.Run(read(), never) })
	for gate, spec := range feature.DefaultMutableFeatureGate.GetAll() {
		assert.Equal(t, spec.Default, feature.DefaultFeatureGate.Enabled(gate), gate)
	}
}

func never() bool { return false }
