//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"raygate.io/raygate/test/internal/release"
)

const operatorNamespace, operatorName = release.OperatorNamespace, release.OperatorName

// renamedRole is a copy of the operator's ClusterRole, under a name by which raygate cannot know it.
const renamedRole = "ray-controller"

func installKubeRay(ctx context.Context) (*release.KubeRay, error) {
	// KubeRay ends a job once Ray reports success and the submitter has finished. Tests decide the second.
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/jobs/{id}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status": "SUCCEEDED"}`) })
	k, err := release.StartKubeRay(ctx, kube, routes)
	if err != nil {
		return nil, err
	}
	return k, kube.Apply(ctx, "", strings.Replace(k.Role, "name: "+operatorName, "name: "+renamedRole, 1))
}
