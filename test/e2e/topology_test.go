//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// In warn mode raygate lets each object through to Kueue's webhook, which must refuse just those that raygate said it would.
func TestTopologyAgreesWithKueue(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "warn", nil)
	s.addQueue("batch")
	random := rand.New(rand.NewPCG(16, 7))
	const trials = 400
	refused := 0
	for range trials {
		build := []fixture.Builder{fixture.RayJob, fixture.RayCluster}[random.IntN(2)]
		object := fixture.With(build(s.name, queued, fixture.Groups(2)), topologyEdits(random)...)
		answer := gate.Create(t, kube.Account, object.DeepCopy(), client.DryRunAll)
		require.False(t, answer.Denied)
		if answer.Err != nil {
			refused++
			require.ErrorContains(t, answer.Err, `.kb.io" denied the request`)
		}
		require.Equal(t, answer.Err != nil, slices.Contains(answer.Rules(), "kueue-topology-invalid"), "Kueue says %v of\n%s", answer.Err, fixture.Manifest(object))
	}
	t.Logf("Kueue refused %d of %d", refused, trials)
	assert.InDelta(t, trials/2, refused, trials/3, "both verdicts must be common")
}

// topologyEdits gives the head and two groups a sound request each, and then spoils one or two annotations, or none.
func topologyEdits(random *rand.Rand) (all []fixture.Edit) {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	groups := []string{"cluster.headGroupSpec", "cluster.workerGroupSpecs[0]", "cluster.workerGroupSpecs[1]"}
	annotate := func(group, name, value string) {
		all = append(all, set(fmt.Sprintf("%s.template.metadata.annotations[kueue.x-k8s.io/podset-%s]", group, name), strconv.Quote(value)))
	}
	for _, group := range groups[1:] {
		all = append(all, set(group+".replicas", pick("1", "2", "4")), set(group+".maxReplicas", "4"), set(group+".numOfHosts", pick("1", "1", "2")))
	}
	level, alone := pick("required-topology", "preferred-topology"), random.IntN(len(groups))
	paired := random.IntN(2) == 0
	for i, group := range groups {
		switch {
		case paired && i != alone:
			annotate(group, level, "example.com/rack")
			annotate(group, "group-name", "ray")
		case i > 0 && random.IntN(2) == 0:
			annotate(group, "slice-required-topology", "example.com/rack")
			annotate(group, "slice-size", pick("1", "2"))
		case random.IntN(2) == 0:
			annotate(group, level, "example.com/block")
		}
	}
	for range random.IntN(3) {
		switch group := pick(groups...); random.IntN(4) {
		case 0:
			annotate(group, pick("required-topology", "preferred-topology", "slice-required-topology"), pick("example.com/rack", "zone", "", "a b"))
		case 1:
			annotate(group, "unconstrained-topology", pick("true", "False", "yes"))
		case 2:
			annotate(group, "slice-size", pick("0", "1", "4", "8", "two"))
		default:
			annotate(group, "group-name", pick("ray", "other", "7"))
		}
	}
	return all
}
