package validate

import (
	"cmp"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// image returns what a reference and the policy's ray.images tell of an image.
func (c *check) image(ref string) rayversion.Image {
	if ref == "" {
		return rayversion.Image{}
	}
	image, seen := c.images[ref]
	if !seen {
		image, _ = rayversion.ParseImage(ref)
		if version := c.Policy.Ray.VersionOf(ref, image); version.Known() {
			image.Ray, image.Guessed = version, false
		}
		c.images[ref] = image
	}
	return image
}

// referenceImage returns the first group whose Ray version is known, which is usually the head.
func (c *check) referenceImage() (workload.Group, rayversion.Image) {
	for _, g := range c.Groups() {
		if image := c.image(g.Image()); image.Ray.Known() {
			return g, image
		}
	}
	return workload.Group{}, rayversion.Image{}
}

// agreedVersion returns the Ray version of the cluster's images, if those that tell one all tell the same.
func (c *check) agreedVersion() rayversion.Version {
	_, reference := c.referenceImage()
	for _, g := range c.Groups() {
		if image := c.image(g.Image()); image.Guessed || image.Ray.Differs(reference.Ray) {
			return rayversion.Version{}
		}
	}
	return reference.Ray
}

func describe(g workload.Group) string {
	if g.Worker == nil {
		return "the head"
	}
	return "group " + q(g.Name)
}

// A worker's init container runs `ray health-check`, which fails for ever on any other Ray version than the head's.
func workerVersion(c *check) {
	first, reference := c.referenceImage()
	for _, g := range c.Cluster.Workers() {
		if image := c.image(g.Image()); image.Ray.Differs(reference.Ray) {
			c.report(g.RayPath("image"), "%s runs Ray %s but %s runs %s, so its workers never join", describe(g), image.Ray, describe(first), reference.Ray).
				fix("use the same Ray version in every group").doubtIf(image.Guessed || reference.Guessed)
		}
	}
}

func pythonVersion(c *check) {
	var first workload.Group
	var reference rayversion.Image
	python := func(image rayversion.Image) string { return cmp.Or(image.Python, image.DefaultPython()) }
	for _, g := range c.Groups() {
		switch image := c.image(g.Image()); {
		case python(image) == "":
		case python(reference) == "" || reference.Python == "" && python(image) == python(reference) && image.Python != "":
			first, reference = g, image
		case python(image) == python(reference):
		case image.Python != "" && reference.Python != "" || !image.Ray.Differs(reference.Ray):
			c.report(g.RayPath("image"), "%s runs Python %s but %s runs %s, so `ray start` refuses to join them",
				describe(g), python(image), describe(first), python(reference)).
				fix("give every group's tag the same -py suffix").doubtIf(image.Python == "" || reference.Python == "")
		}
	}
}

// KubeRay never looks at the image: it picks probes and allows features by rayVersion alone.
func declaredVersion(c *check) {
	g, image := c.referenceImage()
	if !rayversion.Parse(c.Cluster.RayVersion).Differs(image.Ray) {
		return
	}
	n := c.report(c.Cluster.Path.Child("rayVersion"), "rayVersion is %s but %s runs Ray %s, so KubeRay picks probes and features for the wrong release",
		q(c.Cluster.RayVersion), describe(g), image.Ray).fix("set rayVersion to %q, or change the images", image.Ray).doubtIf(image.Guessed)
	if agreed := c.agreedVersion(); agreed.Known() {
		n.repair(agreed.String())
	}
}

func allowedVersion(c *check) {
	allowed := c.Policy.Ray.Versions
	for _, g := range c.Groups() {
		if image := c.image(g.Image()); image.Ray.Known() && !allowed.Allows(image.Ray) {
			c.report(g.RayPath("image"), "Ray %s is outside the policy's ray.versions, %s", image.Ray, q(allowed.String())).
				fix("use an image with an allowed Ray version").doubtIf(image.Guessed)
		}
	}
}

func unknownVersion(c *check) {
	if !c.Policy.Ray.Versions.Set() {
		return
	}
	for _, g := range c.Groups() {
		if g.Image() != "" && !c.image(g.Image()).Ray.Known() {
			c.report(g.RayPath("image"), "the Ray version of %s cannot be told, so the policy's ray.versions was not checked", q(g.Image())).
				fix("use a versioned Ray tag, or list the image under ray.images in the policy")
		}
	}
}

func submitterVersion(c *check) {
	template, path := c.Job.Submitter()
	if template == nil || len(template.Spec.Containers) == 0 || template.Spec.Containers[0].Image == c.Store.HeadOf(c.Workload).Image {
		return
	}
	if version := c.image(template.Spec.Containers[0].Image).Ray; version.Differs(c.ray) {
		c.report(path.Child("spec.containers[0].image"), "the submitter runs Ray %s but the cluster runs %s, and the job API promises nothing across releases", version, c.ray).
			fix("use the head's image")
	}
}

func autoscalerVersion(c *check) {
	if ref := c.Cluster.Autoscaler().Image; ref != c.Cluster.Head().Image() && c.image(ref).Ray.Differs(c.ray) {
		c.report(c.Cluster.Path.Child("autoscalerOptions.image"), "the autoscaler runs Ray %s but the cluster runs %s, so it may fail Ray's version check and scale nothing", c.image(ref).Ray, c.ray).
			fix("remove the image, so that the head's is used")
	}
}

// From 2.31 the ray-ml images were published only with a commit or `.deprecated` after the version, and after 2.49 not at all.
func unpublishedImage(c *check) {
	for _, g := range c.Groups() {
		image := c.image(g.Image())
		version, _, _ := strings.Cut(image.Tag, "-")
		if image.Name == "docker.io/rayproject/ray-ml" && !image.Pinned && image.Ray.AtLeast(rayversion.Since(31)) && version == image.Ray.String() {
			c.report(g.RayPath("image"), "%s was never published, since ray-ml was retired after 2.30, so the pull fails", q(g.Image())).
				fix("build on rayproject/ray, or use a tag such as 2.46.0.deprecated")
		}
	}
}

// KubeRay checks these against rayVersion, whatever the image holds.
func featureVersion(c *check) {
	declared := rayversion.Parse(c.Cluster.RayVersion)
	agreed := lazy[rayversion.Version]{}
	need := func(field finding.Path, feature string, minor int) {
		since := rayversion.Since(minor)
		if declared.AtLeast(since) {
			return
		}
		n := c.refuse(field, "%s needs rayVersion %s or later, but it is %s, so KubeRay refuses the spec", feature, since, q(c.Cluster.RayVersion)).
			fix("run Ray %s or later, and say so in rayVersion", since)
		if version := agreed.get(c.agreedVersion); c.Cluster.RayVersion == "" && version.AtLeast(since) {
			n.Edit = &finding.Edit{Field: c.Cluster.Path.Child("rayVersion"), Value: version.String()}
		}
	}
	spec := c.Cluster.RayClusterSpec
	switch {
	case !utils.IsAuthEnabled(spec):
	case utils.IsK8sAuthEnabled(spec.AuthOptions):
		need(c.Cluster.Path.Child("authOptions.enableK8sTokenAuth"), "Kubernetes token auth", 55)
	default:
		need(c.Cluster.Path.Child("authOptions.mode"), "token auth", 52)
	}
	if spec.IdleTerminationOptions != nil {
		need(c.Cluster.Path.Child("idleTerminationOptions"), "idle termination", 60)
	}
	for _, g := range c.Groups() {
		if g.Worker != nil && len(g.Worker.LabelRefs) > 0 {
			need(g.Path.Child("labelRefs"), "labelRefs", 45)
		}
		if g.Worker != nil && ptr.Deref(g.Worker.Priority, 0) != 0 {
			need(g.Path.Child("priority"), "a group's priority", 56)
		}
		if policy := g.Template.Spec.RestartPolicy; policy != "" && policy != "Never" && c.Cluster.Autoscaling() && utils.IsAutoscalingV2Enabled(spec) {
			need(g.Path.Child("template.spec.restartPolicy"), "under autoscaler v2, a restartPolicy other than Never", 56)
		}
	}
}

func deprecatedAPI(c *check) {
	if c.APIVersion == workload.APIGroup+"/v1alpha1" {
		c.report("apiVersion", "ray.io/v1alpha1 is deprecated, and KubeRay 1.9 stops serving it").fix("use ray.io/v1")
	}
}
