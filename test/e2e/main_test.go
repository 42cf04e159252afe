//go:build e2e

package e2e

import (
	"context"
	"testing"

	"golang.org/x/sync/errgroup"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/gate"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/release"
)

// values gives the chart a policy in which a namespace's prefix picks the behaviour.
const values = `
policy:
  overrides:
  - {namespaces: [warn-*], mode: warn}
  - {namespaces: [warn-unmutated-*], defaults: {shutdownAfterJobFinishes: false, submitter: false}}
  - {namespaces: [strict-*], kueue: {whenNoQueue: deny}}
  - {namespaces: [services-*], kueue: {whenNoQueue: deny, queueServices: true}}
  - {namespaces: [deadline-*], limits: {maxActiveDeadlineSeconds: 600}}
  - {namespaces: [deadline-deny-*], scheduledJobs: deny}
  - {namespaces: [excepted-*], limits: {maxWorkers: 1}}
  exceptions:
  - {rules: [limit-workers], objects: [{kind: RayJob, namespace: excepted-*}], reason: test, expires: 2999-01-01}
  custom:
  - id: no-spot-toleration
    expression: groups.all(g, g.template.spec.?tolerations.orValue([]).all(t, t.?key.orValue('') != 'spot'))
    message: only Kueue may put pods on spot nodes
    onError: deny
`

// Tests that change these do not call t.Parallel, and so run while the others wait.
var (
	kube     *cluster.Cluster
	raygate  *gate.Gate
	operator *release.KubeRay
	manager  *process.Process
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(c *cluster.Cluster) (err error) {
		kube = c
		ctx := context.Background()
		var group errgroup.Group
		group.Go(func() (err error) {
			operator, err = installKubeRay(ctx)
			return err
		})
		group.Go(func() (err error) {
			manager, err = installKueue(ctx)
			return err
		})
		if err := group.Wait(); err != nil {
			return err
		}
		raygate, err = gate.Install(ctx, c, values)
		return err
	})
}
