package gcsft

import (
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
)

var gcsftRedisWithoutOptions = check.Rule{
	ID:            "gcsft-redis-without-options",
	Severity:      finding.Error,
	With:          platform.RedisSettingsChecked,
	Summary:       "RAY_REDIS_ADDRESS is set, and fault tolerance is not.",
	KubeRayErrors: []string{"implicitly enables GCS fault tolerance"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Cluster.Head()
		if env, i := head.Env(utils.RAY_REDIS_ADDRESS); env != nil && !utils.IsGCSFaultToleranceEnabled(obj.Cluster.RayClusterSpec, obj.Passed.Annotations) {
			report.At(head.RayPath("env").Index(i), "%s is set without gcsFaultToleranceOptions, so KubeRay refuses the spec", env.Name).
				Fix("move the address to gcsFaultToleranceOptions.redisAddress")
		}
	},
}

// gcsFaultToleranceOptions replaced a set of annotations, variables and parameters, and KubeRay refuses a mix.
var gcsftConflict = check.Rule{
	ID:            "gcsft-conflict",
	Severity:      finding.Error,
	With:          platform.RedisSettingsChecked,
	Summary:       "An older way to configure fault tolerance is mixed with gcsFaultToleranceOptions.",
	KubeRayErrors: []string{"GcsFaultToleranceOptions are both set", "GcsFaultToleranceOptions is enabled", "cannot set redis username"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Cluster.Head()
		conflict := func(field finding.Path, what, instead string) {
			report.At(field, "%s belongs in gcsFaultToleranceOptions, so KubeRay refuses the spec", what).Fix("remove it, and use gcsFaultToleranceOptions%s", instead)
		}
		variable := func(name, instead string) {
			if env, i := head.Env(name); env != nil {
				conflict(head.RayPath("env").Index(i), name, instead)
			}
		}
		parameter := func(key, instead string) {
			if head.Params[key] != "" {
				conflict(head.ParamPath(key), key, instead)
			}
		}
		annotation := func(key, instead string) {
			if obj.Passed.Annotations[key] != "" {
				conflict(obj.AnnotationPath(key), key, instead)
			}
		}
		variable(utils.REDIS_USERNAME, ".redisUsername")
		parameter("redis-username", ".redisUsername")
		if obj.Cluster.GcsFaultToleranceOptions != nil {
			variable(utils.REDIS_PASSWORD, ".redisPassword")
			variable(utils.RAY_REDIS_ADDRESS, ".redisAddress")
			parameter("redis-password", ".redisPassword")
			annotation(utils.RayFTEnabledAnnotationKey, " alone")
			annotation(utils.RayExternalStorageNSAnnotationKey, ".externalStorageNamespace")
		}
	},
}

var gcsftNoRedis = check.Rule{
	ID:       "gcsft-no-redis",
	Severity: finding.Warning,
	Summary:  "The ray.io/ft-enabled annotation is set, and no Redis address.",
	Applies:  facts.OwnsCluster,
	Check: func(obj *facts.Object, report *check.Reporter) {
		head := obj.Cluster.Head()
		if obj.Cluster.GcsFaultToleranceOptions != nil || !utils.IsGCSFaultToleranceEnabled(obj.Cluster.RayClusterSpec, obj.Passed.Annotations) || head.Ray() == nil {
			return
		}
		if env, _ := head.Env(utils.RAY_REDIS_ADDRESS); env == nil && len(head.Ray().EnvFrom) == 0 {
			report.At(obj.AnnotationPath(utils.RayFTEnabledAnnotationKey), "fault tolerance is on but the head has no Redis address, so nothing survives its restart").
				Fix("replace the annotation with gcsFaultToleranceOptions.redisAddress")
		}
	},
}

// During an upgrade a RayService runs two clusters, which would then share one set of keys in Redis.
var gcsftSharedStorage = check.Rule{
	ID:       "gcsft-shared-storage",
	Severity: finding.Warning,
	Summary:  "A RayService fixes the storage namespace that its clusters use in Redis.",
	Applies:  facts.IsService,
	Check: func(obj *facts.Object, report *check.Reporter) {
		field := obj.AnnotationPath(utils.RayExternalStorageNSAnnotationKey)
		fixed := obj.Passed.Annotations[utils.RayExternalStorageNSAnnotationKey] != ""
		if options := obj.Cluster.GcsFaultToleranceOptions; options != nil {
			field, fixed = obj.Cluster.Path.Child("gcsFaultToleranceOptions.externalStorageNamespace"), options.ExternalStorageNamespace != ""
		}
		upgrade := obj.Service.UpgradeStrategy
		if fixed && (upgrade == nil || upgrade.Type == nil || *upgrade.Type != rayv1.RayServiceUpgradeNone) {
			report.At(field, "a fixed storage namespace makes the old and the new cluster share their state during an upgrade").
				Fix("remove it, so that each cluster gets its own")
		}
	},
}
