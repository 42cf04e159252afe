package ippr

import (
	"maps"
	"slices"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/ordered"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/ippr"
	"raygate.io/raygate/pkg/workload"
)

// Any error in the annotation aborts the autoscaler's whole sync, so the cluster stops scaling.

// eachResized makes a rule out of a check on one listed group.
func eachResized(rule func(*facts.Object, *check.Reporter, facts.ResizedGroup)) func(*facts.Object, *check.Reporter) {
	return func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Resizing().Listed {
			rule(obj, report, g)
		}
	}
}

var ipprJSON = check.Rule{
	ID:       "ippr-json",
	Severity: finding.Error,
	Summary:  "The ray.io/ippr annotation must be JSON.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if err := obj.Resizing().Fault; err != nil {
			atSyntaxFault(obj, report.At(resizePath(obj), "the annotation is not JSON (%s), so %s", check.OneLine(err.Error()), consequence(obj)), err).
				Fix(`write {"groups": {"NAME": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}`)
		}
	},
}

var ipprSchema = check.Rule{
	ID:       "ippr-schema",
	Severity: finding.Error,
	Summary:  "Each group needs max-cpu, max-memory and resize-timeout, rightly typed.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, violation := range obj.Resizing().Violations {
			atValue(obj, report, violationPath(violation), "%s, so %s", check.OneLine(violation), consequence(obj)).
				Fix("give each group max-cpu (string or number), max-memory (string or integer) and resize-timeout (integer)")
		}
	},
}

var ipprQuantity = check.Rule{
	ID:       "ippr-quantity",
	Severity: finding.Error,
	Summary:  "A maximum is not a quantity.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, entry := range obj.Resizing().Groups {
			for key, text := range ordered.Entries(entry.BadQuantities) {
				atValue(obj, report, groupPath(entry.Name).Key(key), "%s of group %s is %s, which is not a quantity, so %s", key, check.Quote(entry.Name), check.Quote(text), consequence(obj)).
					Fix(`write a quantity such as "1500m" or "8Gi"`).WarnIf(!facts.Has(obj.Resizing().ClusterGroups, entry.Name))
			}
		}
	},
}

var ipprStartParams = check.Rule{
	ID:       "ippr-start-params",
	Severity: finding.Error,
	Summary:  "A resized group must not set num-cpus or memory in rayStartParams.",
	Check: eachResized(func(obj *facts.Object, report *check.Reporter, g facts.ResizedGroup) {
		for _, key := range []string{"num-cpus", "memory"} {
			if facts.Has(g.Params, key) {
				report.At(g.ParamPath(key), "%s fixes what in-place resizing changes, so %s", key, consequence(obj)).Fix("remove it, or take the group out of %s", ippr.Annotation)
			}
		}
	}),
}

var resizable = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

var ipprNoRequest = check.Rule{
	ID:       "ippr-no-request",
	Severity: finding.Error,
	Summary:  "A resized group needs CPU and memory requests.",
	Check: eachResized(func(obj *facts.Object, report *check.Reporter, g facts.ResizedGroup) {
		for _, name := range resizable {
			if !facts.Has(g.Ray().Resources.Requests, name) {
				report.At(g.RayPath("resources.requests").Child(string(name)), "a resized group needs a %s request, so %s", name, consequence(obj)).
					Fix("set the request; a limit alone does not count")
			}
		}
	}),
}

var ipprResizePolicy = check.Rule{
	ID:       "ippr-resize-policy",
	Severity: finding.Error,
	Summary:  "A resized group's CPU and memory resizePolicy must be NotRequired.",
	Check: eachResized(func(obj *facts.Object, report *check.Reporter, g facts.ResizedGroup) {
		for i, policy := range g.Ray().ResizePolicy {
			if slices.Contains(resizable, policy.ResourceName) && policy.RestartPolicy != "" && policy.RestartPolicy != corev1.NotRequired {
				report.At(g.RayPath("resizePolicy").Index(i).Child("restartPolicy"), "resizing %s would restart Ray, so %s", policy.ResourceName, consequence(obj)).
					Fix("use NotRequired")
			}
		}
	}),
}

var ipprBelowBaseline = check.Rule{
	ID:       "ippr-below-baseline",
	Severity: finding.Error,
	Summary:  "A maximum is below the Ray container's limit, or without one, its request.",
	Check: eachResized(func(obj *facts.Object, report *check.Reporter, g facts.ResizedGroup) {
		baseline := workload.Overlay(g.Ray().Resources.Requests, g.Ray().Resources.Limits)
		for _, name := range quantity.Exceeding(baseline, g.Entry.Max) {
			most, least := g.Entry.Max[name], baseline[name]
			f := atValue(obj, report, groupPath(g.Name).Key(ippr.Key(name)), "%s of group %s is %s, below the %s that its pods start with", ippr.Key(name), check.Quote(g.Name), &most, &least).
				Fix("raise it to at least %s", &least)
			if slip := quantity.UnitSlip(most); slip != "" && name == corev1.ResourceMemory {
				f.Fix("raise it to at least %s; %s", &least, slip)
			}
		}
	}),
}

var ipprTimeout = check.Rule{
	ID:       "ippr-timeout",
	Severity: finding.Warning,
	Summary:  "resize-timeout is not positive.",
	Check: eachResized(func(obj *facts.Object, report *check.Reporter, g facts.ResizedGroup) {
		if timeout := g.Entry.Timeout; timeout != nil && *timeout <= 0 {
			atValue(obj, report, groupPath(g.Name).Key(ippr.ResizeTimeout), "resize-timeout of group %s is %g, so every resize times out at once", check.Quote(g.Name), *timeout).Fix("allow some seconds, such as 60")
		}
	}),
}

var ipprUnknownGroup = check.Rule{
	ID:       "ippr-unknown-group",
	Severity: finding.Warning,
	Summary:  "The annotation lists a group that the cluster lacks. The head is headgroup.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		r := obj.Resizing()
		for _, entry := range r.Groups {
			if !facts.Has(r.ClusterGroups, entry.Name) {
				fix := report.DidYouMean(entry.Name, maps.Keys(r.ClusterGroups), "use a worker group's groupName, or headgroup for the head")
				if entry.Name == "head" {
					fix = `did you mean "headgroup"?`
				}
				atKey(obj, report, groupPath(entry.Name), "the cluster has no group %s, so its entry does nothing", check.Quote(entry.Name)).Fix("%s", fix)
			}
		}
	},
}

var ipprUnknownKey = check.Rule{
	ID:       "ippr-unknown-key",
	Severity: finding.Warning,
	Summary:  "The annotation has a key that Ray passes over.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		r := obj.Resizing()
		for _, key := range r.UnknownKeys {
			atKey(obj, report, finding.Path("").Key(key), "Ray passes over the key %s", check.Quote(key)).Fix("%s", report.DidYouMean(key, slices.Values([]string{"groups"}), "put the groups under \"groups\""))
		}
		for _, entry := range r.Groups {
			for _, key := range entry.UnknownKeys {
				atKey(obj, report, groupPath(entry.Name).Key(key), "Ray passes over the key %s of group %s", check.Quote(key), check.Quote(entry.Name)).
					Fix("%s", report.DidYouMean(key, slices.Values([]string{ippr.MaxCPU, ippr.MaxMemory, ippr.ResizeTimeout}), "remove it"))
			}
		}
	},
}

// Where nothing chooses a version, Ray runs v2 from 2.48.
var ipprAutoscalerOff = check.Rule{
	ID:       "ippr-autoscaler-off",
	Severity: finding.Warning,
	Summary:  "Resizing needs autoscaler v2.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if !underAutoscalerV2(obj) {
			report.At(obj.Cluster.Path.Child("enableInTreeAutoscaling"), "only autoscaler v2 resizes pods, and it is off, so %s does nothing", ippr.Annotation).
				Fix("set enableInTreeAutoscaling: true and autoscalerOptions.version: v2")
		}
	},
}

var ipprRayVersion = check.Rule{
	ID:       "ippr-ray-version",
	Severity: finding.Warning,
	Summary:  "Resizing needs Ray 2.56.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if obj.Ray().Before(platform.RayInPlaceResize) {
			report.At(resizePath(obj), "in-place resizing needs Ray 2.56 or later, so it does nothing on %s", obj.Ray()).Fix("use a newer Ray")
		}
	},
}

var ipprUnderQueue = check.Rule{
	ID:       "ippr-under-queue",
	Severity: finding.Warning,
	Policy:   true,
	Summary:  "Kueue reserves quota for the baseline only.",
	Check: func(obj *facts.Object, report *check.Reporter) {
		if facts.Queued(obj) && len(obj.Resizing().Listed) > 0 {
			report.UnderQueue(resizePath(obj), "Kueue reserves quota for the pods' starting size, so what resizing adds runs outside the quota").
				Fix("request the full size instead, or leave room for it in the queue").DenyIf(obj.QueueRequired())
		}
	},
}

func underAutoscalerV2(obj *facts.Object) bool {
	spec := obj.Cluster.RayClusterSpec
	env, _ := obj.Cluster.Head().Env(utils.RAY_ENABLE_AUTOSCALER_V2)
	v1 := utils.IsAutoscalingV1Enabled(spec) || env != nil && slices.Contains([]string{"0", "false", "False"}, env.Value) ||
		env == nil && !utils.IsAutoscalingV2Enabled(spec) && obj.Ray().Before(platform.RayAutoscalerV2ByDefault)
	return obj.Cluster.Autoscaling() && !v1
}

// consequence says what a fault in the resize settings does. Where nothing reads the annotation, it does nothing yet.
func consequence(obj *facts.Object) string {
	if !underAutoscalerV2(obj) || obj.Ray().Before(platform.RayInPlaceResize) {
		return "resizing could not work even with the Ray and the autoscaler that it needs"
	}
	return "the autoscaler stops scaling"
}
