package schema

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/check"
)

const crd = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
  "group": "ray.io", "names": {"kind": "RayJob"}, "versions": [
    {"name": "v0", "served": false},
    {"name": "v1", "served": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object", "properties": {
      "novel": {"type": "string", "maxLength": 3, "pattern": "^a", "x-kubernetes-validations": [{"rule": "self.endsWith('z')"}]},
      "tags": {"type": "array", "minItems": 1, "x-kubernetes-list-type": "set", "items": {"type": "string"}},
      "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}}}}}]}}`

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "crds.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestLoad(t *testing.T) {
	for name, path := range map[string]string{
		"file":         write(t, crd),
		"folder":       filepath.Dir(write(t, crd)),
		"list":         write(t, `{"kind": "List", "items": [`+crd+`]}`),
		"among others": write(t, "\ufeffkind: Namespace\r\n---\r\n---\r\n"+crd),
	} {
		t.Run(name, func(t *testing.T) {
			set, err := Load(path)
			require.NoError(t, err)
			for spec, want := range map[string]string{
				"{novel: az, free: {any: [1]}, tags: [a, b]}": "",
				"{entrypoint: x}": check.UnknownField,
				"{novel: abcz}":   check.InvalidValue,
				"{novel: bz}":     check.InvalidValue,
				"{novel: ab}":     check.BrokenCRDRule,
				"{tags: []}":      check.InvalidValue,
				"{tags: [a, a]}":  check.DuplicateItem,
			} {
				got := ""
				_, findings := set.Normalize(parse(t, "{apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a}, spec: "+spec+"}"))
				for _, f := range findings {
					got += f.Rule
				}
				assert.Equal(t, want, got, spec)
			}
		})
	}
}

func TestLoadRefuses(t *testing.T) {
	for want, path := range map[string]string{
		"no such file":            filepath.Join(t.TempDir(), "absent"),
		"holds no":                write(t, strings.Replace(crd, "ray.io", "other.io", 1)),
		"crds.yaml: yaml: line 2": write(t, "a: 1\n b: ["),
		"defined twice":           write(t, crd+"\n---\n"+crd),
		"has no schema":           write(t, strings.Replace(crd, "false", "true", 1)),
		"spec.novel: error":       write(t, strings.Replace(crd, "^a", "(", 1)),
		"spec.novel: rule":        write(t, strings.Replace(crd, "endsWith", "nonesuch", 1)),
		"cannot check":            write(t, strings.Replace(crd, `"maxLength": 3`, `"not": {}`, 1)),
	} {
		_, err := Load(path)
		assert.ErrorContains(t, err, want)
	}
}
