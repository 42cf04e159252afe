package images_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/gate"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/registry"
)

// The chart is installed once without a lock, and each example's then reaches the replica without a restart.
func TestWebhookFollowsTheChartsLock(t *testing.T) {
	t.Parallel()
	c, err := cluster.Start()
	require.NoError(t, err)
	t.Cleanup(c.Stop)
	raygate, err := gate.Install(t.Context(), c, "")
	require.NoError(t, err)
	require.NoError(t, c.Apply(t.Context(), "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+catalog.Namespace+"}}"))
	upgrade := func(policy, lock string) {
		policy = strings.ReplaceAll("\n"+cmp.Or(policy, "mode: enforce"), "\n", "\n  ")
		require.NoError(t, raygate.Upgrade(t.Context(), fmt.Sprintf("lock: %q\npolicy:%s", lock, policy)))
	}
	agrees := func(e catalog.Example) {
		for _, bad := range []bool{true, false} {
			offline, err := e.Findings(bad)
			require.NoError(t, err)
			objects, err := cluster.Decode(e.Object(bad))
			require.NoError(t, err)
			require.EventuallyWithT(t, func(collect *assert.CollectT) {
				answer := gate.Create(t, c.Account, objects[0].DeepCopy(), client.DryRunAll)
				require.Len(collect, answer.Findings, len(offline), "%s: %v", e.Rule, answer)
				for _, f := range offline {
					assert.True(collect, slices.ContainsFunc(answer.Findings, func(got gate.Finding) bool {
						return got.Rule == f.Rule && got.Severity == f.Severity && strings.Contains(got.Text, strings.TrimPrefix(f.Message, "line 1 of the embedded YAML: "))
					}), "offline: %v\nwebhook: %v", f, answer)
				}
			}, process.Patience, 100*time.Millisecond)
		}
	}
	var last catalog.Example
	for _, e := range catalog.Examples() {
		// TestParity, in test/webhook, covers how the cluster's other objects reach the rules.
		if e.Lock == nil || e.Context != nil {
			continue
		}
		if e.LockFile() != last.LockFile() || e.PolicyFile() != last.PolicyFile() {
			upgrade(e.PolicyFile(), e.LockFile())
		}
		agrees(e)
		last = e
	}
	require.NotNil(t, last.Lock)

	upgrade(last.PolicyFile(), last.LockFile()[:40])
	require.Eventually(t, func() bool {
		metrics, err := raygate.Metrics()
		return err == nil && strings.Contains(metrics, "raygate_lock_current 0")
	}, process.Patience, 100*time.Millisecond)
	agrees(last)

	w := newWorld(t, false)
	w.push("ml/app:v1", w.withRay("2.54.0"))
	w.push("ml/app:v2", w.withRay("2.47.1"))
	require.NoError(t, c.Apply(t.Context(), catalog.Namespace, registry.Cluster(w.ref("ml/app:v1"), w.ref("ml/app:v2"))))
	assert.Zero(t, w.Requests.Load(), "the webhook called the registry")
	assert.Contains(t, w.run(0, "audit", "--kubeconfig", c.Kubeconfig), "Ray version unknown in 1 object")
	w.run(0, "images", "lock", "--cluster", "--kubeconfig", c.Kubeconfig)
	assert.Contains(t, w.run(1, "audit", "--kubeconfig", c.Kubeconfig), "runs Ray 2.47.1 but the head runs 2.54.0")
}
