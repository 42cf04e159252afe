package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/yamldoc"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/policy"
)

// configMapKey is the key under which the chart keeps the policy.
const configMapKey = "policy.yaml"

// read returns the policy that `policy check` was given, and what to call it.
func (f *policyCheckFlags) read(cmd *cobra.Command, args []string) (name string, p *policy.Policy, err error) {
	var data []byte
	switch {
	case len(args) == 0:
		namespace, configMap, _ := strings.Cut(f.configMap, "/")
		if !kubename.DNSLabel(namespace) || !kubename.Subdomain(configMap) {
			return "", nil, fmt.Errorf("--configmap %q is not namespace/name", f.configMap)
		}
		name = "ConfigMap " + f.configMap
		if data, err = f.get(cmd.Context(), "configmaps", namespace, configMap); err == nil && data == nil {
			err = fmt.Errorf("there is no %s; name it with --configmap", name)
		}
	case args[0] == "-":
		name = manifest.StdinName
		// A command that failed before the pipe leaves nothing, which would pass as the built-in policy.
		if data, err = io.ReadAll(io.LimitReader(cmd.InOrStdin(), yamldoc.MaxEmbeddedBytes+1)); err == nil && len(data) == 0 {
			err = errors.New("standard input is empty")
		}
	default:
		name = args[0]
		data, err = manifest.ReadFile(name)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	part, p, err := parseWrapped(data)
	if name += part; err != nil {
		return "", nil, eachLine(name, err.Error())
	}
	return name, p, nil
}

// parseWrapped reads a policy that may stand in Helm values or a ConfigMap, and says in which part of the text it is.
func parseWrapped(data []byte) (part string, p *policy.Policy, err error) {
	var top struct {
		Kind         string
		Policy, Data yaml.Node
	}
	if len(data) <= yamldoc.MaxEmbeddedBytes {
		_ = yaml.Unmarshal(data, &top) // Parsing the policy tells what is wrong.
	}
	switch {
	case top.Kind == "ConfigMap":
		var files map[string]string
		if _ = top.Data.Decode(&files); strings.TrimSpace(files[configMapKey]) == "" {
			return "", nil, fmt.Errorf("the ConfigMap has no policy under data[%q]", configMapKey)
		}
		part, data = " ("+configMapKey+")", []byte(files[configMapKey])
	case top.Kind == "" && !top.Policy.IsZero():
		p, err = policy.ParseValues(data, slices.Collect(maps.Keys(rulesByID())))
		return " (Helm values)", p, err
	}
	p, err = engine.ParsePolicy(data)
	return part, p, err
}

// eachLine returns an error with a name before each line of a text.
func eachLine(name, text string) error {
	return errors.New(name + ": " + strings.ReplaceAll(text, "\n", "\n"+name+": "))
}

// namespaceLabels returns nil if they are not known.
func (f *policyCheckFlags) namespaceLabels(ctx context.Context) (map[string]string, error) {
	labels := f.labels
	if labels == nil && f.live {
		var namespace metav1.PartialObjectMetadata
		if data, err := f.get(ctx, "namespaces", "", f.namespace); err != nil {
			return nil, fmt.Errorf("%w; give the labels with --namespace-labels", err)
		} else if data == nil {
			return nil, fmt.Errorf("there is no namespace %s", f.namespace)
		} else if err := json.Unmarshal(data, &namespace); err != nil {
			return nil, err
		}
		labels = namespace.Labels
	}
	if labels != nil {
		labels[corev1.LabelMetadataName] = f.namespace
	}
	return labels, nil
}

// get returns the JSON of an object of the core group, or nil if there is none.
func (f *policyCheckFlags) get(ctx context.Context, resource, namespace, name string) ([]byte, error) {
	client, _, err := f.cluster.client()
	if err != nil {
		return nil, err
	}
	whole := func(data []byte) (any, error) { return slices.Clone(data), nil }
	object, err := client.Get(ctx, kube.Resource{Plural: resource, Versions: []string{"v1"}, Namespace: namespace, Transform: whole}, name)
	if object == nil || err != nil {
		return nil, err
	}
	return object.Value.([]byte), nil
}
