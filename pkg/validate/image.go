package validate

import (
	"strings"

	"raygate.io/raygate/pkg/finding"
)

// imageUse is one place that names an image.
type imageUse struct {
	ref    string
	report func(format string, args ...any) note
}

// podImages visits the images that the kubelet pulls. A submitter that has the head's image is passed over:
// raygate and Kueue both copy that image, and the user cannot fix it there.
func (c *check) podImages(faulty func(ref string) bool, visit func(imageUse)) {
	use := func(ref string, field func() finding.Path) {
		if ref != "" && faulty(ref) {
			visit(imageUse{ref, func(format string, args ...any) note { return c.report(field(), format, args...) }})
		}
	}
	head := c.Store.HeadOf(c.Workload).Image
	for _, pod := range c.pods {
		for container := range pod.Containers() {
			if pod.Group != nil || container.Image != head {
				use(container.Image, func() finding.Path { return container.Path().Child("image") })
			}
		}
		for i := range pod.Spec.Volumes {
			if source := pod.Spec.Volumes[i].Image; source != nil {
				use(source.Reference, func() finding.Path { return pod.Path.Child("spec.volumes").Index(i).Child("image.reference") })
			}
		}
	}
	if !c.OwnsCluster() {
		return
	}
	if o := c.Cluster.AutoscalerOptions; o != nil && o.Image != nil {
		use(*o.Image, func() finding.Path { return c.Cluster.Path.Child("autoscalerOptions.image") })
	}
	if o := c.Cluster.HistoryServerOptions; o != nil && o.CollectorOptions != nil && o.CollectorOptions.Image != nil {
		use(*o.CollectorOptions.Image, func() finding.Path { return c.Cluster.Path.Child("historyServerOptions.collectorOptions.image") })
	}
}

// allImages also visits the images that Ray pulls for runtime envs.
func (c *check) allImages(faulty func(ref string) bool, visit func(imageUse)) {
	c.podImages(faulty, visit)
	for _, env := range c.allRuntimeEnvs() {
		for _, v := range []value{env.get("image_uri"), env.get("container").get("image")} {
			ref, _ := v.data.(string)
			if ref = strings.TrimPrefix(ref, "docker://"); ref != "" && faulty(ref) {
				visit(imageUse{ref, v.report})
			}
		}
	}
}

func invalidImage(c *check) {
	c.podImages(func(ref string) bool { return c.image(ref).Name == "" }, func(use imageUse) {
		use.report("%s is not an image reference, so the container never starts", q(use.ref)).
			fix("write it as registry/name:tag, with the name in lower case and no placeholder left")
	})
}

func imageRegistry(c *check) {
	images := c.Policy.Images
	if len(images.AllowedRegistries) == 0 {
		return
	}
	c.allImages(func(ref string) bool { return !images.Allows(c.image(ref).Name) }, func(use imageUse) {
		use.report("%s is not from a registry that the policy allows", q(use.ref)).
			fix("use an image under %s", oneLine(strings.Join(images.AllowedRegistries, ", ")))
	})
}

func floatingTag(c *check) {
	if !c.Policy.Images.ForbidFloatingTags {
		return
	}
	c.allImages(func(ref string) bool { return c.image(ref).Name != "" && c.image(ref).Floating() }, func(use imageUse) {
		use.report("%s can change from one pull to the next, which the policy forbids", q(use.ref)).fix("pin a version tag or a digest")
	})
}
