//go:build e2e

package why

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/gate"
	"raygate.io/raygate/test/internal/release"
)

var patience = flag.Duration("patience", time.Minute, "how long the controllers get to bring a state about")

// In warn mode the webhook lets through what it would otherwise keep from getting stuck.
const values = `
policy:
  mode: warn
  overrides:
  - {namespaces: [enforce-*], mode: enforce}
`

// The tenant's role is Kubernetes' view and Kueue's batch-user, as far as raygate reads them. It is bound per namespace.
const roles = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: tenant}
rules:
- {apiGroups: [ray.io], resources: ["*"], verbs: [get, list]}
- {apiGroups: [kueue.x-k8s.io], resources: [workloads, localqueues], verbs: [get, list]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, list]}
- {apiGroups: [""], resources: [pods, events, configmaps, serviceaccounts, resourcequotas, limitranges, persistentvolumeclaims, namespaces], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: guest}
rules:
- {apiGroups: [ray.io], resources: [rayjobs], verbs: [get]}
`

var (
	kube          *cluster.Cluster
	raygate       *gate.Gate
	tenant, guest *cluster.Account
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(c *cluster.Cluster) (err error) {
		kube = c
		ctx := context.Background()
		if err := c.StartControllers(); err != nil {
			return err
		}
		if err := release.StartStack(ctx, c, dashboard()); err != nil {
			return err
		}
		if raygate, err = gate.Install(ctx, c, values); err != nil {
			return err
		}
		if tenant, err = c.User("tenant"); err != nil {
			return err
		}
		if guest, err = c.User("guest"); err != nil {
			return err
		}
		return c.Apply(ctx, "", roles)
	})
}

// dashboard answers for Ray. A job's id is its status, and every Serve application has failed to import.
func dashboard() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/jobs/{id}", func(w http.ResponseWriter, r *http.Request) {
		if id := r.PathValue("id"); id == strings.ToUpper(id) {
			fmt.Fprintf(w, `{"status": %q, "message": "the mock's job is %s"}`, id, id)
		} else {
			http.NotFound(w, r)
		}
	})
	routes.HandleFunc("/api/serve/applications/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"applications": {"app": {"status": "DEPLOY_FAILED", "message": "Traceback:\nModuleNotFoundError: No module named 'app'"}}}`)
	})
	return routes
}
