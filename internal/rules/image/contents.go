package image

import (
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/imagelock"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// uncertain reports whether a group may run something other than what the lock has read.
func uncertain(g workload.Group, image facts.Image) bool {
	return image.Floating() || facts.MayAlterImage(g)
}

// installs reports whether a group's own command or hook looks as if it brought in something of this name.
func installs(g workload.Group, name string) bool {
	ray := g.Ray()
	words := slices.Concat(ray.Command, ray.Args)
	if hooks := ray.Lifecycle; hooks != nil && hooks.PostStart != nil && hooks.PostStart.Exec != nil {
		words = append(words, hooks.PostStart.Exec.Command...)
	}
	_, after, found := strings.Cut(strings.Join(words, " "), "install ")
	return found && strings.Contains(after, name)
}

// submitter returns the image in which KubeRay's own command submits the job, if it is not the head's.
func submitter(obj *facts.Object) (ref string, field finding.Path) {
	template, path := obj.Job.Submitter()
	if template == nil || len(template.Spec.Containers) == 0 {
		return "", ""
	}
	if c := &template.Spec.Containers[0]; len(c.Command) == 0 && c.Image != obj.Head().Image {
		return c.Image, path.Child("spec.containers[0].image")
	}
	return "", ""
}

var imageWithoutRay = check.Rule{
	ID:       "image-without-ray",
	Severity: finding.Error,
	Summary:  "The lock found no Ray in an image in which KubeRay runs it.",
	Applies:  hasLock,
	Check: func(obj *facts.Object, report *check.Reporter) {
		lacksRay := func(ref string) bool {
			image := obj.Image(ref)
			return image.Locked.LacksRay() && !obj.Policy().Ray.VersionOf(ref, image.Image).Known()
		}
		at := func(field finding.Path, ref, command string) *check.Finding {
			return report.At(field, "%s has no Ray, so `%s` fails%s", check.Quote(ref), command, check.AsLocked(obj.Image(ref).Locked)).
				Fix("install ray[default] in the image, or use another")
		}
		for _, g := range obj.Groups() {
			if obj.OwnsCluster() && lacksRay(g.Image()) && !installs(g, "ray") {
				at(g.RayPath("image"), g.Image(), "ray start").WarnIf(uncertain(g, obj.Image(g.Image())) || obj.Cluster.MostPods(g) == 0)
			}
		}
		if ref, field := submitter(obj); lacksRay(ref) {
			at(field, ref, "ray job submit").WarnIf(true)
		}
	},
}

// KubeRay starts Ray through /bin/bash. Its probes run wget, unless the operator is told to add none.
var imageProgramMissing = check.Rule{
	ID:       "image-program-missing",
	Severity: finding.Error,
	Summary:  "The lock found no bash, wget or podman in an image in which KubeRay or Ray calls it.",
	Applies:  hasLock,
	Check: func(obj *facts.Object, report *check.Reporter) {
		at := func(field finding.Path, ref, program, consequence string) *check.Finding {
			return report.At(field, "%s has no %s, %s%s", check.Quote(ref), program, consequence, check.AsLocked(obj.Image(ref).Locked)).
				Fix("install %s in the image", program)
		}
		if ref, field := submitter(obj); obj.Image(ref).Locked.Lacks("bash") {
			at(field, ref, "bash", "through which KubeRay submits the job").WarnIf(true).With(platform.SubmitterShell)
		}
		if !obj.OwnsCluster() {
			return
		}
		hasPodman := false
		for _, s := range obj.Starts() {
			g, image := s.Group, obj.Image(s.Image())
			lacks := func(program string) bool { return image.Locked.Lacks(program) && !installs(g, program) }
			// A worker's init container runs bash whatever the command is.
			if lacks("bash") && (!s.Overwritten || g.Worker != nil) {
				at(g.RayPath("image"), g.Image(), "bash", "through which KubeRay starts Ray, so the pods never start").
					WarnIf(s.Overwritten || uncertain(g, image) || obj.Cluster.MostPods(g) == 0)
			}
			if lacks("wget") && !image.Locked.LacksRay() {
				if consequence := callsWget(obj, g); consequence != "" {
					at(g.RayPath("image"), g.Image(), "wget", consequence).WarnIf(true)
				}
			}
			hasPodman = hasPodman || !lacks("podman")
		}
		if !hasPodman {
			for _, image := range obj.RuntimeEnvImages() {
				report.AtValue(image.At, "Ray runs this image with podman, which no group's image has%s", check.AsLocked(obj.Image(obj.Cluster.Head().Image()).Locked)).
					Fix("install podman in the groups' images, or run the code in their own image").WarnIf(true)
			}
		}
	},
}

// callsWget says what in a group's Ray container needs wget, or is empty.
func callsWget(obj *facts.Object, g workload.Group) string {
	ray, hasHTTP := g.Ray(), obj.Platform().Has(platform.HTTPProbes)
	overHTTP := hasHTTP && obj.DeclaredRay().AtLeast(platform.RayUnifiedHealthCheck)
	switch {
	case !overHTTP && (ray.LivenessProbe == nil || ray.ReadinessProbe == nil):
		return "which KubeRay's probes run, so the pods never turn ready"
	case obj.Service != nil && g.Worker != nil && ray.ReadinessProbe == nil:
		return "with which KubeRay probes Serve on a worker, so the pods never turn ready"
	case !hasHTTP && g.Worker == nil && obj.Job != nil && obj.Job.SubmissionMode == rayv1.SidecarMode:
		return "with which the submitter waits for the head, so the job is never submitted"
	}
	return ""
}

// Without them Ray starts in its minimal mode, in which neither the dashboard nor its agent serves HTTP.
var imagePackageMissing = check.Rule{
	ID:       "image-package-missing",
	Severity: finding.Warning,
	Summary:  "The lock found Ray in an image, but not the packages behind its dashboard or behind Serve.",
	Applies:  lockedCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			locked := obj.Image(g.Image()).Locked
			missing := func(packages []string) string {
				return strings.Join(slices.DeleteFunc(slices.Clone(packages), func(name string) bool { return !locked.Lacks(name) || installs(g, name) }), ", ")
			}
			if locked == nil || installs(g, "ray[") {
				continue
			}
			if names := missing(imagelock.DashboardPackages); names != "" {
				report.At(g.RayPath("image"), "%s lacks %s, so Ray serves neither its job API nor the health checks that KubeRay probes%s", check.Quote(g.Image()), names, check.AsLocked(locked)).
					Fix("install ray[default] in the image, or ray[serve] for a RayService")
			} else if names := missing(imagelock.ServePackages); names != "" && obj.Service != nil {
				report.At(g.RayPath("image"), "%s lacks %s, so Serve cannot start%s", check.Quote(g.Image()), names, check.AsLocked(locked)).
					Fix("install ray[serve] in the image")
			}
		}
	},
}
