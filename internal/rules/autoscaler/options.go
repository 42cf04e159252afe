package autoscaler

import (
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

// v2ByEnv reports whether the head's environment turns autoscaler v2 on, as KubeRay reads it.
func v2ByEnv(obj *facts.Object) bool {
	env, _ := obj.Cluster.Head().Env(utils.RAY_ENABLE_AUTOSCALER_V2)
	return env != nil && (env.Value == "1" || env.Value == "true")
}

// KubeRay wants v2 to be asked for, although Ray has defaulted to it since 2.48.
var autoscalerV2Required = check.Rule{
	ID:            "autoscaler-v2-required",
	Severity:      finding.Error,
	With:          platform.IdleTimeoutsChecked,
	Summary:       "Per-group idle timeouts, priorities and idle termination need autoscaler v2 to be asked for.",
	KubeRayErrors: []string{"autoscaler v2 is not enabled", "requires enableInTreeAutoscaling", "requires autoscaler v2"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		v2 := utils.IsAutoscalingV2Enabled(obj.Cluster.RayClusterSpec) || v2ByEnv(obj)
		need := func(field finding.Path, feature string) {
			report.At(field, "%s needs autoscaler v2, so KubeRay refuses the spec", feature).
				Fix("set enableInTreeAutoscaling: true and autoscalerOptions.version: v2, or remove it")
		}
		if obj.Cluster.IdleTerminationOptions != nil && (!v2 || !obj.Cluster.Autoscaling()) {
			need(obj.Cluster.Path.Child("idleTerminationOptions"), "idle termination")
		}
		for _, g := range obj.Cluster.Workers() {
			if !v2 && g.Worker.IdleTimeoutSeconds != nil {
				need(g.Path.Child("idleTimeoutSeconds"), "a group's own idle timeout")
			}
			if !v2 && ptr.Deref(g.Worker.Priority, 0) != 0 {
				need(g.Path.Child("priority"), "a group's priority")
			}
		}
	},
}

var autoscalerConflict = check.Rule{
	ID:            "autoscaler-conflict",
	Severity:      finding.Error,
	Summary:       "An environment variable or a suspended group contradicts the autoscaler's settings.",
	KubeRayErrors: []string{"RAY_enable_autoscaler_v2 cannot be set", "RAY_enable_autoscaler_v2 are set", "KUBERAY_GEN_AUTOSCALER_START_CMD", "cannot be suspended with Autoscaler"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head, options := obj.Cluster.Head(), ptr.Deref(obj.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
		switch env, i := head.Env(utils.RAY_ENABLE_AUTOSCALER_V2); {
		case !obj.Cluster.Autoscaling() && v2ByEnv(obj):
			report.At(head.RayPath("env").Index(i), "%s is on but autoscaling is off, so KubeRay refuses the spec", env.Name).
				Fix("set enableInTreeAutoscaling: true, or remove the variable").With(platform.AutoscalerV2VariableChecked)
		case obj.Cluster.Autoscaling() && env != nil && options.Version != nil:
			report.At(head.RayPath("env").Index(i), "%s is set beside autoscalerOptions.version, so KubeRay refuses the spec", env.Name).Fix("remove the variable")
		}
		for i, env := range options.Env {
			if env.Name == utils.KUBERAY_GEN_AUTOSCALER_START_CMD {
				report.At(obj.Cluster.Path.Child("autoscalerOptions.env").Index(i), "KubeRay sets %s itself, and refuses a spec that does", env.Name).
					Fix("remove the variable").With(platform.AutoscalerCommandVariableChecked)
			}
		}
		for _, g := range obj.Cluster.Workers() {
			if obj.Cluster.Autoscaling() && ptr.Deref(g.Worker.Suspend, false) {
				report.At(g.Path.Child("suspend"), "KubeRay refuses a suspended group under the autoscaler").Fix("set maxReplicas: 0 instead")
			}
		}
	},
}

var autoscalerTimeoutNegative = check.Rule{
	ID:            "autoscaler-timeout-negative",
	Severity:      finding.Error,
	With:          platform.IdleTimeoutsChecked,
	Summary:       "An idle timeout is negative.",
	KubeRayErrors: []string{"imeoutSeconds must be non-negative"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		negative := func(seconds *int32, parent finding.Path, field string) {
			if ptr.Deref(seconds, 0) < 0 {
				report.At(parent.Child(field), "the timeout is %d, so KubeRay refuses the spec", *seconds).Fix("use 0 or more")
			}
		}
		if o := obj.Cluster.AutoscalerOptions; o != nil {
			negative(o.IdleTimeoutSeconds, obj.Cluster.Path, "autoscalerOptions.idleTimeoutSeconds")
		}
		if o := obj.Cluster.IdleTerminationOptions; o != nil {
			negative(o.TimeoutSeconds, obj.Cluster.Path, "idleTerminationOptions.timeoutSeconds")
		}
		for _, g := range obj.Cluster.Workers() {
			negative(g.Worker.IdleTimeoutSeconds, g.Path, "idleTimeoutSeconds")
		}
	},
}

var autoscalerNotEnabled = check.Rule{
	ID:       "autoscaler-not-enabled",
	Severity: finding.Warning,
	Summary:  "autoscalerOptions is set, and autoscaling is off.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Cluster.AutoscalerOptions != nil && !obj.Cluster.Autoscaling() {
			report.At(obj.Cluster.Path.Child("autoscalerOptions"), "autoscalerOptions does nothing, since autoscaling is off").
				Fix("set enableInTreeAutoscaling: true, or remove the options")
		}
	},
}
