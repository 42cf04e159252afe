package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/inventory"
)

const operator = "system:serviceaccount:ray-system:kuberay-operator"

func toJSON(t testing.TB, manifest string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(manifest))
	require.NoError(t, err)
	return data
}

// object returns a valid object of a kind, with changes written as in the catalogue's examples.
func object(t testing.TB, kind string, changes ...string) engine.Request {
	t.Helper()
	example := catalog.Example{Kind: kind}
	var document yamlnode.Node
	require.NoError(t, yamlnode.Unmarshal([]byte("{"+strings.Join(changes, ", ")+"}"), &document))
	example.Both = *document.Content[0]
	return engine.Request{APIVersion: "ray.io/v1", Kind: kind, Object: toJSON(t, example.Object(false))}
}

func update(old, updated engine.Request) engine.Request {
	updated.Old = old.Object
	return updated
}

// newEngine takes a policy file, and the manifests that stand in for the cluster.
func newEngine(t testing.TB, policy string, standIns ...string) engine.Engine {
	t.Helper()
	p, err := engine.ParsePolicy([]byte(policy))
	require.NoError(t, err)
	e := engine.Engine{Policy: p, Store: &inventory.Store{}}
	for _, manifest := range standIns {
		var head struct{ Kind inventory.Kind }
		require.NoError(t, json.Unmarshal(toJSON(t, manifest), &head))
		if entry, err := inventory.Parse(head.Kind, toJSON(t, manifest)); err == nil {
			e.Store.Put(entry)
		}
	}
	return e
}

// mutated returns the request as the validating webhook gets it.
func mutated(t testing.TB, e engine.Engine, req engine.Request) engine.Request {
	t.Helper()
	var err error
	req.Object, err = engine.Patched(req.Object, e.Mutate(req))
	require.NoError(t, err)
	return req
}

// difference returns, as a merge patch, all that mutation changes.
func difference(t testing.TB, e engine.Engine, req engine.Request) string {
	t.Helper()
	patch, err := jsonpatch.CreateMergePatch(req.Object, mutated(t, e, req).Object)
	require.NoError(t, err)
	return string(patch)
}

// summary lists findings as "severity rule".
func summary(findings []finding.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, string(f.Severity)+" "+f.Rule)
	}
	return strings.Join(lines, ", ")
}

// bind gives a ServiceAccount a ClusterRole in all namespaces.
func bind(t testing.TB, e engine.Engine, role, namespace, name string) {
	binding := fmt.Sprintf("{metadata: {name: b}, roleRef: {name: %s}, subjects: [{kind: ServiceAccount, namespace: %s, name: %s}]}", role, namespace, name)
	entry, err := state.ClusterRoleBindings.Parse(toJSON(t, binding))
	require.NoError(t, err)
	(*state.Store)(e.Store).Put(state.ClusterRoleBindings.Descriptor, entry)
}
