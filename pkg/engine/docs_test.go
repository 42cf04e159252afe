package engine_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/schemas"
)

func documentedPolicy(t *testing.T) string {
	doc, err := os.ReadFile("../../docs/policy.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(doc), "## Example: a shared GPU cluster\n\n```yaml\n")
	example, _, found := strings.Cut(example, "```")
	require.True(t, found)
	return example
}

func TestDocumentedPolicy(t *testing.T) {
	const (
		sound = "metadata.labels: {team: a, kueue.x-k8s.io/queue-name: q}, job.activeDeadlineSeconds: 60"
		gpus  = `"workerRay.resources.limits[nvidia.com/gpu]": 8, worker.replicas: 3`
		large = "metadata.namespace: pretraining"
	)
	e := newEngine(t, documentedPolicy(t))
	for changes, want := range map[string]string{
		"workerRay.image: 'registry.example.com/ml/trainer:v9'": "",
		"workerRay.image: 'registry.example.com/ml/trainer'":    "error image-floating-tag",
		"workerRay.image: 'ghcr.io/rayproject/ray:2.54.0'":      "error image-registry-not-allowed",
		"metadata.labels: null":                                 "error kueue-queue-required, error limit-required-label",
		"head.serviceType: NodePort":                            "error exposure-dashboard",
		`"headRay.resources.limits[nvidia.com/gpu]": 1`:         "error no-gpus-on-head",
		gpus:                                     "error limit-resources",
		gpus + ", metadata.namespace: sandbox-1": "warning limit-resources",
		gpus + "," + large:                       "",
		"job.activeDeadlineSeconds: null, " + large:                              "error limit-deadline",
		"job.activeDeadlineSeconds: null, metadata.name: base-model-2, " + large: "",
	} {
		req := object(t, "RayJob", sound, changes)
		req.Now = time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)
		assert.Equal(t, want, summary(e.Check(req, engine.Offline{}).InMode()), changes)
	}
}

func TestJSONSchemaAcceptsWorkingPolicies(t *testing.T) {
	schema := jsonschema.MustCompileString("mem:policy", string(schemas.Policy))
	policies := []string{documentedPolicy(t), strictPolicy}
	for _, example := range catalog.Examples() {
		if file := example.PolicyFile(); file != "" {
			policies = append(policies, file)
		}
	}
	for _, file := range policies {
		var value any
		require.NoError(t, json.Unmarshal(toJSON(t, file), &value))
		assert.NoError(t, schema.Validate(value), file)
	}
}
