//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

// The operator's default account, which raygate's built-in policy knows.
const operatorNamespace, operatorName = "ray-system", "kuberay-operator"

// renamedRole is a copy of the operator's ClusterRole, under a name by which raygate cannot know it.
const renamedRole = "ray-controller"

// kubeRay is the running operator.
type kubeRay struct {
	*process.Process
	binary string
	// dashboard answers for every Ray head, as the operator's HTTP proxy.
	dashboard *httptest.Server
}

func installKubeRay(ctx context.Context) (*kubeRay, error) {
	module, err := tools.ModuleDir(cluster.KubeRayModule)
	if err != nil {
		return nil, err
	}
	role, err := os.ReadFile(filepath.Join(module, "config", "rbac", "role.yaml"))
	if err != nil {
		return nil, err
	}
	renamed := strings.Replace(string(role), "name: "+operatorName, "name: "+renamedRole, 1)
	if err := kube.Apply(ctx, "", string(role)+"\n---\n"+renamed); err != nil {
		return nil, err
	}
	k := &kubeRay{}
	if k.binary, err = tools.BuildStack("kuberay", kube.Scope.Dir); err != nil {
		return nil, err
	}
	// KubeRay ends a job once Ray reports success and the submitter has finished. Tests decide the second.
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/jobs/{id}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status": "SUCCEEDED"}`) })
	k.dashboard = httptest.NewServer(routes)
	return k, k.runAs(ctx, operatorNamespace, operatorName, operatorName)
}

// runAs starts or restarts the operator under a ServiceAccount that has a ClusterRole.
func (k *kubeRay) runAs(ctx context.Context, namespace, name, role string) error {
	if k.Process != nil {
		k.Kill()
	}
	err := kube.Apply(ctx, "", fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s-%[2]s},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[3]s},
		subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]}`, namespace, name, role))
	if err != nil {
		return err
	}
	account, err := kube.ServiceAccount(namespace, name)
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
	k.Process, err = kube.Scope.Start(env, k.binary, "--metrics-addr=0", "--health-probe-bind-address="+health,
		"--enable-leader-election=false", "--reconcile-concurrency=4", "--feature-gates=RayCronJob=true")
	if err != nil {
		return err
	}
	return k.WaitReady(health)
}
