package autoscaler

import (
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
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
			var settings []string
			if !obj.Cluster.Autoscaling() {
				settings = append(settings, "enableInTreeAutoscaling: true")
			}
			if !v2 {
				settings = append(settings, "autoscalerOptions.version: v2")
			}
			report.At(field, "%s needs autoscaler v2, so KubeRay refuses the spec", feature).Fix("set %s, or remove it", strings.Join(settings, " and "))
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
				fix := "set maxReplicas: 0 instead"
				if *g.Worker.MaxReplicas == 0 {
					fix = "remove it, since maxReplicas keeps the group empty"
				}
				report.At(g.Path.Child("suspend"), "KubeRay refuses a suspended group under the autoscaler").Fix("%s", fix)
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

// runsV1 reports whether the cluster is known to run autoscaler v1.
func runsV1(obj *facts.Object) bool {
	if options := obj.Cluster.AutoscalerOptions; options != nil && options.Version != nil {
		return *options.Version == rayv1.AutoscalerVersionV1
	}
	if env, _ := obj.Cluster.Head().Env(utils.RAY_ENABLE_AUTOSCALER_V2); env != nil {
		return env.Value == "0" || strings.EqualFold(env.Value, "false")
	}
	return obj.Ray().Before(platform.RayAutoscalerV2ByDefault)
}

// Autoscaler v1 tells nodes apart by their address, which a restarted container keeps. Like KubeRay's own event, the
// rule passes over an unset policy, although that means Always.
var autoscalerV1Restart = check.Rule{
	ID:       "autoscaler-v1-restart",
	Severity: finding.Warning,
	Summary:  "Autoscaler v1 never removes an idle worker whose container has restarted in place.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Cluster.Workers() {
			policy := g.Template.Spec.RestartPolicy
			if (policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure) && *g.Worker.MaxReplicas > *g.Worker.MinReplicas && runsV1(obj) {
				report.At(g.Path.Child("template.spec.restartPolicy"), "with %s a worker of %s restarts in place, and autoscaler v1 then never removes it when idle", policy, check.GroupName(g)).
					Fix("use Never; KubeRay replaces a failed worker")
			}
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
