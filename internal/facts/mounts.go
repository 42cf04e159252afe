package facts

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// Mount is a container's volume mount, as it bears on one file or folder.
type Mount struct {
	*corev1.VolumeMount
	Index int
	// Volume is nil if the pod has none of that name.
	Volume *corev1.Volume
	// Inner is the file's path inside the volume. It means nothing if the mount has a subPathExpr.
	Inner string
}

// Within reports whether a clean path is a folder, or lies below it.
func Within(file, folder string) bool {
	rest, found := strings.CutPrefix(file, folder)
	return found && (rest == "" || rest[0] == '/' || folder == "/")
}

// MountOver returns the innermost of a container's mounts that holds a path.
func MountOver(pod *corev1.PodSpec, mounts []corev1.VolumeMount, file string) (m Mount, found bool) {
	if len(mounts) == 0 {
		return m, false
	}
	file, at := path.Clean(file), ""
	for i := range mounts {
		if folder := path.Clean(mounts[i].MountPath); len(folder) > len(at) && Within(file, folder) {
			m.VolumeMount, m.Index, at = &mounts[i], i, folder
		}
	}
	if at == "" {
		return m, false
	}
	m.Volume, m.Inner = VolumeNamed(pod, m.Name), strings.TrimPrefix(path.Join(m.SubPath, file[len(at):]), "/")
	return m, true
}

// VolumeNamed returns one of a pod's volumes, or nil.
func VolumeNamed(pod *corev1.PodSpec, name string) *corev1.Volume {
	for i := range pod.Volumes {
		if pod.Volumes[i].Name == name {
			return &pod.Volumes[i]
		}
	}
	return nil
}

// PreparedByOthers reports whether an init container or a sidecar of a group mounts a volume, and so may fill it.
func PreparedByOthers(g workload.Group, volume string) bool {
	mounts := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume })
	}
	return slices.ContainsFunc(g.Template.Spec.InitContainers, mounts) || slices.ContainsFunc(g.Template.Spec.Containers[1:], mounts)
}

// DefaultTempDir is where Ray keeps its sockets and logs unless it is told otherwise.
const DefaultTempDir = "/tmp/ray"

// TempDir is Ray's temporary folder. The head chooses it, and every worker uses the same path.
type TempDir struct {
	// Path is empty if it cannot be told.
	Path string
	// Field is the setting that moves it, if there is one.
	Field finding.Path
	// Certain is false where the head's image or envFrom may move it.
	Certain bool
}

// TempDir returns Ray's temporary folder.
func (o *Object) TempDir() TempDir {
	head := &o.Starts()[0]
	ray := head.Ray()
	if ray == nil || strings.Contains(head.Command, "temp-dir") || strings.Contains(head.Command, "TMPDIR") {
		return TempDir{}
	}
	stated := func(folder string, known bool, field finding.Path, certain bool) TempDir {
		if !known || !path.IsAbs(folder) {
			return TempDir{}
		}
		return TempDir{path.Clean(folder), field, certain}
	}
	if option, set := head.Option("temp-dir"); set {
		return stated(option.Value, option.Known, head.ParamPath(option.Key), true)
	}
	certain := len(ray.EnvFrom) == 0 && head.Command == "" && o.Image(ray.Image).Official
	for _, name := range [...]string{"RAY_TMPDIR", "TMPDIR"} {
		if v := VariableOf(ray, name); v.Set() {
			return stated(path.Join(v.Value, "ray"), v.Known, head.RayPath("env").Index(v.Index), certain)
		}
	}
	return TempDir{Path: DefaultTempDir, Certain: certain}
}

// TempMount returns the user's mount that holds a group's temporary folder. It has no VolumeMount if there is none.
// Where a sidecar of KubeRay's reads the logs, KubeRay may mount an emptyDir there instead, which byKubeRay says.
func (o *Object) TempMount(g workload.Group, folder string) (m Mount, byKubeRay bool) {
	m, found := MountOver(&g.Template.Spec, g.Ray().VolumeMounts, folder)
	readsLogs := g.Worker == nil && o.Cluster.Autoscaling() || o.Cluster.HistoryServerOptions != nil
	if readsLogs && Within(folder, DefaultTempDir) && (!found || !Within(path.Clean(m.MountPath), DefaultTempDir)) {
		return Mount{}, true
	}
	return m, false
}
