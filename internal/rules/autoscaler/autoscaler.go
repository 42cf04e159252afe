package autoscaler

import (
	"math"
	"strconv"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// The autoscaler reads the RayCluster itself, so a LimitRange's defaults do not help. Ray 2.39 counted only limits,
// and did not know a group's resources field.
var autoscalerNoCPU = check.Rule{
	ID:       "autoscaler-no-cpu",
	Severity: finding.Error,
	Summary:  "The autoscaler must be able to tell every group's CPU count.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			ray := g.Ray()
			if ray == nil || facts.Has(g.Resources, "CPU") && !obj.Ray().Before(platform.RayAutoscalerReadsRequests) || facts.Has(g.Params, "num-cpus") || facts.Has(ray.Resources.Limits, corev1.ResourceCPU) {
				continue
			}
			if !facts.Has(ray.Resources.Requests, corev1.ResourceCPU) {
				report.At(g.RayPath("resources"), "the autoscaler cannot tell how many CPUs %s has, and crashes", check.GroupName(g)).
					Fix("set a CPU limit, or num-cpus in rayStartParams").WarnIf(obj.CustomAutoscaler())
			} else if obj.Ray().Before(platform.RayAutoscalerReadsRequests) {
				report.At(g.RayPath("resources"), "%s has only a CPU request, which the autoscaler of Ray %s does not read, so it crashes", check.GroupName(g), obj.Ray()).
					Fix("set a CPU limit, or num-cpus in rayStartParams").WarnIf(obj.CustomAutoscaler())
			}
		}
	},
}

// No shell stands between the manifest and the autoscaler, so what bash would make a number is not one here.
var autoscalerStartParams = check.Rule{
	ID:       "autoscaler-start-params",
	Severity: finding.Error,
	Summary:  "The autoscaler needs num-cpus, num-gpus and memory as literal whole numbers.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, s := range obj.Starts() {
			for _, key := range []string{"num-cpus", "num-gpus", "memory"} {
				text, set := s.Params[key]
				if _, literal := facts.PythonInt(text); set && !literal && !s.RefusesInt(key) {
					report.At(s.ParamPath(key), "the autoscaler reads %s without a shell, and crashes on %s", key, check.Quote(text)).
						Fix("write a plain whole number").WarnIf(obj.CustomAutoscaler())
				}
			}
		}
	},
}

var autoscalerNoStartParams = check.Rule{
	ID:       "autoscaler-no-start-params",
	Severity: finding.Error,
	Summary:  "Before Ray 2.45 the autoscaler needs rayStartParams in every group, if only empty.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !obj.Ray().Before(platform.RayStartParamsOptional) {
			return
		}
		options := ptr.Deref(obj.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
		for _, g := range obj.Groups() {
			if g.Params == nil {
				report.At(g.Path.Child("rayStartParams"), "%s has no rayStartParams, and the autoscaler of Ray %s crashes without them", check.GroupName(g), obj.Ray()).
					Fix("add rayStartParams: {}, or use Ray 2.45 or later").WarnIf(obj.CustomAutoscaler() || options.Image != nil)
			}
		}
	},
}

var autoscalerNoWorkers = check.Rule{
	ID:       "autoscaler-no-workers",
	Severity: finding.Error,
	Summary:  "The autoscaler needs a worker group.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if groups := obj.Cluster.WorkerGroupSpecs; len(groups) == 0 {
			report.At(obj.Cluster.Path.Child("enableInTreeAutoscaling"), "the cluster has no workerGroupSpecs, and the autoscaler crashes without them").
				Fix("add a worker group, or turn autoscaling off").WarnIf(obj.RayMayBeNewer() || obj.CustomAutoscaler() || groups != nil && obj.Kind == workload.RayCluster)
		}
	},
}

var autoscalerHeadPort = check.Rule{
	ID:       "autoscaler-head-port",
	Severity: finding.Error,
	Summary:  "The autoscaler finds the head only on port 6379.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Cluster.Head()
		if port, err := strconv.Atoi(head.Params["port"]); err == nil && port != utils.DefaultGcsServerPort {
			report.At(head.ParamPath("port"), "the head listens on %d, but the autoscaler looks for it only on 6379", port).
				Fix("remove port").WarnIf(obj.RayMayBeNewer() || obj.CustomAutoscaler())
		}
	},
}

var autoscalerNoMaxReplicas = check.Rule{
	ID:       "autoscaler-no-max-replicas",
	Severity: finding.Warning,
	Summary:  "maxReplicas defaults to 2147483647.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Cluster.Workers() {
			if *g.Worker.MaxReplicas == math.MaxInt32 {
				report.At(g.Path.Child("maxReplicas"), "%s has no upper bound, so a burst of tasks can create any number of pods", check.GroupName(g)).Fix("set maxReplicas")
			}
		}
	},
}

// The autoscaler scales by patching the RayCluster, with the head's ServiceAccount token.
var autoscalerNoToken = check.Rule{
	ID:       "autoscaler-no-token",
	Severity: finding.Warning,
	Summary:  "The autoscaler needs the head's ServiceAccount token.",
	Applies:  facts.Autoscaled,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head, options := obj.Cluster.Head(), ptr.Deref(obj.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
		if !ptr.Deref(head.Template.Spec.AutomountServiceAccountToken, true) && len(options.VolumeMounts) == 0 {
			report.At(head.Path.Child("template.spec.automountServiceAccountToken"), "without a ServiceAccount token the autoscaler cannot reach Kubernetes, and crashes").
				Fix("remove it from the head")
		}
	},
}
