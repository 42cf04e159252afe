package release

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

// StartStackKueue is StartKueue for the release in test/stack, which it builds.
func StartStackKueue(ctx context.Context, c *cluster.Cluster, edits ...fixture.Edit) (*process.Process, error) {
	binary, err := tools.BuildStack("kueue", c.Scope.Dir)
	if err != nil {
		return nil, err
	}
	module, err := tools.ModuleDir(cluster.KueueModule)
	if err != nil {
		return nil, err
	}
	return StartKueue(ctx, c, module, binary, edits...)
}

// StartStack runs KubeRay and Kueue with their default settings, and returns once both take requests.
func StartStack(ctx context.Context, c *cluster.Cluster, dashboard http.Handler) error {
	var group errgroup.Group
	group.Go(func() error {
		_, err := StartKubeRay(ctx, c, dashboard)
		return err
	})
	group.Go(func() error {
		_, err := StartStackKueue(ctx, c)
		return err
	})
	return group.Wait()
}
