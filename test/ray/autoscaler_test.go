//go:build ray

package ray

import (
	"fmt"
	"testing"

	"raygate.io/raygate/test/internal/fixture"
)

func TestAutoscalerConfig(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		cluster := fixture.RayCluster("default", fixture.Set("spec.enableInTreeAutoscaling", "true"), fixture.Set(fixture.Workers+".numOfHosts", "1"))
		specimens := []specimen{{"no workers", fixture.With(cluster, fixture.Remove("spec.workerGroupSpecs"))}}
		for _, group := range []string{"cluster.headGroupSpec", fixture.Workers} {
			add := func(name string, edits ...fixture.Edit) {
				specimens = append(specimens, specimen{group + " " + name, fixture.With(cluster, edits...)})
			}
			add("no rayStartParams", fixture.Remove(group+".rayStartParams"))
			for _, key := range []string{"num-cpus", "num-gpus", "memory", "resources"} {
				for _, value := range append([]string{"$VALUE", "'2'", " 2"}, optionValues...) {
					add(fmt.Sprintf("{%s: %q}", key, value), setText(group+".rayStartParams."+key, value))
				}
			}
			for _, resources := range []string{
				"{}", "{requests: {cpu: 1}}", "{requests: {memory: 1Gi}}", "{limits: {cpu: 500m}}", "{limits: {memory: 1Gi}}", "{limits: {cpu: 1, nvidia.com/gpu: 1}}",
				"{limits: {cpu: 1, google.com/tpu: 4}}",
			} {
				container := fixture.Set(group+".template.spec.containers[0].resources", resources)
				add("container "+resources, container)
				for _, own := range []string{`{CPU: "2"}`, `{cpu: "2"}`, `{CPU: 500m}`, `{CPU: word}`, `{CPU: "1", memory: 1Gi}`, `{CPU: "1", a: "0.5"}`, `{CPU: "1", a: "-1"}`} {
					add("container "+resources+" group "+own, container, fixture.Set(group+".resources", own))
				}
			}
		}
		r.compare(t, specimens, autoscalerInput, differences{
			denied:    map[string]string{`" 2"|CPU\\": 1|a: "(0.5|-1)"`: "the autoscaler reads it, but `ray start` refuses it"},
			unchecked: map[string]string{`google.com/tpu`: "Ray 2.39 needs the node selectors that every TPU pod has"},
		})
	})
}
