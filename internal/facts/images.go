package facts

import (
	"path"
	"slices"

	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// Ray returns the Ray version that the cluster runs: its images', else its rayVersion.
func (o *Object) Ray() rayversion.Version { return o.ray }

// DeclaredRay returns the Ray version that rayVersion states, which is all that KubeRay knows of it.
func (o *Object) DeclaredRay() rayversion.Version { return o.declared }

// RayIsNewer reports whether the cluster's Ray is newer than any that the rules were checked against.
func (o *Object) RayIsNewer() bool { return platform.NewestCheckedRay.Before(o.ray) }

// RayMayBeNewer also holds where the cluster's Ray is not known.
func (o *Object) RayMayBeNewer() bool { return !o.ray.Known() || o.RayIsNewer() }

// Image returns what is known of an image.
func (o *Object) Image(ref string) Image {
	if ref == "" {
		return Image{}
	}
	image := o.images[ref]
	if image == nil {
		image = o.readImage(ref)
		o.images[ref] = image
	}
	return *image
}

// ReferenceImage returns the first group whose Ray version is known, which is usually the head, and its image.
// Failing that, it returns the first with a hint.
func (o *Object) ReferenceImage() (group workload.Group, reference Image) {
	for _, g := range o.Groups() {
		if image := o.Image(g.Image()); image.RayKnown() {
			return g, image
		} else if image.Hinted && !reference.Hinted {
			group, reference = g, image
		}
	}
	return group, reference
}

var imagesWithoutRay = []string{
	"alpine", "busybox", "cloud-sql-proxy", "curl", "envoy", "fluent-bit", "fluentd", "kube-rbac-proxy", "kubectl", "nginx", "oauth-proxy",
	"oauth2-proxy", "promtail", "proxyv2", "redis",
}

// HoldsNoRay reports whether an image is a well-known one of another product.
func (o *Object) HoldsNoRay(ref string) bool {
	return slices.Contains(imagesWithoutRay, path.Base(o.Image(ref).Name))
}

// CustomAutoscaler reports whether the sidecar may run something other than the head's own autoscaler.
func (o *Object) CustomAutoscaler() bool {
	options := o.Cluster.AutoscalerOptions
	return options != nil && (len(options.Command)+len(options.Args) > 0 || options.Image != nil && !o.Image(*options.Image).Official)
}

// PodImages visits the wanted ones among the images that the kubelet pulls. A submitter that has the head's image
// is passed over: raygate and Kueue both copy that image, and the user cannot fix it there.
func (o *Object) PodImages(wanted func(ref string) bool, visit func(ref string, field finding.Path)) {
	use := func(ref string, field func() finding.Path) {
		if ref != "" && wanted(ref) {
			visit(ref, field())
		}
	}
	head := o.Head().Image
	for _, pod := range o.pods {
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
	if !o.OwnsCluster() {
		return
	}
	if options := o.Cluster.AutoscalerOptions; options != nil && options.Image != nil {
		use(*options.Image, func() finding.Path { return o.Cluster.Path.Child("autoscalerOptions.image") })
	}
	if history := o.Cluster.HistoryServerOptions; history != nil && history.CollectorOptions != nil && history.CollectorOptions.Image != nil {
		use(*history.CollectorOptions.Image, func() finding.Path { return o.Cluster.Path.Child("historyServerOptions.collectorOptions.image") })
	}
}
