package release

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
)

// StartKueue installs the default manifests of the Kueue module in a folder, and runs its manager with their
// ServiceAccount and configuration. The edits apply to that configuration.
func StartKueue(ctx context.Context, c *cluster.Cluster, module, binary string, edits ...fixture.Edit) (*process.Process, error) {
	manifests, err := c.Kubectl(ctx, "", "kustomize", filepath.Join(module, "config", "default"))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, manifests)
	}
	r, err := New(ctx, c, "kueue-system")
	if err != nil {
		return nil, err
	}
	if err := r.Apply(ctx, manifests); err != nil {
		return nil, err
	}
	certs, mountErr := r.Mount(ctx, "cert")
	account, accountErr := r.Account()
	health, healthErr := process.FreeAddress()
	host, port, addressErr := net.SplitHostPort(r.Address)
	text, readErr := os.ReadFile(filepath.Join(module, "config", "components", "manager", "controller_manager_config.yaml"))
	shipped, decodeErr := cluster.Decode(string(text))
	if err := errors.Join(mountErr, accountErr, healthErr, addressErr, readErr, decodeErr); err != nil {
		return nil, err
	}
	config := fixture.Manifest(fixture.With(fixture.With(shipped[0],
		fixture.Set("webhook", fmt.Sprintf("{host: %q, port: %s, certDir: %q}", host, port, certs)),
		fixture.Set("health.healthProbeBindAddress", health),
		fixture.Set("metrics.bindAddress", `"0"`),
		fixture.Set("leaderElection.leaderElect", "false"),
		fixture.Set("clientConnection.qps", "-1"),
		fixture.Set("featureGates.VisibilityOnDemand", "false")), edits...))
	file := c.Scope.Path("kueue.yaml")
	// raygate reads the configuration from the ConfigMap, so the two must agree.
	configMap := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s: %q}}", platform.KueueConfigMap, platform.KueueConfigKey, config)
	if err := errors.Join(os.WriteFile(file, []byte(config), 0o600), c.Apply(ctx, r.namespace, configMap)); err != nil {
		return nil, err
	}
	p, err := c.Scope.Start([]string{"KUBECONFIG=" + account.Kubeconfig, "NAMESPACE=" + r.namespace}, binary, "--config="+file)
	if err != nil {
		return nil, err
	}
	return p, p.WaitReady(health)
}
