package volume

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

const (
	shmPath = "/dev/shm"
	// shmVolume names the volume that KubeRay mounts there. It uses the user's, if the pod has one of that name.
	shmVolume = "shared-mem"
	// refusedAbove is the size from which Ray no longer moves an object store to disk.
	refusedAbove = 10e9
)

// Ray maps its object store into /dev/shm, and into a file on disk if that is too small (determine_plasma_store_config).
var volumeSharedMemory = check.Rule{
	ID:       "volume-shared-memory",
	Severity: finding.Warning,
	Summary:  "/dev/shm is on disk, read-only or smaller than the object store.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		starts := obj.Starts()
		for i := range starts {
			if s := &starts[i]; s.Ray() != nil && s.Mode != facts.ParamsUnused && (len(s.Template.Spec.Volumes) > 0 || len(s.Options) > 0) {
				checkSharedMemory(s, report)
			}
		}
	},
}

func checkSharedMemory(s *facts.Start, report *check.Reporter) {
	pod := &s.Template.Spec
	m, mounted := facts.MountOver(pod, s.Ray().VolumeMounts, shmPath)
	mounted = mounted && path.Clean(m.MountPath) == shmPath
	if directory, moved := s.Option("plasma-directory"); moved {
		if directory.Known && facts.Within(path.Clean(directory.Value), shmPath) && m.VolumeMount == nil && !pod.HostIPC {
			report.At(s.ParamPath(directory.Key), "with plasma-directory set KubeRay mounts nothing at /dev/shm, so the object store has 64 MiB and Ray crashes when that is full").
				Fix("remove plasma-directory").With(platform.PlasmaDirectoryRespected)
		}
		return
	}
	if !mounted {
		m.Volume = facts.VolumeNamed(pod, shmVolume)
	}
	if m.Volume == nil {
		if !mounted {
			checkKubeRaysSize(s, report)
		}
		return
	}
	field := func() finding.Path {
		return s.Path.Child("template.spec.volumes").Index(slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == m.Volume.Name }))
	}
	switch dir := m.Volume.EmptyDir; {
	case mounted && readOnly(m):
		report.At(mountPath(s.Group, m.Index), "/dev/shm is read-only, so Ray cannot create its object store").Fix("mount a writable emptyDir with medium: Memory")
	case dir != nil && dir.Medium == corev1.StorageMediumDefault || m.Volume.PersistentVolumeClaim != nil || m.Volume.Ephemeral != nil:
		report.At(field(), "volume %s at /dev/shm is not in memory, so Ray's object store is on disk and slow", check.Quote(m.Volume.Name)).
			Fix("use an emptyDir with medium: Memory, or remove the volume and let KubeRay add one")
	case dir != nil && dir.SizeLimit != nil && dir.SizeLimit.Sign() > 0:
		if size, limit := objectStore(s), dir.SizeLimit.DeepCopy(); size <= refusedAbove && limit.CmpInt64(size) < 0 {
			report.At(field().Child("emptyDir.sizeLimit"), "/dev/shm has %s and the object store takes about %d MiB, so Ray moves the store to disk, where it is slow", &limit, size>>20).
				Fix("raise sizeLimit or remove it, or set a smaller object-store-memory").WithAmount("size", 0)
		}
	}
}

// Without a memory limit, KubeRay sizes /dev/shm from the request.
func checkKubeRaysSize(s *facts.Start, report *check.Reporter) {
	size, stated := s.Number("object-store-memory")
	if !stated || size > refusedAbove || facts.Has(s.Ray().Resources.Limits, corev1.ResourceMemory) {
		return
	}
	if request := s.Ray().Resources.Requests[corev1.ResourceMemory]; request.Sign() > 0 && request.CmpInt64(size) < 0 {
		report.At(s.ParamPath("object-store-memory"), "KubeRay sizes /dev/shm from the memory request of %s, which is less than the object store, so Ray moves the store to disk, where it is slow", &request).
			Fix("request more memory, or lower the store")
	}
}

// objectStore returns the least size of the object store, or 0 if that cannot be told. By default it takes 30% of the
// free memory, for which this counts 28% of the limit. Above refusedAbove, the default shrinks to fit /dev/shm.
func objectStore(s *facts.Start) int64 {
	if _, set := s.Option("object-store-memory"); set {
		size, _ := s.Number("object-store-memory")
		return size
	}
	if slices.ContainsFunc(s.Ray().Env, func(env corev1.EnvVar) bool { return strings.HasPrefix(env.Name, "RAY_DEFAULT_OBJECT_STORE_") }) {
		return 0
	}
	limit := s.Ray().Resources.Limits[corev1.ResourceMemory]
	return int64(min(0.28*limit.AsApproximateFloat64(), refusedAbove))
}
