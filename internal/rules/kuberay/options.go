package kuberay

import (
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

var authOptions = check.Rule{
	ID:            "auth-options",
	Severity:      finding.Error,
	Summary:       "Kubernetes token auth needs the token mode, and no secretName.",
	KubeRayErrors: []string{"secretName is also set", "mode not set to 'token'"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		auth := obj.Cluster.AuthOptions
		if !utils.IsK8sAuthEnabled(auth) {
			return
		}
		switch field := obj.Cluster.Path.Child("authOptions.enableK8sTokenAuth"); {
		case !utils.IsAuthEnabled(obj.Cluster.RayClusterSpec):
			report.At(field, "Kubernetes token auth is on but the mode is not token, so KubeRay refuses the spec").Fix("set authOptions.mode: token")
		case ptr.Deref(auth.SecretName, "") != "":
			report.At(field, "Kubernetes token auth is on beside secretName, so KubeRay refuses the spec").Fix("remove one of them")
		}
	},
}

var kuberayClusterOnlyOption = check.Rule{
	ID:            "kuberay-cluster-only-option",
	Severity:      finding.Error,
	Summary:       "Some cluster options work only on a RayCluster of its own.",
	KubeRayErrors: []string{"not supported for Ray", "upgradeStrategy cannot be set"},
	Applies:       facts.HasClusterSpec,
	Check: func(obj *facts.Object, report *check.Reporter) {
		unsupported := func(field, feature string) {
			report.At(obj.Cluster.Path.Child(field), "KubeRay supports %s only on a RayCluster of its own, not under a %s", feature, obj.Kind).Fix("remove it")
		}
		if obj.Kind == workload.RayCluster {
			return
		}
		if utils.IsK8sAuthEnabled(obj.Cluster.AuthOptions) {
			unsupported("authOptions.enableK8sTokenAuth", "Kubernetes token auth")
		}
		if obj.Cluster.IdleTerminationOptions != nil {
			unsupported("idleTerminationOptions", "idle termination")
		}
		// The parent is accepted, and the RayCluster that it creates is refused.
		if upgrade := obj.Cluster.UpgradeStrategy; upgrade != nil && upgrade.Type != nil && obj.OwnsCluster() {
			unsupported("upgradeStrategy", "the cluster's upgradeStrategy")
		}
	},
}

var kuberayServiceOption = check.Rule{
	ID:            "kuberay-service-option",
	Severity:      finding.Error,
	Summary:       "KubeRay's validation refuses a RayService's upgrade, timeout or head Service settings.",
	KubeRayErrors: []string{"headService.metadata.name", "RayClusterDeletionDelaySeconds", "ray.io/initializing-timeout", "required for NewClusterWithIncrementalUpgrade", "Percent must be", "intervalSeconds must be"},
	Applies:       facts.IsService,
	Check: func(obj *facts.Object, report *check.Reporter) {
		if head := obj.Cluster.HeadGroupSpec.HeadService; head != nil && head.Name != "" {
			report.At(obj.Cluster.Head().Path.Child("headService.metadata.name"), "a RayService names its head Services itself, so KubeRay refuses a name here").
				Fix("remove the name").With(platform.HeadServiceNameChecked)
		}
		if delay := ptr.Deref(obj.Service.RayClusterDeletionDelaySeconds, 0); delay < 0 {
			report.At("spec.rayClusterDeletionDelaySeconds", "the delay is %d, so KubeRay refuses the spec", delay).Fix("use 0 or more")
		}
		if facts.Has(obj.Meta.Annotations, utils.RayServiceInitializingTimeoutAnnotation) {
			meta := *obj.Meta
			meta.Name = "valid"
			if err := utils.ValidateRayServiceMetadata(meta); err != nil {
				report.FromKubeRay(obj.AnnotationPath(utils.RayServiceInitializingTimeoutAnnotation), err.Error()).Fix("write a positive duration, such as 30m").
					With(platform.InitializingTimeout)
			}
		}
		if on, certain := obj.KubeRayGate(features.RayServiceIncrementalUpgrade); incrementalUpgrade(obj.Service) && (on || !certain) {
			if err := utils.ValidateClusterUpgradeOptions(&rayv1.RayService{Spec: *obj.Service}); err != nil {
				if f := report.FromKubeRay("spec.upgradeStrategy", err.Error()); strings.Contains(err.Error(), "less than or equal to maxSurgePercent") {
					f.With(platform.UpgradeStepChecked)
				}
			}
		}
	},
}

func incrementalUpgrade(service *rayv1.RayServiceSpec) bool {
	return service.UpgradeStrategy != nil && ptr.Deref(service.UpgradeStrategy.Type, "") == rayv1.RayServiceNewClusterWithIncrementalUpgrade
}
