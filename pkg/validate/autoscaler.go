package validate

import (
	"math"
	"strconv"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

func envPath(g workload.Group, index int) finding.Path { return g.RayPath("env").Index(index) }

// v2ByEnv reports whether the head's environment turns autoscaler v2 on, as KubeRay reads it.
func (c *check) v2ByEnv() bool {
	env, _ := c.Cluster.Head().Env(utils.RAY_ENABLE_AUTOSCALER_V2)
	return env != nil && (env.Value == "1" || env.Value == "true")
}

// customAutoscaler reports whether the sidecar may run something other than the head's own autoscaler.
func (c *check) customAutoscaler() bool {
	o := c.Cluster.AutoscalerOptions
	return o != nil && (len(o.Command)+len(o.Args) > 0 || o.Image != nil && !c.image(*o.Image).Official)
}

// KubeRay wants v2 to be asked for, although Ray has defaulted to it since 2.48.
func autoscalerV2Required(c *check) {
	v2 := utils.IsAutoscalingV2Enabled(c.Cluster.RayClusterSpec) || c.v2ByEnv()
	need := func(field finding.Path, feature string) {
		c.refuse(field, "%s needs autoscaler v2, so KubeRay refuses the spec", feature).
			fix("set enableInTreeAutoscaling: true and autoscalerOptions.version: v2, or remove it")
	}
	if c.Cluster.IdleTerminationOptions != nil && (!v2 || !c.Cluster.Autoscaling()) {
		need(c.Cluster.Path.Child("idleTerminationOptions"), "idle termination")
	}
	for _, g := range c.Cluster.Workers() {
		if !v2 && g.Worker.IdleTimeoutSeconds != nil {
			need(g.Path.Child("idleTimeoutSeconds"), "a group's own idle timeout")
		}
		if !v2 && ptr.Deref(g.Worker.Priority, 0) != 0 {
			need(g.Path.Child("priority"), "a group's priority")
		}
	}
}

func autoscalerConflict(c *check) {
	head, options := c.Cluster.Head(), ptr.Deref(c.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
	switch env, i := head.Env(utils.RAY_ENABLE_AUTOSCALER_V2); {
	case !c.Cluster.Autoscaling() && c.v2ByEnv():
		c.refuse(envPath(head, i), "%s is on but autoscaling is off, so KubeRay refuses the spec", env.Name).
			fix("set enableInTreeAutoscaling: true, or remove the variable")
	case c.Cluster.Autoscaling() && env != nil && options.Version != nil:
		c.refuse(envPath(head, i), "%s is set beside autoscalerOptions.version, so KubeRay refuses the spec", env.Name).fix("remove the variable")
	}
	for i, env := range options.Env {
		if env.Name == utils.KUBERAY_GEN_AUTOSCALER_START_CMD {
			c.refuse(c.Cluster.Path.Child("autoscalerOptions.env").Index(i), "KubeRay sets %s itself, and refuses a spec that does", env.Name).fix("remove the variable")
		}
	}
	for _, g := range c.Cluster.Workers() {
		if c.Cluster.Autoscaling() && ptr.Deref(g.Worker.Suspend, false) {
			c.refuse(g.Path.Child("suspend"), "KubeRay refuses a suspended group under the autoscaler").fix("set maxReplicas: 0 instead")
		}
	}
}

func autoscalerTimeouts(c *check) {
	negative := func(seconds *int32, parent finding.Path, field string) {
		if ptr.Deref(seconds, 0) < 0 {
			c.refuse(parent.Child(field), "the timeout is %d, so KubeRay refuses the spec", *seconds).fix("use 0 or more")
		}
	}
	if o := c.Cluster.AutoscalerOptions; o != nil {
		negative(o.IdleTimeoutSeconds, c.Cluster.Path, "autoscalerOptions.idleTimeoutSeconds")
	}
	if o := c.Cluster.IdleTerminationOptions; o != nil {
		negative(o.TimeoutSeconds, c.Cluster.Path, "idleTerminationOptions.timeoutSeconds")
	}
	for _, g := range c.Cluster.Workers() {
		negative(g.Worker.IdleTimeoutSeconds, g.Path, "idleTimeoutSeconds")
	}
}

// The autoscaler reads the RayCluster itself, so a LimitRange's defaults do not help. Ray 2.39 counted only limits,
// and did not know a group's resources field.
func autoscalerCPU(c *check) {
	for _, g := range c.Groups() {
		ray := g.Ray()
		if ray == nil || has(g.Resources, "CPU") && !c.ray.Before(rayversion.Since(40)) || has(g.Params, "num-cpus") || has(ray.Resources.Limits, corev1.ResourceCPU) {
			continue
		}
		if !has(ray.Resources.Requests, corev1.ResourceCPU) {
			c.report(g.RayPath("resources"), "the autoscaler cannot tell how many CPUs %s has, and crashes", describe(g)).
				fix("set a CPU limit, or num-cpus in rayStartParams").doubtIf(c.customAutoscaler())
		} else if c.ray.Before(rayversion.Since(40)) {
			c.report(g.RayPath("resources"), "%s has only a CPU request, which the autoscaler of Ray %s does not read, so it crashes", describe(g), c.ray).
				fix("set a CPU limit, or num-cpus in rayStartParams").doubtIf(c.customAutoscaler())
		}
	}
}

func has[K comparable, V any](m map[K]V, key K) bool {
	_, ok := m[key]
	return ok
}

// No shell stands between the manifest and the autoscaler, so what bash would make a number is not one here.
func autoscalerParams(c *check) {
	for _, s := range c.rayStarts() {
		for _, key := range []string{"num-cpus", "num-gpus", "memory"} {
			text, set := s.Params[key]
			if _, literal := pythonInt(text); set && !literal && !s.refusesInt(key) {
				c.report(s.ParamPath(key), "the autoscaler reads %s without a shell, and crashes on %s", key, q(text)).
					fix("write a plain whole number").doubtIf(c.customAutoscaler())
			}
		}
	}
}

func autoscalerNoParams(c *check) {
	if !c.ray.Before(rayversion.Since(45)) {
		return
	}
	options := ptr.Deref(c.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
	for _, g := range c.Groups() {
		if g.Params == nil {
			c.report(g.Path.Child("rayStartParams"), "%s has no rayStartParams, and the autoscaler of Ray %s crashes without them", describe(g), c.ray).
				fix("add rayStartParams: {}, or use Ray 2.45 or later").doubtIf(c.customAutoscaler() || options.Image != nil)
		}
	}
}

func autoscalerWorkers(c *check) {
	if groups := c.Cluster.WorkerGroupSpecs; len(groups) == 0 {
		c.report(c.Cluster.Path.Child("enableInTreeAutoscaling"), "the cluster has no workerGroupSpecs, and the autoscaler crashes without them").
			fix("add a worker group, or turn autoscaling off").doubtIf(c.unsurveyed() || c.customAutoscaler() || groups != nil && c.Kind == workload.RayCluster)
	}
}

func autoscalerPort(c *check) {
	head := c.Cluster.Head()
	if port, err := strconv.Atoi(head.Params["port"]); err == nil && port != utils.DefaultGcsServerPort {
		c.report(head.ParamPath("port"), "the head listens on %d, but the autoscaler looks for it only on 6379", port).
			fix("remove port").doubtIf(c.unsurveyed() || c.customAutoscaler())
	}
}

func autoscalerUnbounded(c *check) {
	for _, g := range c.Cluster.Workers() {
		if *g.Worker.MaxReplicas == math.MaxInt32 {
			c.report(g.Path.Child("maxReplicas"), "%s has no upper bound, so a burst of tasks can create any number of pods", describe(g)).fix("set maxReplicas")
		}
	}
}

func autoscalerOff(c *check) {
	if c.Cluster.AutoscalerOptions != nil && !c.Cluster.Autoscaling() {
		c.report(c.Cluster.Path.Child("autoscalerOptions"), "autoscalerOptions does nothing, since autoscaling is off").
			fix("set enableInTreeAutoscaling: true, or remove the options")
	}
}

// The autoscaler scales by patching the RayCluster, with the head's ServiceAccount token.
func autoscalerToken(c *check) {
	head, options := c.Cluster.Head(), ptr.Deref(c.Cluster.AutoscalerOptions, rayv1.AutoscalerOptions{})
	if !ptr.Deref(head.Template.Spec.AutomountServiceAccountToken, true) && len(options.VolumeMounts) == 0 {
		c.report(head.Path.Child("template.spec.automountServiceAccountToken"), "without a ServiceAccount token the autoscaler cannot reach Kubernetes, and crashes").
			fix("remove it from the head")
	}
}
