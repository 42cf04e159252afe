package release

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

// The operator's default account, which raygate's built-in policy knows. Its ClusterRole has the same name.
const (
	OperatorNamespace = "ray-system"
	OperatorName      = "kuberay-operator"
)

// KubeRay is the running operator.
type KubeRay struct {
	*process.Process
	// Role is the manifest of its ClusterRole.
	Role string

	cluster   *cluster.Cluster
	binary    string
	dashboard *httptest.Server
}

// StartKubeRay builds and runs the operator of test/stack. The handler answers for every Ray head, as the operator's HTTP proxy.
func StartKubeRay(ctx context.Context, c *cluster.Cluster, dashboard http.Handler) (*KubeRay, error) {
	module, err := tools.ModuleDir(cluster.KubeRayModule)
	if err != nil {
		return nil, err
	}
	role, err := os.ReadFile(filepath.Join(module, "config", "rbac", "role.yaml"))
	if err != nil {
		return nil, err
	}
	k := &KubeRay{Role: string(role), cluster: c}
	if err := c.Apply(ctx, "", k.Role); err != nil {
		return nil, err
	}
	if k.binary, err = tools.BuildStack("kuberay", c.Scope.Dir); err != nil {
		return nil, err
	}
	k.dashboard = httptest.NewServer(dashboard)
	return k, k.RunAs(ctx, OperatorNamespace, OperatorName, OperatorName)
}

// RunAs starts or restarts the operator under a ServiceAccount that has a ClusterRole.
func (k *KubeRay) RunAs(ctx context.Context, namespace, name, role string) error {
	if k.Process != nil {
		k.Kill()
	}
	err := k.cluster.Apply(ctx, "", fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s-%[2]s},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[3]s},
		subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]}`, namespace, name, role))
	if err != nil {
		return err
	}
	account, err := k.cluster.ServiceAccount(namespace, name)
	if err != nil {
		return err
	}
	health, err := process.FreeAddress()
	if err != nil {
		return err
	}
	env := []string{
		"KUBECONFIG=" + account.Kubeconfig, "HTTP_PROXY=" + k.dashboard.URL, "HTTPS_PROXY=" + k.dashboard.URL, "NO_PROXY=", "no_proxy=",
		// If Kueue suspends a cluster while a pod is being created, the operator waits for that pod for 30 s,
		// and by default looks again only after five minutes.
		"RAYCLUSTER_DEFAULT_REQUEUE_SECONDS_ENV=20",
	}
	k.Process, err = k.cluster.Scope.Start(env, k.binary, "--metrics-addr=0", "--health-probe-bind-address="+health,
		"--enable-leader-election=false", "--reconcile-concurrency=4", "--feature-gates=RayCronJob=true")
	if err != nil {
		return err
	}
	return k.WaitReady(health)
}
