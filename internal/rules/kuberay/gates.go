package kuberay

import (
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	"k8s.io/component-base/featuregate"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
)

var kuberayFeatureGate = check.Rule{
	ID:       "kuberay-feature-gate",
	Severity: finding.Error,
	Summary:  "The object uses a feature whose gate the policy's kuberay.featureGates turns off.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if len(obj.Policy().KubeRay.FeatureGates) == 0 {
			return
		}
		need := func(used bool, gate featuregate.Feature, field finding.Path) {
			if used && !obj.Policy().KubeRay.GateOn(string(gate)) {
				report.At(field, "this needs KubeRay's feature gate %s, which the policy says is off", gate).Fix("remove it, or turn the gate on in the operator and the policy")
			}
		}
		need(obj.Cron != nil, features.RayCronJob, "kind")
		if obj.Job != nil {
			need(obj.Job.DeletionStrategy != nil, features.RayJobDeletionPolicy, obj.Job.Path.Child("deletionStrategy"))
		}
		if obj.Cluster == nil {
			return
		}
		spec, path := obj.Cluster.RayClusterSpec, obj.Cluster.Path
		need(spec.HistoryServerOptions != nil, features.RayClusterHistoryServer, path.Child("historyServerOptions"))
		need(spec.NetworkPolicy != nil, features.RayClusterNetworkPolicy, path.Child("networkPolicy"))
		need(spec.TLSOptions != nil, features.RayClusterMTLS, path.Child("tlsOptions"))
		if ft := spec.GcsFaultToleranceOptions; ft != nil {
			need(ft.Backend == rayv1.GcsFTBackendRocksDB, features.GCSFaultToleranceEmbeddedStorage, path.Child("gcsFaultToleranceOptions.backend"))
			need(ft.ActivePassiveHeadOptions != nil && ptr.Deref(ft.ActivePassiveHeadOptions.Enabled, false),
				features.GCSFaultToleranceActivePassiveHead, path.Child("gcsFaultToleranceOptions.activePassiveHeadOptions"))
		}
		for _, g := range obj.Cluster.Workers() {
			need(len(g.Worker.LabelRefs) > 0, features.NodeLabelDelivery, g.Path.Child("labelRefs"))
			need(ptr.Deref(g.Worker.Suspend, false), features.RayJobDeletionPolicy, g.Path.Child("suspend"))
		}
	},
}
