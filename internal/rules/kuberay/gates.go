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
	Summary:  "The object uses a feature whose gate is off, by the policy's kuberay.featureGates or the operator's flags. Where only the release's default is known, this is a warning.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		need := func(used bool, gate featuregate.Feature, parent finding.Path, name string) {
			if !used {
				return
			}
			field := parent.Child(name)
			switch on, certain := obj.KubeRayGate(gate); {
			case on:
			case !obj.Policy().KubeRay.GateOn(string(gate)):
				report.At(field, "this needs KubeRay's feature gate %s, which the policy says is off", gate).Fix("remove it, or turn the gate on in the operator and the policy")
			case certain:
				report.At(field, "this needs the feature gate %s, which is off in the operator, %s", gate, obj.Platform().KubeRay.Name()).
					Fix("remove it, or add %s=true to the operator's --feature-gates", gate)
			default:
				report.At(field, "this needs the feature gate %s, which is off by default in %s", gate, obj.Platform().KubeRay.Name()).
					Fix("if the operator has it on, say so under the policy's kuberay.featureGates").WarnIf(true)
			}
		}
		need(obj.Cron != nil, features.RayCronJob, "", "kind")
		if obj.Job != nil {
			need(obj.Job.DeletionStrategy != nil, features.RayJobDeletionPolicy, obj.Job.Path, "deletionStrategy")
			need(obj.Job.DeletionPolicy != "", features.RayJobDeletionPolicy, obj.Job.Path, "deletionPolicy")
		}
		if obj.Cluster == nil {
			return
		}
		spec, path := obj.Cluster.RayClusterSpec, obj.Cluster.Path
		need(spec.HistoryServerOptions != nil, features.RayClusterHistoryServer, path, "historyServerOptions")
		need(spec.NetworkPolicy != nil, features.RayClusterNetworkPolicy, path, "networkPolicy")
		need(spec.TLSOptions != nil, features.RayClusterMTLS, path, "tlsOptions")
		if ft := spec.GcsFaultToleranceOptions; ft != nil {
			need(ft.Backend == rayv1.GcsFTBackendRocksDB, features.GCSFaultToleranceEmbeddedStorage, path, "gcsFaultToleranceOptions.backend")
			need(ft.ActivePassiveHeadOptions != nil && ptr.Deref(ft.ActivePassiveHeadOptions.Enabled, false),
				features.GCSFaultToleranceActivePassiveHead, path, "gcsFaultToleranceOptions.activePassiveHeadOptions")
		}
		for _, g := range obj.Cluster.Workers() {
			need(len(g.Worker.LabelRefs) > 0, features.NodeLabelDelivery, g.Path, "labelRefs")
			need(ptr.Deref(g.Worker.Suspend, false), features.RayJobDeletionPolicy, g.Path, "suspend")
		}
	},
}
