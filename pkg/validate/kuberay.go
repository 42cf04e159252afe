package validate

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	corev1 "k8s.io/api/core/v1"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// KubeRay's Validate functions read global feature gates, which cannot follow a policy that changes. So all
// are turned on for good, and featureGates judges the ones that the policy turns off.
var openGates = sync.OnceFunc(func() {
	err := utilfeature.DefaultMutableFeatureGate.SetFromMap(map[string]bool{"AllAlpha": true, "AllBeta": true})
	if err != nil {
		panic(err)
	}
})

func featureGates(c *check) {
	if len(c.Policy.KubeRay.FeatureGates) == 0 {
		return
	}
	need := func(used bool, gate featuregate.Feature, field finding.Path) {
		if used && !c.Policy.KubeRay.GateOn(string(gate)) {
			c.report(field, "this needs KubeRay's feature gate %s, which the policy says is off", gate).fix("remove it, or turn the gate on in the operator and the policy")
		}
	}
	need(c.Cron != nil, features.RayCronJob, "kind")
	if c.Job != nil {
		need(c.Job.DeletionStrategy != nil, features.RayJobDeletionPolicy, c.Job.Path.Child("deletionStrategy"))
	}
	if c.Cluster == nil {
		return
	}
	spec, path := c.Cluster.RayClusterSpec, c.Cluster.Path
	need(spec.HistoryServerOptions != nil, features.RayClusterHistoryServer, path.Child("historyServerOptions"))
	need(spec.NetworkPolicy != nil, features.RayClusterNetworkPolicy, path.Child("networkPolicy"))
	need(spec.TLSOptions != nil, features.RayClusterMTLS, path.Child("tlsOptions"))
	if ft := spec.GcsFaultToleranceOptions; ft != nil {
		need(ft.Backend == rayv1.GcsFTBackendRocksDB, features.GCSFaultToleranceEmbeddedStorage, path.Child("gcsFaultToleranceOptions.backend"))
		need(ft.ActivePassiveHeadOptions != nil && ptr.Deref(ft.ActivePassiveHeadOptions.Enabled, false),
			features.GCSFaultToleranceActivePassiveHead, path.Child("gcsFaultToleranceOptions.activePassiveHeadOptions"))
	}
	for _, g := range c.Cluster.Workers() {
		need(len(g.Worker.LabelRefs) > 0, features.NodeLabelDelivery, g.Path.Child("labelRefs"))
		need(ptr.Deref(g.Worker.Suspend, false), features.RayJobDeletionPolicy, g.Path.Child("suspend"))
	}
}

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
	auth, field := c.Cluster.AuthOptions, c.Cluster.Path.Child("authOptions.enableK8sTokenAuth")
	switch {
	case !utils.IsK8sAuthEnabled(auth):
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

// backstop runs KubeRay's validation on the whole object, for what no rule knows of. It returns only its
// first error, so once a rule has found one of those, it would most likely be the same.
func backstop(c *check) {
	if c.refused && !c.Stored {
		return
	}
	openGates()
	if err := c.kuberayVerdict(); err != nil {
		// Fixing one error may bring the next to light, which is not the update's doing.
		c.refuseAs("spec", err.Error()).measured("refused", 0)
	}
}

func (c *check) kuberayVerdict() error {
	var spec *rayv1.RayClusterSpec
	if c.Cluster != nil {
		spec = new(*c.Cluster.RayClusterSpec)
		// labelRefs would be refused for want of ENABLE_WEBHOOKS, which is the operator's to set.
		if slices.ContainsFunc(c.Cluster.Workers(), func(g workload.Group) bool { return len(g.Worker.LabelRefs) > 0 }) {
			spec.WorkerGroupSpecs = slices.Clone(spec.WorkerGroupSpecs)
			for i := range spec.WorkerGroupSpecs {
				spec.WorkerGroupSpecs[i].LabelRefs = nil
			}
		}
	}
	switch {
	case c.Job != nil:
		return c.kuberayJobVerdict(spec)
	case c.Service != nil:
		service := &rayv1.RayService{ObjectMeta: *c.Meta, Spec: *c.Service}
		service.Spec.RayClusterSpec = *spec
		if utils.IsIncrementalUpgradeEnabled(c.Service) {
			service.Spec.UpgradeStrategy = nil // serviceOptions has judged it, by the policy's gate.
		}
		return utils.ValidateRayServiceSpec(service)
	case spec != nil:
		return cmp.Or(utils.ValidateRayClusterUpgradeOptions(&rayv1.RayCluster{ObjectMeta: *c.Meta, Spec: *spec}),
			utils.ValidateRayClusterSpec(spec, c.Meta.Annotations))
	}
	return nil
}

func (c *check) kuberayJobVerdict(spec *rayv1.RayClusterSpec) error {
	job := &rayv1.RayJob{ObjectMeta: *c.Passed, Spec: *c.Job.RayJobSpec}
	// The runtime env has been parsed already, within limits that KubeRay's parser lacks.
	job.Spec.RayClusterSpec, job.Spec.RuntimeEnvYAML = spec, ""
	err := utils.ValidateRayJobSpec(job)
	if err == nil && c.Cron != nil {
		// A RayCronJob's template is first validated without its annotations.
		job.Annotations = nil
		err = utils.ValidateRayJobSpec(job)
	}
	return err
}
