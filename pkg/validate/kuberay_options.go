package validate

import (
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// refuseAs reports one of KubeRay's own errors.
func (c *check) refuseAs(field finding.Path, message string) note {
	for _, prefix := range []string{
		"invalid RayJob template: ", "The RayJob spec is invalid: ", "The RayService spec is invalid: ", "The RayCluster spec is invalid: ",
		"The RayService metadata is invalid: ", "RayService annotations is invalid: ",
	} {
		message = strings.TrimPrefix(message, prefix)
	}
	return c.refuse(field, "KubeRay refuses this: %s", oneLine(message)).fix("change it as the message says; the operator would only say so after admission")
}

// askKubeRay runs KubeRay's validation on one option of the cluster, set in a spec that is otherwise sound.
// KubeRay returns only its first error, and no path: this way each option gets its own error and field.
func (c *check) askKubeRay(option string, set func(*rayv1.RayClusterSpec)) {
	openGates()
	spec := &rayv1.RayClusterSpec{}
	spec.HeadGroupSpec.Template = soundTemplate(c.Cluster.Head())
	for _, g := range c.Cluster.Workers() {
		spec.WorkerGroupSpecs = append(spec.WorkerGroupSpecs,
			rayv1.WorkerGroupSpec{GroupName: g.Name, MinReplicas: new(int32), MaxReplicas: new(int32), Template: soundTemplate(g)})
	}
	set(spec)
	if err := utils.ValidateRayClusterSpec(spec, nil); err != nil {
		c.refuseAs(c.Cluster.Path.Child(option), err.Error())
	}
}

// soundTemplate leaves out of a group's template the faults that other rules report.
func soundTemplate(g workload.Group) corev1.PodTemplateSpec {
	containers := append(slices.Clone(g.Template.Spec.Containers), corev1.Container{})
	containers[0].Env = slices.DeleteFunc(slices.Clone(containers[0].Env), func(env corev1.EnvVar) bool {
		return slices.Contains([]string{utils.RAY_REDIS_ADDRESS, utils.REDIS_PASSWORD, utils.REDIS_USERNAME, utils.RAY_ENABLE_AUTOSCALER_V2}, env.Name)
	})
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: containers, Volumes: g.Template.Spec.Volumes}}
}

func clusterOptions(c *check) {
	written := c.Cluster.RayClusterSpec
	if written.NetworkPolicy != nil {
		c.askKubeRay("networkPolicy", func(spec *rayv1.RayClusterSpec) { spec.NetworkPolicy = written.NetworkPolicy })
	}
	if written.HistoryServerOptions != nil {
		c.askKubeRay("historyServerOptions", func(spec *rayv1.RayClusterSpec) { spec.HistoryServerOptions = written.HistoryServerOptions })
	}
	if written.TLSOptions != nil {
		c.askKubeRay("tlsOptions", func(spec *rayv1.RayClusterSpec) {
			spec.TLSOptions = written.TLSOptions
			if o := written.AutoscalerOptions; o != nil {
				env := slices.DeleteFunc(slices.Clone(o.Env), func(e corev1.EnvVar) bool { return e.Name == utils.KUBERAY_GEN_AUTOSCALER_START_CMD })
				spec.AutoscalerOptions = &rayv1.AutoscalerOptions{Env: env, VolumeMounts: o.VolumeMounts}
			}
		})
	}
}

func authOptions(c *check) {
	auth := c.Cluster.AuthOptions
	if !utils.IsK8sAuthEnabled(auth) {
		return
	}
	switch field := c.Cluster.Path.Child("authOptions.enableK8sTokenAuth"); {
	case !utils.IsAuthEnabled(c.Cluster.RayClusterSpec):
		c.refuse(field, "Kubernetes token auth is on but the mode is not token, so KubeRay refuses the spec").fix("set authOptions.mode: token")
	case ptr.Deref(auth.SecretName, "") != "":
		c.refuse(field, "Kubernetes token auth is on beside secretName, so KubeRay refuses the spec").fix("remove one of them")
	}
}

func clusterOnlyOptions(c *check) {
	unsupported := func(field, feature string) {
		c.refuse(c.Cluster.Path.Child(field), "KubeRay supports %s only on a RayCluster of its own, not under a %s", feature, c.Kind).fix("remove it")
	}
	if c.Kind == workload.RayCluster {
		return
	}
	if utils.IsK8sAuthEnabled(c.Cluster.AuthOptions) {
		unsupported("authOptions.enableK8sTokenAuth", "Kubernetes token auth")
	}
	if c.Cluster.IdleTerminationOptions != nil {
		unsupported("idleTerminationOptions", "idle termination")
	}
	// The parent is accepted, and the RayCluster that it creates is refused.
	if upgrade := c.Cluster.UpgradeStrategy; upgrade != nil && upgrade.Type != nil && c.OwnsCluster() {
		unsupported("upgradeStrategy", "the cluster's upgradeStrategy")
	}
}

func serviceOptions(c *check) {
	if head := c.Cluster.HeadGroupSpec.HeadService; head != nil && head.Name != "" {
		c.refuse(c.Cluster.Head().Path.Child("headService.metadata.name"), "a RayService names its head Services itself, so KubeRay refuses a name here").fix("remove the name")
	}
	if delay := ptr.Deref(c.Service.RayClusterDeletionDelaySeconds, 0); delay < 0 {
		c.refuse("spec.rayClusterDeletionDelaySeconds", "the delay is %d, so KubeRay refuses the spec", delay).fix("use 0 or more")
	}
	if has(c.Meta.Annotations, utils.RayServiceInitializingTimeoutAnnotation) {
		meta := *c.Meta
		meta.Name = "valid"
		if err := utils.ValidateRayServiceMetadata(meta); err != nil {
			c.refuseAs(c.AnnotationPath(utils.RayServiceInitializingTimeoutAnnotation), err.Error()).fix("write a positive duration, such as 30m")
		}
	}
	if openGates(); utils.IsIncrementalUpgradeEnabled(c.Service) && c.Policy.KubeRay.GateOn(string(features.RayServiceIncrementalUpgrade)) {
		if err := utils.ValidateClusterUpgradeOptions(&rayv1.RayService{Spec: *c.Service}); err != nil {
			c.refuseAs("spec.upgradeStrategy", err.Error())
		}
	}
}

func cronSchedule(c *check) {
	ask := func(field finding.Path, fix string, spec rayv1.RayCronJobSpec) {
		spec.JobTemplate.Spec.ClusterSelector = map[string]string{utils.RayJobClusterSelectorKey: "valid"}
		if err := utils.ValidateRayCronJobSpec(&rayv1.RayCronJob{Spec: spec}); err != nil {
			c.refuseAs(field, err.Error()).fix("%s", fix)
		}
	}
	if c.Cron != nil {
		ask("spec.schedule", `write five cron fields, such as "0 3 * * *"`, rayv1.RayCronJobSpec{Schedule: c.Cron.Schedule})
		ask("spec.timeZone", "use a name from the tz database, such as Europe/Paris", rayv1.RayCronJobSpec{Schedule: "@daily", TimeZone: c.Cron.TimeZone})
	}
}
