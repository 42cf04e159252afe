package validate

import (
	"maps"
	"slices"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/ippr"
	"raygate.io/raygate/pkg/rayversion"
	"raygate.io/raygate/pkg/workload"
)

// Any error in the annotation aborts the autoscaler's whole sync, so the cluster stops scaling.

// resizing is the IPPR annotation, held against the cluster's groups.
type resizing struct {
	ippr.Spec
	fault error
	// listed holds the entries that name a group of the cluster; Ray passes over the rest.
	listed []resizedGroup
	groups map[string]workload.Group
	maxima map[string]corev1.ResourceList
}

type resizedGroup struct {
	workload.Group
	entry ippr.Group
}

func resized(c *check) bool { return c.OwnsCluster() && c.Passed.Annotations[ippr.Annotation] != "" }

func (c *check) resizePath() finding.Path { return c.AnnotationPath(ippr.Annotation) }

func (c *check) resizing() resizing {
	return c.resize.get(func() resizing {
		if !resized(c) {
			return resizing{}
		}
		spec, err := ippr.Parse(c.Passed.Annotations[ippr.Annotation])
		if err != nil {
			return resizing{fault: err}
		}
		r := resizing{Spec: *spec, groups: map[string]workload.Group{}, maxima: map[string]corev1.ResourceList{}}
		for _, g := range slices.Backward(c.Groups()) {
			r.groups[g.Name] = g
		}
		for _, entry := range spec.Groups {
			if g, ok := r.groups[entry.Name]; ok && g.Ray() != nil {
				r.listed, r.maxima[g.Name] = append(r.listed, resizedGroup{g, entry}), entry.Max
			}
		}
		return r
	})
}

// eachResized makes a rule out of a check on one listed group.
func eachResized(rule func(*check, resizedGroup)) func(*check) {
	return func(c *check) {
		for _, g := range c.resizing().listed {
			rule(c, g)
		}
	}
}

func resizeJSON(c *check) {
	if err := c.resizing().fault; err != nil {
		c.report(c.resizePath(), "the annotation is not JSON (%s), so the autoscaler stops scaling", oneLine(err.Error())).
			fix(`write {"groups": {"NAME": {"max-cpu": 4, "max-memory": "8Gi", "resize-timeout": 60}}}`)
	}
}

func resizeSchema(c *check) {
	for _, violation := range c.resizing().Violations {
		c.report(c.resizePath(), "%s, so the autoscaler stops scaling", oneLine(violation)).
			fix("give each group max-cpu (string or number), max-memory (string or integer) and resize-timeout (integer)")
	}
}

func resizeQuantity(c *check) {
	for _, entry := range c.resizing().Groups {
		for key, text := range sorted(entry.BadQuantities) {
			c.report(c.resizePath(), "%s of group %s is %s, which is not a quantity, so the autoscaler stops scaling", key, q(entry.Name), q(text)).
				fix(`write a quantity such as "1500m" or "8Gi"`).doubtIf(!has(c.resizing().groups, entry.Name))
		}
	}
}

func resizeStartParams(c *check, g resizedGroup) {
	for _, key := range []string{"num-cpus", "memory"} {
		if has(g.Params, key) {
			c.report(g.ParamPath(key), "%s fixes what in-place resizing changes, so the autoscaler stops scaling", key).fix("remove it, or take the group out of %s", ippr.Annotation)
		}
	}
}

var resizable = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

func resizeRequests(c *check, g resizedGroup) {
	for _, name := range resizable {
		if !has(g.Ray().Resources.Requests, name) {
			c.report(g.RayPath("resources.requests").Child(string(name)), "a resized group needs a %s request, so the autoscaler stops scaling", name).
				fix("set the request; a limit alone does not count")
		}
	}
}

func resizePolicy(c *check, g resizedGroup) {
	for i, policy := range g.Ray().ResizePolicy {
		if slices.Contains(resizable, policy.ResourceName) && policy.RestartPolicy != "" && policy.RestartPolicy != corev1.NotRequired {
			c.report(g.RayPath("resizePolicy").Index(i).Child("restartPolicy"), "resizing %s would restart Ray, so the autoscaler stops scaling", policy.ResourceName).
				fix("use NotRequired")
		}
	}
}

func resizeBelowBaseline(c *check, g resizedGroup) {
	baseline := workload.Overlay(g.Ray().Resources.Requests, g.Ray().Resources.Limits)
	for _, name := range exceeding(baseline, g.entry.Max) {
		most, least := g.entry.Max[name], baseline[name]
		c.report(c.resizePath(), "%s of group %s is %s, below the %s that its pods start with", ippr.Key(name), q(g.Name), &most, &least).fix("raise it to at least %s", &least)
	}
}

func resizeTimeout(c *check, g resizedGroup) {
	if timeout := g.entry.Timeout; timeout != nil && *timeout <= 0 {
		c.report(c.resizePath(), "resize-timeout of group %s is %g, so every resize times out at once", q(g.Name), *timeout).fix("allow some seconds, such as 60")
	}
}

func resizeUnknownGroup(c *check) {
	r := c.resizing()
	for _, entry := range r.Groups {
		if !has(r.groups, entry.Name) {
			fix := c.meant(entry.Name, maps.Keys(r.groups), "use a worker group's groupName, or headgroup for the head")
			if entry.Name == "head" {
				fix = `did you mean "headgroup"?`
			}
			c.report(c.resizePath(), "the cluster has no group %s, so its entry does nothing", q(entry.Name)).fix("%s", fix)
		}
	}
}

func resizeUnknownKey(c *check) {
	r := c.resizing()
	for _, key := range r.UnknownKeys {
		c.report(c.resizePath(), "Ray passes over the key %s", q(key)).fix("%s", c.meant(key, slices.Values([]string{"groups"}), "put the groups under \"groups\""))
	}
	for _, entry := range r.Groups {
		for _, key := range entry.UnknownKeys {
			c.report(c.resizePath(), "Ray passes over the key %s of group %s", q(key), q(entry.Name)).
				fix("%s", c.meant(key, slices.Values([]string{ippr.MaxCPU, ippr.MaxMemory, ippr.ResizeTimeout}), "remove it"))
		}
	}
}

// Where nothing chooses a version, Ray runs v2 from 2.48.
func resizeAutoscaler(c *check) {
	spec := c.Cluster.RayClusterSpec
	env, _ := c.Cluster.Head().Env(utils.RAY_ENABLE_AUTOSCALER_V2)
	v1 := utils.IsAutoscalingV1Enabled(spec) || env != nil && slices.Contains([]string{"0", "false", "False"}, env.Value) ||
		env == nil && !utils.IsAutoscalingV2Enabled(spec) && c.ray.Before(rayversion.Since(48))
	if !c.Cluster.Autoscaling() || v1 {
		c.report(c.Cluster.Path.Child("enableInTreeAutoscaling"), "only autoscaler v2 resizes pods, and it is off, so %s does nothing", ippr.Annotation).
			fix("set enableInTreeAutoscaling: true and autoscalerOptions.version: v2")
	}
}

func resizeVersion(c *check) {
	if c.ray.Before(rayversion.Since(56)) {
		c.report(c.resizePath(), "in-place resizing needs Ray 2.56 or later, so it does nothing on %s", c.ray).fix("use a newer Ray")
	}
}

func resizeUnderQueue(c *check) {
	if queued(c) && len(c.resizing().listed) > 0 {
		c.underQueue(c.resizePath(), "Kueue reserves quota for the pods' starting size, so what resizing adds runs outside the quota").
			fix("request the full size instead, or leave room for it in the queue")
	}
}
