package validate

import (
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"

	"raygate.io/raygate/pkg/finding"
)

func redisWithoutOptions(c *check) {
	head := c.Cluster.Head()
	if env, i := head.Env(utils.RAY_REDIS_ADDRESS); env != nil && !utils.IsGCSFaultToleranceEnabled(c.Cluster.RayClusterSpec, c.Passed.Annotations) {
		c.refuse(envPath(head, i), "%s is set without gcsFaultToleranceOptions, so KubeRay refuses the spec", env.Name).
			fix("move the address to gcsFaultToleranceOptions.redisAddress")
	}
}

// gcsFaultToleranceOptions replaced a set of annotations, variables and parameters, and KubeRay refuses a mix.
func faultToleranceConflict(c *check) {
	head := c.Cluster.Head()
	conflict := func(field finding.Path, what, instead string) {
		c.refuse(field, "%s belongs in gcsFaultToleranceOptions, so KubeRay refuses the spec", what).fix("remove it, and use gcsFaultToleranceOptions%s", instead)
	}
	variable := func(name, instead string) {
		if env, i := head.Env(name); env != nil {
			conflict(envPath(head, i), name, instead)
		}
	}
	parameter := func(key, instead string) {
		if head.Params[key] != "" {
			conflict(head.ParamPath(key), key, instead)
		}
	}
	annotation := func(key, instead string) {
		if c.Passed.Annotations[key] != "" {
			conflict(c.AnnotationPath(key), key, instead)
		}
	}
	variable(utils.REDIS_USERNAME, ".redisUsername")
	parameter("redis-username", ".redisUsername")
	if c.Cluster.GcsFaultToleranceOptions != nil {
		variable(utils.REDIS_PASSWORD, ".redisPassword")
		variable(utils.RAY_REDIS_ADDRESS, ".redisAddress")
		parameter("redis-password", ".redisPassword")
		annotation(utils.RayFTEnabledAnnotationKey, " alone")
		annotation(utils.RayExternalStorageNSAnnotationKey, ".externalStorageNamespace")
	}
}

func faultToleranceOptions(c *check) {
	if options := c.Cluster.GcsFaultToleranceOptions; options != nil {
		c.askKubeRay("gcsFaultToleranceOptions", func(spec *rayv1.RayClusterSpec) { spec.GcsFaultToleranceOptions = options })
	}
}

func faultToleranceWithoutRedis(c *check) {
	head := c.Cluster.Head()
	if c.Cluster.GcsFaultToleranceOptions != nil || !utils.IsGCSFaultToleranceEnabled(c.Cluster.RayClusterSpec, c.Passed.Annotations) || head.Ray() == nil {
		return
	}
	if env, _ := head.Env(utils.RAY_REDIS_ADDRESS); env == nil && len(head.Ray().EnvFrom) == 0 {
		c.report(c.AnnotationPath(utils.RayFTEnabledAnnotationKey), "fault tolerance is on but the head has no Redis address, so nothing survives its restart").
			fix("replace the annotation with gcsFaultToleranceOptions.redisAddress")
	}
}

// During an upgrade a RayService runs two clusters, which would then share one set of keys in Redis.
func faultToleranceSharedStorage(c *check) {
	field := c.AnnotationPath(utils.RayExternalStorageNSAnnotationKey)
	fixed := c.Passed.Annotations[utils.RayExternalStorageNSAnnotationKey] != ""
	if options := c.Cluster.GcsFaultToleranceOptions; options != nil {
		field, fixed = c.Cluster.Path.Child("gcsFaultToleranceOptions.externalStorageNamespace"), options.ExternalStorageNamespace != ""
	}
	upgrade := c.Service.UpgradeStrategy
	if fixed && (upgrade == nil || upgrade.Type == nil || *upgrade.Type != rayv1.RayServiceUpgradeNone) {
		c.report(field, "a fixed storage namespace makes the old and the new cluster share their state during an upgrade").
			fix("remove it, so that each cluster gets its own")
	}
}
