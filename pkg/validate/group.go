package validate

import (
	"errors"
	"math"

	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/quantity"
	"raygate.io/raygate/pkg/workload"
)

func missingSpec(c *check) {
	if c.Cluster == nil && c.Job == nil {
		c.refuse("spec", "the %s has no spec, so KubeRay has nothing to run", c.Kind).fix("add a spec")
	}
}

func noContainers(c *check) {
	for _, g := range c.Groups() {
		if g.Ray() == nil {
			c.refuse(g.Path.Child("template.spec.containers"), "%s has no container, so KubeRay refuses the spec", describe(g)).
				fix("add the Ray container, with a name and an image")
		}
	}
}

func duplicateGroup(c *check) {
	if len(c.Cluster.Workers()) < 2 {
		return
	}
	seen := map[string]bool{}
	for _, g := range c.Cluster.Workers() {
		if seen[g.Name] {
			c.report(g.Path.Child("groupName"), "two groups are named %s, so each deletes the other's pods", q(g.Name)).fix("give each group its own name")
		}
		seen[g.Name] = true
	}
}

func reservedGroup(c *check) {
	for _, g := range c.Cluster.Workers() {
		if g.Name == workload.HeadGroup {
			c.report(g.Path.Child("groupName"), "%s is the head's own group name, so KubeRay counts the head as one of these workers", q(g.Name)).fix("rename the group")
		}
	}
}

func replicaBounds(c *check) {
	for _, g := range c.Cluster.Workers() {
		least, most := *g.Worker.MinReplicas, *g.Worker.MaxReplicas
		if least < 0 {
			c.refuse(g.Path.Child("minReplicas"), "minReplicas is %d, so KubeRay refuses the spec", least).fix("use 0 or more")
		}
		if most < 0 {
			c.refuse(g.Path.Child("maxReplicas"), "maxReplicas is %d, so KubeRay refuses the spec", most).fix("use 0 or more")
		} else if least > most {
			c.refuse(g.Path.Child("minReplicas"), "minReplicas %d is above maxReplicas %d, so KubeRay creates no pods", least, most).
				fix("lower minReplicas or raise maxReplicas")
		}
	}
}

func replicasClamped(c *check) {
	for _, g := range c.Cluster.Workers() {
		replicas, least, most := *g.Worker.Replicas, *g.Worker.MinReplicas, *g.Worker.MaxReplicas
		switch {
		case least > most || least < 0 || ptr.Deref(g.Worker.Suspend, false):
		case replicas > most:
			c.report(g.Path.Child("replicas"), "replicas is %d but KubeRay starts only maxReplicas, %d", replicas, most).fix("raise maxReplicas or lower replicas")
		// 0 is also what an unset replicas defaults to.
		case replicas < least && replicas != 0 && !c.queuesInView():
			c.report(g.Path.Child("replicas"), "replicas is %d but KubeRay starts minReplicas, %d", replicas, least).fix("raise replicas or lower minReplicas")
		}
	}
}

func groupResourcesConflict(c *check) {
	for _, g := range c.Groups() {
		for _, key := range []string{"num-cpus", "num-gpus", "memory", "resources"} {
			if len(g.Resources) > 0 && g.Params[key] != "" {
				c.refuse(g.ParamPath(key), "%s is set beside the group's resources field, so KubeRay refuses the spec", key).fix("move it into the resources field")
			}
		}
	}
}

func groupResourcesQuantity(c *check) {
	for _, g := range c.Groups() {
		for name, text := range sorted(g.Resources) {
			if _, err := quantity.Parse(text); err != nil {
				n := c.report(g.Path.Child("resources").Key(name), "%s is not a quantity, so KubeRay leaves the resource out", q(text)).fix("write a quantity such as 4 or 8Gi")
				if errors.Is(err, quantity.ErrRange) {
					n.Message = "the value is out of range: " + err.Error()
				}
			}
		}
	}
}

func groupLabels(c *check) {
	for _, g := range c.Groups() {
		if _, ok := g.Params["labels"]; ok {
			c.refuse(g.ParamPath("labels"), "KubeRay refuses labels in rayStartParams").fix("move them into the group's labels field")
		}
		for key, text := range sorted(g.Labels) {
			if !kubename.Qualified(key) || !kubename.LabelValue(text) {
				c.refuse(g.Path.Child("labels").Key(key), "%s: %s is not a Kubernetes label, so KubeRay refuses the spec", q(key), q(text)).
					fix("use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end")
			}
		}
	}
}

// Nobody is there to scale a job's or a service's cluster by hand.
func workersNeverStart(c *check) {
	if c.Kind == workload.RayCluster || c.Cluster.Autoscaling() || c.workers(workload.Group.Pods) > 0 {
		return
	}
	for _, g := range c.Cluster.Workers() {
		if most := *g.Worker.MaxReplicas; most > 0 && most < math.MaxInt32 && !ptr.Deref(g.Worker.Suspend, false) {
			c.report(g.Path.Child("replicas"), "replicas is 0 or unset and autoscaling is off, so no worker ever starts").
				fix("set replicas, or enableInTreeAutoscaling: true")
		}
	}
}
