package volume

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// eachTempMount visits the groups that have pods and mounts, with the user's mount that holds Ray's temporary folder, if any.
func eachTempMount(obj *facts.Object, visit func(g workload.Group, temp facts.TempDir, m facts.Mount)) {
	temp := obj.TempDir()
	for _, g := range obj.Groups() {
		if temp.Path == "" || !mounts(g) || obj.Cluster.MostPods(g) == 0 {
			continue
		}
		if m, byKubeRay := obj.TempMount(g, temp.Path); !byKubeRay {
			visit(g, temp, m)
		}
	}
}

// tempName names the folder without showing the value of a variable.
func tempName(temp facts.TempDir) string {
	if temp.Field == "" {
		return facts.DefaultTempDir
	}
	return "its temporary folder"
}

// storage identifies a folder that several pods can mount.
type storage struct {
	kind, source, folder string
}

const onNode = "a hostPath"

func storageOf(m facts.Mount) (storage, bool) {
	switch v := m.Volume; {
	case v == nil || m.SubPathExpr != "":
	case v.PersistentVolumeClaim != nil:
		return storage{"a claim", v.PersistentVolumeClaim.ClaimName, m.Inner}, true
	case v.NFS != nil:
		return storage{"an NFS share", v.NFS.Server, path.Join(v.NFS.Path, m.Inner)}, true
	case v.HostPath != nil:
		return storage{onNode, "", path.Join(v.HostPath.Path, m.Inner)}, true
	case v.CSI != nil:
		share := cmp.Or(v.CSI.VolumeAttributes["bucketName"], v.CSI.VolumeAttributes["shareName"])
		return storage{"a bucket or share", v.CSI.Driver + "/" + share, m.Inner}, share != ""
	}
	return storage{}, false
}

// Every node of a cluster uses the same session folder, and so the same names for its sockets and logs.
var volumeTempShared = check.Rule{
	ID:       "volume-temp-shared",
	Severity: finding.Warning,
	Summary:  "Several pods keep Ray's temporary folder in one place on a shared volume.",
	Applies:  hasMounts,
	Check: func(obj *facts.Object, report *check.Reporter) {
		var pods map[storage]int64
		eachTempMount(obj, func(g workload.Group, temp facts.TempDir, m facts.Mount) {
			place, shared := storageOf(m)
			if !shared || place.kind == onNode && (g.Template.Spec.HostNetwork || facts.OnePerNode(g)) {
				return
			}
			if pods == nil {
				pods = map[storage]int64{}
			}
			if pods[place] += min(obj.Cluster.MostPods(g), 2); pods[place] < 2 {
				return
			}
			who := "several pods share"
			if place.kind == onNode {
				who = "the pods on one node share"
			}
			report.At(mountPath(g, m.Index), "Ray keeps %s on %s that %s, so their sockets and logs collide and processes cannot reach their raylet", tempName(temp), place.kind, who).
				Fix("use an emptyDir or an ephemeral volume, or give each pod its own folder with subPathExpr")
		})
	},
}

var volumeTempUnwritable = check.Rule{
	ID:       "volume-temp-unwritable",
	Severity: finding.Error,
	Summary:  "A mount makes Ray's temporary folder read-only. One that only leaves it to root is a warning.",
	Applies:  hasMounts,
	Check: func(obj *facts.Object, report *check.Reporter) {
		eachTempMount(obj, func(g workload.Group, temp facts.TempDir, m facts.Mount) {
			if m.Volume != nil && readOnly(m) {
				report.At(mountPath(g, m.Index), "volume %s at %s is read-only, so Ray cannot write to %s and exits as it starts", check.Quote(m.Name), check.Quote(m.MountPath), tempName(temp)).
					Fix("mount it elsewhere, or mount an emptyDir at Ray's temporary folder").WarnIf(!temp.Certain)
				return
			}
			if m.Volume != nil && facts.PreparedByOthers(g, m.Name) {
				return
			}
			// The container runtime makes the folders above a mount point, and the kubelet a missing hostPath, for root alone.
			below := slices.IndexFunc(g.Ray().VolumeMounts, func(other corev1.VolumeMount) bool {
				at := path.Clean(other.MountPath)
				return at != temp.Path && facts.Within(at, temp.Path)
			})
			switch {
			case below >= 0 && (m.VolumeMount == nil || path.Clean(m.MountPath) != temp.Path) && runsAsUser(obj, g):
				report.At(mountPath(g, below), "this mount lies inside Ray's temporary folder, which is then made for root alone, so Ray cannot write to it and exits as it starts").
					Fix("mount it elsewhere, or also mount an emptyDir at Ray's temporary folder").WarnIf(true)
			case m.Volume != nil && madeByKubelet(m.Volume.HostPath) && runsAsUser(obj, g):
				report.At(mountPath(g, m.Index), "the kubelet makes the hostPath of volume %s for root alone, so Ray cannot write to %s and exits as it starts", check.Quote(m.Name), tempName(temp)).
					Fix("use an emptyDir, or hand the folder to Ray's user in an init container").WarnIf(true)
			}
		})
	},
}

func madeByKubelet(source *corev1.HostPathVolumeSource) bool {
	return source != nil && ptr.Deref(source.Type, "") == corev1.HostPathDirectoryOrCreate && path.Clean(source.Path) != "/tmp"
}

// runsAsUser reports whether Ray is known not to run as root, which it does not in a stock image, and has no command to take the folder over.
func runsAsUser(obj *facts.Object, g workload.Group) bool {
	ray := g.Ray()
	if len(ray.Command)+len(ray.Args) > 0 {
		return false
	}
	user := cmp.Or(ptr.Deref(ray.SecurityContext, corev1.SecurityContext{}).RunAsUser, ptr.Deref(g.Template.Spec.SecurityContext, corev1.PodSecurityContext{}).RunAsUser)
	if user != nil {
		return *user != 0
	}
	return obj.Image(ray.Image).Official
}

// The path of a Unix socket has at most 107 bytes.
var volumeTempPathTooLong = check.Rule{
	ID:       "volume-temp-path-too-long",
	Severity: finding.Error,
	Summary:  "The path of Ray's temporary folder leaves no room for those of its sockets.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		const longest = 107 - len("/session_2026-01-01_00-00-00_000000_1/sockets/plasma_store")
		temp := obj.TempDir()
		if len(temp.Path) > longest && !facts.Has(obj.Cluster.Head().Params, "plasma-store-socket-name") {
			report.At(temp.Field, "Ray's temporary folder has a path of %d bytes, which makes those of its sockets too long, so `ray start` exits", len(temp.Path)).
				Fix("use a path of about 30 bytes at most").WarnIf(!temp.Certain || obj.RayIsNewer())
		}
	},
}
