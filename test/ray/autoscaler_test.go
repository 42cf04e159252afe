//go:build ray

package ray

import (
	"fmt"
	"strings"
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
		for _, slice := range []string{"tpu-v3-device 2x2", "tpu-v4-podslice 2x2x1", "tpu-v5-lite-device 2x2", "tpu-v5-lite-podslice 2x2", "tpu-v5p-slice 2x2x1", "tpu-v6e-slice 2x2", "tpu7x 2x2x1", "v6e 2x2", "tpu-v6e-slice 2by2"} {
			kind, topology, _ := strings.Cut(slice, " ")
			specimens = append(specimens, specimen{slice, fixture.With(cluster, fixture.Set(fixture.WorkerContainer+".resources.limits[google.com/tpu]", "4"),
				fixture.Set(fixture.WorkerPod+".nodeSelector", fmt.Sprintf("{cloud.google.com/gke-tpu-accelerator: %s, cloud.google.com/gke-tpu-topology: %s}", kind, topology)))})
		}
		r.compare(t, specimens, autoscalerInput, differences{
			denied: map[string]string{`" 2"|CPU\\": 1|a: "(0.5|-1)"`: "the autoscaler reads it, but `ray start` refuses it"},
		})
	})
}
