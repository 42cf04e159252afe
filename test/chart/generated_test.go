package chart

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/test/internal/tools"
)

var update = flag.Bool("update", false, "rewrite the generated files")

func TestGeneratedFiles(t *testing.T) {
	current(t, chart+"/templates/_watches.tpl", watchRules())

	var values, policy map[string]any
	require.NoError(t, json.Unmarshal(read(t, chart+"/values.schema.json"), &values))
	require.NoError(t, json.Unmarshal(read(t, "schemas/policy.schema.json"), &policy))
	// The chart supplies the keys that a policy file must have.
	delete(policy, "required")
	delete(policy, "$schema")
	delete(policy, "$id")
	values["properties"].(map[string]any)["policy"] = policy
	schema, err := json.Marshal(values, json.Deterministic(true), jsontext.WithIndent("  "))
	require.NoError(t, err)
	current(t, chart+"/values.schema.json", string(schema)+"\n")

	manifests := regexp.MustCompile(`(?m)^(# Source: .*)?\n`).ReplaceAllString(render(t, variants["cert-manager"]), "")
	current(t, "config/webhook/manifests.yaml", "# Generated from charts/raygate by `make manifests`. Do not edit.\n"+manifests)
}

// watchRules returns the part of the ClusterRole that lets raygate watch each kind that rules read.
func watchRules() string {
	text := "{{/* Generated from internal/state by `make manifests`. Do not edit. */}}\n{{- define \"raygate.watchRules\" -}}\n"
	for _, d := range state.Descriptors {
		rule := fmt.Sprintf("- apiGroups: [%q]\n  resources: [%s]\n", d.Group, d.Resource)
		if d.Name != "" {
			rule += fmt.Sprintf("  resourceNames: [%s]\n", d.Name)
		}
		if rule += "  verbs: [list, watch]\n"; d.Permission != "" {
			// Values that are reused from an older release lack the key.
			rule = fmt.Sprintf("{{- if dig %q true (.Values.context | default dict) }}\n%s{{- end }}\n", d.Permission, rule)
		}
		if !d.CallerOnly {
			text += rule
		}
	}
	return text + "{{- end -}}\n"
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(tools.Root(), path))
	require.NoError(t, err)
	return data
}

func current(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(filepath.Join(tools.Root(), path), []byte(want), 0o644))
	}
	require.Equal(t, want, string(read(t, path)), "%s is stale: run `make manifests`", path)
}
