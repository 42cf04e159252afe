package pod

import (
	"path"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/pkg/finding"
)

var podMountWithoutVolume = check.Rule{
	ID:       "pod-mount-without-volume",
	Severity: finding.Error,
	Summary:  "A container mounts a volume that its pod does not have.",
	Check:    forEachPod(podCheck.mountedVolumes),
}

func (c podCheck) mountedVolumes(_ fieldpath.Path) {
	volumes := fieldcheck.Seen[string]{}
	for i := range c.pod.Spec.Volumes {
		volumes.Again(c.pod.Spec.Volumes[i].Name)
	}
	// These are worked out at the first unknown name, and once, so that time stays linear.
	var added []string
	var known, injected bool
	need := func(at *fieldpath.Path, name string) {
		if volumes[name] {
			return
		}
		if !known {
			known, added, injected = true, c.addedVolumes(), c.injected()
		}
		if !slices.Contains(added, name) {
			c.missingVolume(at, name).WarnIf(injected)
		}
	}
	c.containers(func(k podContainer) {
		for i := range k.VolumeMounts {
			need(k.at.Item("volumeMounts", i).Child("name"), k.VolumeMounts[i].Name)
		}
		for i := range k.VolumeDevices {
			need(k.at.Item("volumeDevices", i).Child("name"), k.VolumeDevices[i].Name)
		}
	})
}

func (c podCheck) missingVolume(at *fieldpath.Path, name string) *check.Finding {
	const mostCandidates = 32
	n := c.Invalid(at.Field(), "the pod has no volume named "+check.Quote(name)).Fix("add the volume to the pod's volumes, or remove the mount")
	if len(c.pod.Spec.Volumes) > mostCandidates {
		return n
	}
	var names []string
	for i := range c.pod.Spec.Volumes {
		names = append(names, c.pod.Spec.Volumes[i].Name)
	}
	if nearest := c.Report.Nearest(name, slices.Values(names)); nearest != "" {
		n.Fix("did you mean %s? If not, add the volume or remove the mount", check.Quote(nearest))
	}
	return n
}

// addedVolumes names the volumes that KubeRay 1.8 adds to the pod. It adds an emptyDir only along with a mount
// of its own, so not where the user has mounted something at that path.
func (c podCheck) addedVolumes() []string {
	var names []string
	obj := c.obj
	if !obj.OwnsCluster() || utils.IsK8sAuthEnabled(obj.Cluster.AuthOptions) {
		names = append(names, utils.RayTokenVolumeName)
	}
	if c.submitter() || c.pod.Group.Ray() == nil {
		return names
	}
	mounts := c.pod.Group.Ray().VolumeMounts
	if !mountsAt(mounts, "/dev/shm") {
		names = append(names, "shared-mem")
	}
	options := obj.Cluster.AutoscalerOptions
	if obj.Cluster.HistoryServerOptions != nil ||
		c.autoscaler() && (options == nil || !mountsAt(options.VolumeMounts, "/tmp/ray") || !mountsAt(mounts, "/tmp/ray")) {
		names = append(names, "ray-logs")
	}
	if tls := obj.Cluster.TLSOptions; tls != nil && ptr.Deref(tls.Enabled, false) {
		names = append(names, utils.RayTLSVolumeName)
	}
	if c.head() && utils.IsGCSFaultToleranceEmbedded(obj.Cluster.GcsFaultToleranceOptions) {
		names = append(names, utils.GCSStorageVolumeName)
	}
	return names
}

func mountsAt(mounts []corev1.VolumeMount, mountPath string) bool {
	return slices.ContainsFunc(mounts, func(m corev1.VolumeMount) bool { return m.MountPath == mountPath })
}

var podMountInvalid = check.Rule{
	ID:       "pod-mount-invalid",
	Severity: finding.Error,
	Summary:  "A volume mount has a repeated or invalid path, or an invalid option.",
	Check:    forEachContainer(podCheck.mounts),
}

func (c podCheck) mounts(k podContainer) {
	paths := fieldcheck.Seen[string]{}
	for i := range k.VolumeMounts {
		m, at := &k.VolumeMounts[i], k.at.Item("volumeMounts", i)
		if c.Required(at.Child("mountPath"), m.MountPath, "the mount's path"); m.MountPath != "" && paths.Again(m.MountPath) {
			c.Invalid(at.Child("mountPath").Field(), "two volumes are mounted at "+check.Quote(m.MountPath)).Fix("give each mount its own path")
		}
		c.innerPath(at.Child("subPath"), m.SubPath)
		c.innerPath(at.Child("subPathExpr"), m.SubPathExpr)
		if m.SubPath != "" && m.SubPathExpr != "" {
			c.Invalid(at.Child("subPathExpr").Field(), "the mount has both subPath and subPathExpr").Fix("keep one")
		}
		if m.MountPropagation == nil {
			continue
		}
		c.OneOf(at.Child("mountPropagation"), string(*m.MountPropagation), "mount propagation", "None", "HostToContainer", "Bidirectional")
		if *m.MountPropagation == corev1.MountPropagationBidirectional && (k.SecurityContext == nil || !ptr.Deref(k.SecurityContext.Privileged, false)) {
			c.Invalid(at.Child("mountPropagation").Field(), "Bidirectional propagation needs a privileged container").Fix("use HostToContainer")
		}
	}
}

// innerPath checks a path that must stay inside its volume.
func (c podCheck) innerPath(at *fieldpath.Path, inner string) {
	if path.IsAbs(inner) || climbs(inner) {
		c.Invalid(at.Field(), check.Quote(inner)+" leads out of the volume").Fix(`use a relative path without ".."`)
	}
}

func climbs(filePath string) bool {
	return strings.Contains(filePath, "..") && slices.Contains(strings.Split(filePath, "/"), "..")
}
