package differential

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/workload"
)

const richMetadata = `
generateName: train-
labels: {team: ml, example.com/tier: batch}
annotations: {Example.com/note: any text}
finalizers: [example.com/keep, orphan]
creationTimestamp: "2025-01-02T03:04:05Z"
ownerReferences:
- {apiVersion: batch/v1, kind: Job, name: a, uid: "1", controller: true}
- {apiVersion: v1, kind: ConfigMap, name: b, uid: "2", controller: false}`

func (g generator) forSchema(t *testing.T, template, service object) *specimen {
	s := minimal(t, pick(g, kinds))
	g.furnish(s, 2)
	part := s.spec
	switch g.IntN(6) {
	case 0:
		part = dig(s.root, "metadata")
		overlay(part, parse(t, richMetadata))
		// The client needs the namespace as it is, so it is put back below.
		delete(part, "namespace")
	case 1:
		part = parse(t, "{observedGeneration: 1}")
		s.root["status"] = part
	case 2:
		part = runtime.DeepCopyJSON(template)
		s.worker["template"] = part
	case 3:
		s.head["headService"] = runtime.DeepCopyJSON(service)
	}
	pick(g, []func(*specimen, object){g.change, g.damage})(s, part)
	dig(s.root, "metadata")["namespace"] = "default"
	if g.IntN(10) == 0 && s.root["kind"] != workload.RayCronJob {
		s.root["apiVersion"] = "ray.io/v1alpha1"
		s.changes = append(s.changes, "v1alpha1")
	}
	return s
}

func TestSchemaAgreesWithTheAPIServer(t *testing.T) {
	t.Parallel()
	g, template, service := newGenerator(t), fixture(t, "template"), fixture(t, "service")
	total, refused := 600**scale, 0
	for range total {
		s := g.forSchema(t, template, service)
		created := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(s.root)}
		err := kube.Client.Create(t.Context(), created, client.DryRunAll, client.FieldValidation("Strict"))
		require.True(t, err == nil || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err), "%s: %v", s, err)
		data, findings := schema.Builtin().Normalize(s.root)
		// The one intended difference: a number that the API server stores, but that overflows KubeRay's int32.
		if err == nil && len(findings) > 0 && strings.Contains(findings[0].Message, "32 bits") {
			assert.Contains(t, s.String(), "= 2147483648")
			continue
		}
		assert.Equal(t, err != nil, len(findings) > 0, "%s\nAPI server: %v\nraygate: %v", s, err, findings)
		if err != nil {
			refused++
		} else if len(findings) == 0 {
			assert.Equal(t, created.Object["spec"], parse(t, string(data))["spec"], "defaults of %s", s)
		}
		_, err = workload.Decode("ray.io/v1", s.root["kind"].(string), data)
		assert.True(t, err == nil || len(findings) == 0, "%s: the rules cannot read the normalized object: %v", s, err)
	}
	t.Logf("the API server refused %d of %d objects", refused, total)
	assert.InDelta(t, total/2, refused, float64(total)/3, "both verdicts should be common")
}
