//go:build ray

package ray

import (
	"fmt"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"

	"raygate.io/raygate/test/internal/fixture"
)

func TestVisibleDevices(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		const head = fixture.HeadPod + ".containers[0]"
		var specimens []specimen
		for _, gpus := range []string{"1", "2", "3"} {
			for _, visible := range []string{"", "0", "all", "0-2", "0,1", "0,1,", "0, 1, 2", "NoDevFiles"} {
				specimens = append(specimens, specimen{fmt.Sprintf("%s of %q", gpus, visible), fixture.RayCluster("default",
					fixture.Set(head+".resources.limits[nvidia.com/gpu]", gpus), fixture.Set(head+".env", fmt.Sprintf("[{name: CUDA_VISIBLE_DEVICES, value: %q}]", visible)))})
			}
		}
		r.compare(t, specimens, func(t *testing.T, object []byte) (question, error) {
			ray := decode[rayv1.RayCluster](t, object).Spec.HeadGroupSpec.Template.Spec.Containers[0]
			gpus := ray.Resources.Limits["nvidia.com/gpu"]
			return question{"gpus", map[string]any{"gpus": gpus.Value(), "env": map[string]string{ray.Env[0].Name: ray.Env[0].Value}}}, nil
		}, differences{})
	})
}
