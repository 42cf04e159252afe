package policy

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/pkg/workload"
)

// The functions in this file build the variables of custom rules.

func celNamespace(obj *facts.Object) any {
	namespace := obj.Namespace()
	labels, annotations := map[string]string{corev1.LabelMetadataName: obj.Meta.Namespace}, map[string]any{}
	maps.Copy(labels, namespace.Labels)
	maps.Copy(annotations, namespace.Annotations)
	return map[string]any{
		"apiVersion": "v1", "kind": "Namespace",
		"metadata": map[string]any{"name": obj.Meta.Namespace, "labels": labels, "annotations": annotations},
	}
}

func celRequest(obj *facts.Object) any {
	user, extra := obj.User(), map[string][]string{}
	for key, values := range user.Extra {
		extra[key] = values
	}
	return map[string]any{"userInfo": map[string]any{"username": user.Username, "uid": user.UID, "groups": user.Groups, "extra": extra}}
}

func celObject(obj *facts.Object) any {
	object := map[string]any{}
	_ = utiljson.Unmarshal(obj.JSON, &object) // The same text has been decoded already.
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata["namespace"] = obj.Meta.Namespace
	}
	return object
}

func celGroups(obj *facts.Object) any {
	groups := []any{}
	for i, pod := range obj.UsedPods() {
		g := pod.Group
		if g == nil {
			continue
		}
		template, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(g.Template)
		group := map[string]any{
			"name": g.Name, "head": g.Worker == nil, "image": g.Image(), "rayStartParams": g.Params, "template": withoutNulls(template),
			"replicas": 1, "minReplicas": 1, "maxReplicas": 1, "numOfHosts": g.Hosts(),
			"pods": g.Pods(), "maxPods": obj.Cluster.MostPods(*g), "resources": celResources(obj.LargestPods()[i]),
		}
		if w := g.Worker; w != nil {
			group["replicas"], group["minReplicas"], group["maxReplicas"] = *w.Replicas, *w.MinReplicas, *w.MaxReplicas
		}
		groups = append(groups, group)
	}
	return groups
}

// withoutNulls removes what Go's types write for a required field that is not set, so that it reads as missing.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return withoutNulls(field) == nil })
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	}
	return value
}

func celTotals(obj *facts.Object) any {
	if !obj.OwnsCluster() {
		return map[string]any{"workers": 0, "maxWorkers": 0, "resources": celResources(nil), "maxResources": celResources(nil)}
	}
	return map[string]any{
		"workers": obj.Workers(workload.Group.Pods), "maxWorkers": obj.Workers(obj.Cluster.MostPods),
		"resources": celResources(obj.TotalResources(workload.Group.Pods)), "maxResources": celResources(obj.TotalResources(obj.Cluster.MostPods)),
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
