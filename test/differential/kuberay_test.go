package differential

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/rules"
	"raygate.io/raygate/pkg/finding"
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
			return cmp.Or(utils.ValidateRayJobMetadata(j.ObjectMeta), utils.ValidateRayJobSpec(j), jobClusterRefusal(&j.Spec))
		})
	case workload.RayService:
		return validateAs(data, func(s *rayv1.RayService) error {
			return cmp.Or(utils.ValidateRayServiceMetadata(s.ObjectMeta), utils.ValidateRayServiceSpec(s), clusterRefusal(workload.RayService, &s.Spec.RayClusterSpec))
		})
	default:
		return validateAs(data, func(c *rayv1.RayCronJob) error {
			return cmp.Or(utils.ValidateRayCronJobSpec(c), utils.ValidateRayJobMetadata(c.ObjectMeta), jobClusterRefusal(&c.Spec.JobTemplate.Spec))
		})
	}
}

// clusterRefusal validates what only the RayCluster of a parent is checked for.
func clusterRefusal(parent string, spec *rayv1.RayClusterSpec) error {
	meta := metav1.ObjectMeta{Labels: map[string]string{utils.RayOriginatedFromCRDLabelKey: parent}}
	return utils.ValidateRayClusterUpgradeOptions(&rayv1.RayCluster{ObjectMeta: meta, Spec: *spec})
}

func jobClusterRefusal(job *rayv1.RayJobSpec) error {
	if job.RayClusterSpec == nil || len(job.ClusterSelector) > 0 {
		return nil
	}
	return clusterRefusal(workload.RayJob, job.RayClusterSpec)
}

// kubeRayErrors returns the errors of KubeRay's that a finding claims, and whether it claims a refusal at all.
func kubeRayErrors(f finding.Finding) ([]string, bool) {
	rule := rules.All[slices.IndexFunc(rules.All, func(r check.Rule) bool { return r.ID == f.Rule })]
	if f.Rule == "kuberay-validation" {
		return []string{""}, true
	}
	return rule.KubeRayErrors, rule.KubeRayErrors != nil || strings.Contains(f.Message, "KubeRay refuses")
}

func TestRaygateAndKubeRayRefuseTheSameObjects(t *testing.T) {
	t.Parallel()
	g, reasons, refused := newGenerator(t), map[string]bool{}, 0
	for range 6000 * *scale {
		s := minimal(t, pick(g, kinds))
		g.furnish(s, 2)
		for range g.IntN(3) {
			g.change(s, s.spec)
		}
		if g.IntN(20) == 0 {
			dig(s.root, "metadata")["name"] = pick(g, words)
		}
		data := stored(s)
		if data == nil {
			continue
		}
		findings := judge(t, s, data)
		var claims []finding.Finding
		var claimed []string
		for _, f := range findings {
			if errs, refusal := kubeRayErrors(f); refusal && isError(f) {
				claims, claimed = append(claims, f), append(claimed, errs...)
			}
		}
		err := kubeRayRefusal(s.root["kind"].(string), data)
		if err == nil {
			assert.Empty(t, claims, "KubeRay accepts %s", s)
			continue
		}
		refused++
		reasons[err.Error()] = true
		assert.True(t, slices.ContainsFunc(claimed, func(part string) bool { return strings.Contains(err.Error(), part) }),
			"%s\nKubeRay: %v\nraygate: %v", s, err, findings)
	}
	t.Logf("KubeRay refused %d objects, with %d different messages", refused, len(reasons))
	assert.Greater(t, len(reasons), 40)
}
