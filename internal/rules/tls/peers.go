package tls

import (
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// peer is a container that speaks gRPC to the GCS: a group's Ray container, or the autoscaler. A submitter is none,
// since it speaks HTTP to the dashboard.
type peer struct {
	*corev1.Container
	// group is the one in whose pods it runs.
	group      workload.Group
	autoscaler bool
	// path has the container's fields below it.
	path finding.Path
	// stock says that neither the image nor a command can add variables or files.
	stock bool
	// dormant says that its group has no pods.
	dormant bool
}

func (p peer) String() string {
	if p.autoscaler {
		return "the autoscaler"
	}
	return check.GroupName(p.group)
}

func (p peer) isWorker() bool { return p.group.Worker != nil }

// usesTLS reads RAY_USE_TLS as Ray does, and reports whether its value is known.
func (p peer) usesTLS() (on, known bool) {
	v := facts.VariableOf(p.Container, utils.RAY_USE_TLS)
	return v.Known && (v.Value == "1" || strings.EqualFold(v.Value, "true")), v.Known
}

// at reports a fault in a field of the peer.
func (p peer) at(report *check.Reporter, field, format string, args ...any) *check.Finding {
	f := report.At(p.path.Child(field), format, args...)
	f.Dormant = p.dormant && f.Severity == finding.Error
	return f
}

func groupPeer(obj *facts.Object, g workload.Group) peer {
	ray := g.Ray()
	return peer{
		Container: ray, group: g, path: g.Path.Child("template.spec.containers[0]"), dormant: obj.Cluster.MostPods(g) == 0,
		stock: obj.Image(ray.Image).Official && len(ray.Command)+len(ray.Args) == 0 && (ray.Lifecycle == nil || ray.Lifecycle.PostStart == nil),
	}
}

// peers returns the head, then the autoscaler, then the worker groups.
func peers(obj *facts.Object) []peer {
	all := []peer{groupPeer(obj, obj.Cluster.Head())}
	if obj.Cluster.Autoscaling() {
		// It inherits the head's image, and nothing else.
		c, options := obj.Cluster.Autoscaler(), ptr.Deref(obj.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
		c.Env, c.EnvFrom, c.VolumeMounts = options.Env, options.EnvFrom, options.VolumeMounts
		all = append(all, peer{
			Container: &c, group: obj.Cluster.Head(), autoscaler: true, path: obj.Cluster.Path.Child("autoscalerOptions"),
			stock: obj.Image(c.Image).Official && !obj.CustomAutoscaler(),
		})
	}
	for _, g := range obj.Cluster.Workers() {
		if g.Ray() != nil {
			all = append(all, groupPeer(obj, g))
		}
	}
	return all
}

func mentions(env []corev1.EnvVar, prefixes ...string) bool {
	for i := range env {
		for _, prefix := range prefixes {
			if strings.HasPrefix(env[i].Name, prefix) {
				return true
			}
		}
	}
	return false
}

// setsUpTLS picks the clusters in which some peer has a variable for TLS. Under tlsOptions, KubeRay sets up every peer itself.
func setsUpTLS(obj *facts.Object) bool {
	if !obj.OwnsCluster() || obj.Cluster.Head().Ray() == nil {
		return false
	}
	if managed := obj.Cluster.TLSOptions; managed != nil && ptr.Deref(managed.Enabled, false) {
		return false
	}
	has := func(env []corev1.EnvVar) bool { return mentions(env, utils.RAY_USE_TLS, "RAY_TLS_") }
	options := obj.Cluster.AutoscalerOptions
	return options != nil && has(options.Env) || slices.ContainsFunc(obj.Groups(), func(g workload.Group) bool { return g.Ray() != nil && has(g.Ray().Env) })
}
