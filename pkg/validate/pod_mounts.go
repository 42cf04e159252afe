package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/suggest"
)

func (f forecast) mountedVolumes(spec spot) {
	var volumes repeats[string]
	for i := range f.pod.Spec.Volumes {
		volumes.again(f.pod.Spec.Volumes[i].Name)
	}
	// These are worked out at the first unknown name, and once, so that time stays linear.
	var added []string
	var known, injected bool
	need := func(at *spot, name string) {
		if volumes.has(name) {
			return
		}
		if !known {
			known, added, injected = true, f.addedVolumes(), f.injected()
		}
		if !slices.Contains(added, name) {
			f.missingVolume(at, name).doubtIf(injected)
		}
	}
	f.containers(spec, func(k podContainer) {
		for i := range k.VolumeMounts {
			need(k.at.item("volumeMounts", i).field("name"), k.VolumeMounts[i].Name)
		}
		for i := range k.VolumeDevices {
			need(k.at.item("volumeDevices", i).field("name"), k.VolumeDevices[i].Name)
		}
	})
}

func (f forecast) missingVolume(at *spot, name string) note {
	const mostCandidates, mostSuggestions = 32, 100
	n := f.refuse(at.path(), "the pod has no volume named "+q(name)).fix("add the volume to the pod's volumes, or remove the mount")
	if len(f.pod.Spec.Volumes) > mostCandidates || len(f.check.findings) > mostSuggestions {
		return n
	}
	var names []string
	for i := range f.pod.Spec.Volumes {
		names = append(names, f.pod.Spec.Volumes[i].Name)
	}
	if nearest := suggest.Nearest(name, slices.Values(names)); nearest != "" {
		n.fix("did you mean %s? If not, add the volume or remove the mount", q(nearest))
	}
	return n
}

// addedVolumes names the volumes that KubeRay 1.8 adds to the pod. It adds an emptyDir only along with a mount
// of its own, so not where the user has mounted something at that path.
func (f forecast) addedVolumes() []string {
	var names []string
	c := f.check
	if !c.OwnsCluster() || utils.IsK8sAuthEnabled(c.Cluster.AuthOptions) {
		names = append(names, utils.RayTokenVolumeName)
	}
	if f.submitter() || f.pod.Group.Ray() == nil {
		return names
	}
	mounts := f.pod.Group.Ray().VolumeMounts
	if !mountsAt(mounts, "/dev/shm") {
		names = append(names, "shared-mem")
	}
	options := c.Cluster.AutoscalerOptions
	if c.Cluster.HistoryServerOptions != nil ||
		f.autoscaler() && (options == nil || !mountsAt(options.VolumeMounts, "/tmp/ray") || !mountsAt(mounts, "/tmp/ray")) {
		names = append(names, "ray-logs")
	}
	if tls := c.Cluster.TLSOptions; tls != nil && ptr.Deref(tls.Enabled, false) {
		names = append(names, utils.RayTLSVolumeName)
	}
	if f.head() && utils.IsGCSFaultToleranceEmbedded(c.Cluster.GcsFaultToleranceOptions) {
		names = append(names, utils.GCSStorageVolumeName)
	}
	return names
}

func mountsAt(mounts []corev1.VolumeMount, mountPath string) bool {
	return slices.ContainsFunc(mounts, func(m corev1.VolumeMount) bool { return m.MountPath == mountPath })
}

func (f forecast) mounts(k podContainer) {
	var paths repeats[string]
	for i := range k.VolumeMounts {
		m, at := &k.VolumeMounts[i], k.at.item("volumeMounts", i)
		if f.need(at.field("mountPath"), m.MountPath, "the mount's path"); m.MountPath != "" && paths.again(m.MountPath) {
			f.refuse(at.field("mountPath").path(), "two volumes are mounted at "+q(m.MountPath)).fix("give each mount its own path")
		}
		f.innerPath(at.field("subPath"), m.SubPath)
		f.innerPath(at.field("subPathExpr"), m.SubPathExpr)
		if m.SubPath != "" && m.SubPathExpr != "" {
			f.refuse(at.field("subPathExpr").path(), "the mount has both subPath and subPathExpr").fix("keep one")
		}
		if m.MountPropagation == nil {
			continue
		}
		f.among(at.field("mountPropagation"), string(*m.MountPropagation), "mount propagation", "None", "HostToContainer", "Bidirectional")
		if *m.MountPropagation == corev1.MountPropagationBidirectional && (k.SecurityContext == nil || !ptr.Deref(k.SecurityContext.Privileged, false)) {
			f.refuse(at.field("mountPropagation").path(), "Bidirectional propagation needs a privileged container").fix("use HostToContainer")
		}
	}
}

// innerPath checks a path that must stay inside its volume.
func (f forecast) innerPath(at *spot, inner string) {
	if path.IsAbs(inner) || climbs(inner) {
		f.refuse(at.path(), q(inner)+" leads out of the volume").fix(`use a relative path without ".."`)
	}
}

func climbs(filePath string) bool {
	return strings.Contains(filePath, "..") && slices.Contains(strings.Split(filePath, "/"), "..")
}
