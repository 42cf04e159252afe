package volume

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

func mountPath(g workload.Group, index int) finding.Path {
	return g.RayPath("volumeMounts").Index(index).Child("mountPath")
}

// hasMounts picks the clusters in which some Ray container mounts a volume.
func hasMounts(obj *facts.Object) bool {
	return obj.OwnsCluster() && slices.ContainsFunc(obj.Groups(), mounts)
}

func mounts(g workload.Group) bool { return g.Ray() != nil && len(g.Ray().VolumeMounts) > 0 }

// holdsOnlyKeys reports whether the kubelet writes a volume's files from an object of the API.
func holdsOnlyKeys(v *corev1.Volume) bool {
	return v.ConfigMap != nil || v.Secret != nil || v.Projected != nil || v.DownwardAPI != nil
}

// readOnly reports whether nothing can be written to a mount whose volume exists.
func readOnly(m facts.Mount) bool {
	v := m.Volume
	return m.ReadOnly || holdsOnlyKeys(v) || v.Image != nil || v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ReadOnly ||
		v.NFS != nil && v.NFS.ReadOnly || v.CSI != nil && ptr.Deref(v.CSI.ReadOnly, false)
}

// The rayproject images keep Python and Ray in /home/ray/anaconda3.
var volumeHidesRay = check.Rule{
	ID:       "volume-hides-ray",
	Severity: finding.Error,
	Summary:  "A mount covers the folder in which a stock image has Ray. It is a warning if the volume may hold a copy.",
	Applies:  hasMounts,
	Check: func(obj *facts.Object, report *check.Reporter) {
		for _, g := range obj.Groups() {
			if !mounts(g) {
				continue
			}
			m, found := facts.MountOver(&g.Template.Spec, g.Ray().VolumeMounts, "/home/ray/anaconda3")
			if !found || m.Volume == nil || facts.PreparedByOthers(g, m.Name) {
				continue
			}
			if image := obj.Image(g.Image()); image.Official && strings.Contains(image.Name, "/rayproject/") {
				empty := m.Volume.EmptyDir != nil || holdsOnlyKeys(m.Volume)
				report.At(mountPath(g, m.Index), "the mount at %s hides /home/ray/anaconda3, where this image has Ray, so `ray` is not found", check.Quote(m.MountPath)).
					Fix("mount it at a folder of its own, such as /home/ray/work").
					WarnIf(!empty || len(g.Ray().Command)+len(g.Ray().Args) > 0 || obj.RayMayBeNewer() || obj.Cluster.MostPods(g) == 0)
			}
		}
	},
}
