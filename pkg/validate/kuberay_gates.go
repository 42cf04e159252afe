package validate

import (
	"sync"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/finding"
)

// KubeRay's Validate functions read global feature gates, which cannot follow a policy that changes. So all
// are turned on for good, and featureGates judges the ones that the policy turns off.
var openGates = sync.OnceFunc(func() {
	err := utilfeature.DefaultMutableFeatureGate.SetFromMap(map[string]bool{"AllAlpha": true, "AllBeta": true})
	if err != nil {
		panic(err)
	}
})

func featureGates(c *check) {
	if len(c.Policy.KubeRay.FeatureGates) == 0 {
		return
	}
	need := func(used bool, gate featuregate.Feature, field finding.Path) {
		if used && !c.Policy.KubeRay.GateOn(string(gate)) {
			c.report(field, "this needs KubeRay's feature gate %s, which the policy says is off", gate).fix("remove it, or turn the gate on in the operator and the policy")
		}
	}
	need(c.Cron != nil, features.RayCronJob, "kind")
	if c.Job != nil {
		need(c.Job.DeletionStrategy != nil, features.RayJobDeletionPolicy, c.Job.Path.Child("deletionStrategy"))
	}
	if c.Cluster == nil {
		return
	}
	spec, path := c.Cluster.RayClusterSpec, c.Cluster.Path
	need(spec.HistoryServerOptions != nil, features.RayClusterHistoryServer, path.Child("historyServerOptions"))
	need(spec.NetworkPolicy != nil, features.RayClusterNetworkPolicy, path.Child("networkPolicy"))
	need(spec.TLSOptions != nil, features.RayClusterMTLS, path.Child("tlsOptions"))
	if ft := spec.GcsFaultToleranceOptions; ft != nil {
		need(ft.Backend == rayv1.GcsFTBackendRocksDB, features.GCSFaultToleranceEmbeddedStorage, path.Child("gcsFaultToleranceOptions.backend"))
		need(ft.ActivePassiveHeadOptions != nil && ptr.Deref(ft.ActivePassiveHeadOptions.Enabled, false),
			features.GCSFaultToleranceActivePassiveHead, path.Child("gcsFaultToleranceOptions.activePassiveHeadOptions"))
	}
	for _, g := range c.Cluster.Workers() {
		need(len(g.Worker.LabelRefs) > 0, features.NodeLabelDelivery, g.Path.Child("labelRefs"))
		need(ptr.Deref(g.Worker.Suspend, false), features.RayJobDeletionPolicy, g.Path.Child("suspend"))
	}
}
