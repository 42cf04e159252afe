package container

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/finding"
)

// KubeRay takes the first container to be Ray, whatever it is called.
var containerSidecarFirst = check.Rule{
	ID:       "container-sidecar-first",
	Severity: finding.Warning,
	Summary:  "KubeRay starts Ray in the first container, whatever it is.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		looksLikeRay := func(container corev1.Container) bool {
			image := obj.Image(container.Image)
			return image.RayKnown() || strings.Contains(path.Base(image.Name), "ray")
		}
		namedLikeRay := func(container corev1.Container) bool {
			return container.Name == "ray-head" || container.Name == "ray-worker" || container.Name == "ray"
		}
		for _, g := range obj.Groups() {
			if g.Ray() == nil || looksLikeRay(*g.Ray()) {
				continue
			}
			first, others := *g.Ray(), g.Template.Spec.Containers[1:]
			outranked := !strings.Contains(first.Name, "ray") && (slices.ContainsFunc(others, looksLikeRay) || slices.ContainsFunc(others, namedLikeRay))
			if outranked || obj.HoldsNoRay(first.Image) {
				report.At(g.Path.Child("template.spec.containers[0]"), "KubeRay runs `ray start` in the first container, and %s does not look like Ray", check.Quote(first.Image)).
					Fix("put the Ray container first")
			}
		}
	},
}

// No threshold is documented. These lie below every size in KubeRay's own samples.
var containerMemorySmall = check.Rule{
	ID:       "container-memory-small",
	Severity: finding.Warning,
	Summary:  "The memory limit is too small for Ray's own processes.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			if g.Ray() == nil {
				continue
			}
			least, advice := int64(1e9), "give the head 2Gi or more"
			if g.Worker != nil {
				least, advice = 200e6, "give a worker 1Gi or more"
			}
			if limit := g.Ray().Resources.Limits[corev1.ResourceMemory]; limit.Sign() > 0 && limit.CmpInt64(least) < 0 && quantity.UnitSlip(limit) == "" {
				report.At(g.RayPath("resources.limits.memory"), "Ray's own processes may outgrow %s, so %s is killed as it starts", &limit, check.GroupName(g)).Fix("%s", advice)
			}
		}
	},
}

var containerNoMemoryLimit = check.Rule{
	ID:       "container-no-memory-limit",
	Severity: finding.Ignore,
	Summary:  "Without a memory limit, Ray takes the node's memory to be its own.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			if g.Ray() != nil && !facts.Has(g.Ray().Resources.Limits, corev1.ResourceMemory) {
				report.At(g.RayPath("resources"), "%s has no memory limit, so Ray sizes itself for the whole node", check.GroupName(g)).Fix("set a memory limit equal to the request")
			}
		}
	},
}

// Ray keeps its sockets and logs under /tmp/ray.
var containerReadOnlyRoot = check.Rule{
	ID:       "container-read-only-root",
	Severity: finding.Warning,
	Summary:  "With a read-only root filesystem, Ray needs a volume at /tmp.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		temp := obj.TempDir()
		for _, s := range obj.Starts() {
			ray := s.Ray()
			if ray == nil || ray.SecurityContext == nil || !ptr.Deref(ray.SecurityContext.ReadOnlyRootFilesystem, false) {
				continue
			}
			if m, byKubeRay := obj.TempMount(s.Group, temp.Path); temp.Path == "" || byKubeRay || m.VolumeMount != nil || s.Mode == facts.ParamsUnused {
				continue
			}
			if field := s.RayPath("securityContext.readOnlyRootFilesystem"); temp.Field == "" {
				report.At(field, "Ray cannot write to /tmp/ray, so it exits as it starts").Fix("mount an emptyDir at /tmp")
			} else if !facts.Within(temp.Path, "/dev/shm") {
				report.At(field, "Ray cannot write to the temporary folder that the head chooses for all pods, so it exits as it starts").Fix("mount an emptyDir at that folder")
			}
		}
	},
}

// Unless rayVersion is 2.53 or later, KubeRay's probes run wget in the container.
var containerProbeNeedsWget = check.Rule{
	ID:       "container-probe-needs-wget",
	Severity: finding.Warning,
	Summary:  "Below rayVersion 2.53, or without one, KubeRay's probes need wget in the image.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		recent := obj.DeclaredRay().AtLeast(platform.RayUnifiedHealthCheck)
		for _, g := range obj.Groups() {
			// Where the lock has read the files, image-program-missing knows.
			if image := obj.Image(g.Image()); strings.Contains(image.Tag, "slim") && (image.Locked == nil || image.Locked.Files == nil) &&
				(g.Ray().LivenessProbe == nil || g.Ray().ReadinessProbe == nil) {
				f := report.At(g.RayPath("image"), "KubeRay's probes need wget, which a slim image may lack, and then the pods never turn ready").
					Fix("run Ray 2.53 or later and say so in rayVersion, install wget, or write your own probes")
				if recent || !obj.Platform().Has(platform.HTTPProbes) {
					f.Fix("install wget, or write your own probes").Without(platform.HTTPProbes)
				}
			}
		}
	},
}
