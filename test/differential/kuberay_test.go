package differential

import (
	"cmp"
	"slices"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/stretchr/testify/assert"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/pkg/workload"
)

// validateAs runs KubeRay's checks. An object that its types cannot hold never reaches them.
func validateAs[T any](data []byte, check func(*T) error) error {
	var o T
	if utiljson.Unmarshal(data, &o) == nil {
		return check(&o)
	}
	return nil
}

func kubeRayRefusal(kind string, data []byte) error {
	switch kind {
	case workload.RayCluster:
		return validateAs(data, func(c *rayv1.RayCluster) error {
			return cmp.Or(utils.ValidateRayClusterMetadata(c.ObjectMeta), utils.ValidateRayClusterSpec(&c.Spec, c.Annotations), utils.ValidateRayClusterUpgradeOptions(c))
		})
	case workload.RayJob:
		return validateAs(data, func(j *rayv1.RayJob) error {
			return cmp.Or(utils.ValidateRayJobMetadata(j.ObjectMeta), utils.ValidateRayJobSpec(j))
		})
	case workload.RayService:
		return validateAs(data, func(s *rayv1.RayService) error {
			return cmp.Or(utils.ValidateRayServiceMetadata(s.ObjectMeta), utils.ValidateRayServiceSpec(s))
		})
	default:
		return validateAs(data, utils.ValidateRayCronJobSpec)
	}
}

func TestWhatKubeRayRefusesIsDenied(t *testing.T) {
	t.Parallel()
	g, reasons, refused := newGenerator(t), map[string]bool{}, 0
	for range 3000 * *scale {
		s := minimal(t, pick(g, kinds))
		g.furnish(s, 2)
		for range g.IntN(3) {
			g.change(s, s.spec)
		}
		if g.IntN(20) == 0 {
			dig(s.root, "metadata")["name"] = pick(g, words)
		}
		data := stored(t, s)
		if data == nil {
			continue
		}
		findings := judge(t, s, data)
		if err := kubeRayRefusal(s.root["kind"].(string), data); err != nil {
			refused++
			assert.True(t, slices.ContainsFunc(findings, isError), "admitted %s\nKubeRay: %v", s, err)
			reasons[err.Error()] = true
		}
	}
	t.Logf("KubeRay refused %d objects, with %d different messages", refused, len(reasons))
	assert.Greater(t, len(reasons), 40)
}
