package gcsft

import (
	"fmt"
	"slices"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay's own checks of the RocksDB backend and the passive head run only behind feature gates of the whole
// process, so they are written out here. test/differential holds them to KubeRay's, in both directions.
var gcsftOptions = check.Rule{
	ID:            "gcsft-options",
	Severity:      finding.Error,
	Summary:       "gcsFaultToleranceOptions does not fit its backend.",
	KubeRayErrors: []string{"when backend is '", "ClaimName is mutually exclusive", "embedded GCS FT backend", "activePassiveHeadOptions is only supported"},
	Applies:       func(obj *facts.Object) bool { return obj.Cluster != nil && obj.Cluster.GcsFaultToleranceOptions != nil },
	Check: func(obj *facts.Object, report *check.Reporter) {
		options := obj.Cluster.GcsFaultToleranceOptions
		refuseIf := func(faulty bool, fault, fix string) {
			if faulty {
				report.At(obj.Cluster.Path.Child("gcsFaultToleranceOptions"), "%s, so KubeRay refuses the spec", fault).Fix("%s", fix)
			}
		}
		if options.Backend != rayv1.GcsFTBackendRocksDB {
			refuseIf(options.Storage != nil, "storage is set, and the backend is redis", "remove it, or set backend: rocksdb")
			refuseIf(options.Storage == nil && options.RedisAddress == "", "the backend is redis, and there is no redisAddress", "set redisAddress")
			return
		}
		refuseIf(options.RedisAddress != "" || options.RedisUsername != nil || options.RedisPassword != nil || options.ExternalStorageNamespace != "",
			"the backend is rocksdb, and there are settings for Redis", "remove redisAddress, redisUsername, redisPassword and externalStorageNamespace")
		if storage := options.Storage; storage != nil && storage.ClaimName != "" {
			refuseIf(storage.Size != nil || storage.StorageClassName != nil || len(storage.AccessModes) > 0,
				"storage names an existing claim and also describes a new one", "keep either claimName, or size, storageClassName and accessModes")
		}
		passive := options.ActivePassiveHeadOptions
		refuseIf(passive != nil && ptr.Deref(passive.Enabled, false), "a passive head needs the backend redis", "remove activePassiveHeadOptions, or use Redis")
		refuseIf(setsUpStorage(obj.Cluster.Head()), "the head sets up the RocksDB storage by itself",
			fmt.Sprintf("remove %s, %s, any volume named %s and any mount at %s; KubeRay adds them",
				utils.RAY_GCS_STORAGE, utils.RAY_GCS_STORAGE_PATH, utils.GCSStorageVolumeName, utils.GCSStorageMountPath))
	},
}

func setsUpStorage(head workload.Group) bool {
	backend, _ := head.Env(utils.RAY_GCS_STORAGE)
	path, _ := head.Env(utils.RAY_GCS_STORAGE_PATH)
	return backend != nil || path != nil ||
		slices.ContainsFunc(head.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == utils.GCSStorageVolumeName }) ||
		head.Ray() != nil && slices.ContainsFunc(head.Ray().VolumeMounts, func(m corev1.VolumeMount) bool {
			return m.Name == utils.GCSStorageVolumeName || m.MountPath == utils.GCSStorageMountPath
		})
}
