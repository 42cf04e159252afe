package validate

import (
	"cmp"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

// runCustomRules evaluates the policy's CEL rules. Each variable is built only if an expression reads it.
func (c *check) runCustomRules() {
	if len(c.Policy.Custom) == 0 {
		return
	}
	version := ""
	if c.ray.Known() {
		version = c.ray.String()
	}
	variables := map[string]any{
		"object": sync.OnceValue(c.celObject), "groups": sync.OnceValue(c.celGroups), "totals": sync.OnceValue(c.celTotals),
		"rayVersion": version, "queue": c.queueLabel,
	}
	for i := range c.Policy.Custom {
		custom := &c.Policy.Custom[i]
		if c.severity(custom.ID, custom.Severity) == finding.Ignore {
			continue
		}
		c.run(&Rule{ID: custom.ID, Severity: custom.Severity, applies: always, check: func(c *check) {
			// CEL writes the variables that it resolves back into the map.
			if passes, err := custom.Passes(maps.Clone(variables)); err != nil {
				c.internalError("spec", "custom rule %s could not be evaluated: %s", custom.ID, oneLine(err.Error()))
			} else if !passes {
				c.report("spec", "%s", oneLine(custom.Message)).fix("%s", oneLine(cmp.Or(custom.Fix, "change the object to meet the policy's rule")))
			}
		}})
	}
}

func (c *check) celObject() any {
	object := map[string]any{}
	_ = json.Unmarshal(c.JSON, &object) // The same text has been decoded already.
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata["namespace"] = c.Meta.Namespace
	}
	return object
}

func (c *check) celGroups() any {
	groups := []any{}
	for i, pod := range c.pods {
		g := pod.Group
		if g == nil {
			continue
		}
		template, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(g.Template)
		group := map[string]any{
			"name": g.Name, "head": g.Worker == nil, "image": g.Image(), "rayStartParams": g.Params, "template": template,
			"replicas": 1, "minReplicas": 1, "maxReplicas": 1, "numOfHosts": g.Hosts(),
			"pods": g.Pods(), "maxPods": c.Cluster.MostPods(*g), "resources": celResources(c.largestPods()[i]),
		}
		if w := g.Worker; w != nil {
			group["replicas"], group["minReplicas"], group["maxReplicas"] = *w.Replicas, *w.MinReplicas, *w.MaxReplicas
		}
		groups = append(groups, group)
	}
	return groups
}

func (c *check) celTotals() any {
	if !c.OwnsCluster() {
		return map[string]any{"workers": 0, "maxWorkers": 0, "resources": celResources(nil), "maxResources": celResources(nil)}
	}
	return map[string]any{
		"workers": c.workers(workload.Group.Pods), "maxWorkers": c.workers(c.Cluster.MostPods),
		"resources": celResources(c.clusterResources(workload.Group.Pods)), "maxResources": celResources(c.clusterResources(c.Cluster.MostPods)),
	}
}

// celResources always has cpu and memory, so that expressions need not test for them.
func celResources(list corev1.ResourceList) map[string]float64 {
	amounts := map[string]float64{"cpu": 0, "memory": 0}
	for name, amount := range list {
		amounts[string(name)] = amount.AsFloat64Slow()
	}
	return amounts
}
