package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/test/internal/tools"
)

// StartControllers makes the cluster admit and place pods as a cloud's does: it turns on the admission plug-ins for
// ServiceAccounts and devices' tolerations, and runs the scheduler and the controller manager. No container ever starts.
func (c *Cluster) StartControllers() error {
	c.StopAPIServer()
	c.plane.APIServer.Configure().Disable("disable-admission-plugins").Set("enable-admission-plugins", "ExtendedResourceToleration")
	if err := c.StartAPIServer(); err != nil {
		return err
	}
	for name, extra := range map[string][]string{
		"kube-scheduler": nil, "kube-controller-manager": {"--controllers=serviceaccount,resourcequota,job"},
	} {
		program, err := tools.Path(name)
		if err != nil {
			return err
		}
		args := []string{"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000"}
		if _, err := c.Scope.Start(nil, program, append(args, extra...)...); err != nil {
			return err
		}
	}
	return nil
}

// AddNode creates a node that is ready, with its status and only its own taints.
func (c *Cluster) AddNode(ctx context.Context, node *corev1.Node) error {
	taints := node.Spec.Taints
	if err := c.Client.Create(ctx, node); err != nil {
		return err
	}
	node.Spec.Taints = taints
	return c.Client.Update(ctx, node)
}
