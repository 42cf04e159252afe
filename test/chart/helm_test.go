// Package chart tests the Helm chart and the manifests that are generated from it.
package chart

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	sigsyaml "sigs.k8s.io/yaml"

	"raygate.io/raygate/test/internal/tools"
)

const (
	chart     = "charts/raygate"
	namespace = "raygate-system"
)

// variants holds values files that, between them, reach every branch of the templates.
var variants = map[string]string{
	"default":      ``,
	"cert-manager": `certificates: {mode: certManager}`,
	"own issuer":   `certificates: {mode: certManager, certManager: {issuerRef: {kind: ClusterIssuer, name: company}}}`,
	"own secret": `
certificates:
  mode: existingSecret
  existingSecret: {name: serving, caBundle: "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"}`,
	"alerts":       `{prometheusRule: {enabled: true, labels: {release: prometheus}}, events: {enabled: false}}`,
	"host network": `hostNetwork: true`,
	"fail closed":  `webhook: {failClosedForUsers: true, matchConditions: [{name: all, expression: "true"}]}`,
	"everything": `
fullnameOverride: a-name-that-is-much-longer-than-the-sixty-three-characters-of-a-label
image: {repository: registry.example.com/raygate, digest: "sha256:` + strings.Repeat("a", 64) + `"}
imagePullSecrets: [{name: pull}]
webhook:
  failurePolicy: {create: Ignore, update: Fail}
  timeoutSeconds: 2
  excludedNamespaces: [kube-system, "2024"]
  namespaceSelector: {matchLabels: {team: ml}, matchExpressions: [{key: skip, operator: DoesNotExist}]}
  objectSelector: {matchLabels: {checked: "true"}}
  matchConditions: [{name: people, expression: "!request.userInfo.username.startsWith('system:')"}]
  annotations: {admissions.enforcer/disabled: "true"}
ports: {webhook: 8443, health: 18081, metrics: 18080}
service: {port: 8443}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
replicas: 3
podDisruptionBudget: {maxUnavailable: 50%}
topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]
affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, labelSelector: {}}]}}
nodeSelector: {pool: system}
tolerations: [{operator: Exists}]
priorityClassName: system-cluster-critical
podAnnotations: {note: "yes"}
podLabels: {team: platform, app.kubernetes.io/name: other}
env: [{name: GOGC, value: "200"}]`,
}

// run runs a tool in the checkout's top folder, away from the user's own cluster and Helm settings.
// The error's text is what the tool printed on standard error.
func run(t *testing.T, kubeconfig, stdin, tool string, args ...string) (string, error) {
	t.Helper()
	path, err := tools.Path(tool)
	require.NoError(t, err)
	home := t.TempDir()
	if kubeconfig == "" {
		kubeconfig = filepath.Join(home, "none")
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "PATH=" + os.Getenv("PATH")}
	cmd.Dir, cmd.Stdin, cmd.Stderr = tools.Root(), strings.NewReader(stdin), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(output), nil
}

func template(t *testing.T, values string) (string, error) {
	t.Helper()
	return run(t, "", values, "helm", "template", "raygate", chart, "--namespace", namespace, "--values", "-")
}

func render(t *testing.T, values string) string {
	t.Helper()
	manifests, err := template(t, values)
	require.NoError(t, err)
	return manifests
}

func kustomized(t *testing.T) string {
	t.Helper()
	manifests, err := run(t, "", "", "kustomize", "build", "config/webhook")
	require.NoError(t, err)
	return manifests
}

// decode fails on an unknown, repeated or mistyped field. Only the Prometheus operator's kinds have no Go type here.
func decode(t *testing.T, manifests string) []runtime.Object {
	t.Helper()
	scheme := runtime.NewScheme()
	require.NoError(t, clientgoscheme.AddToScheme(scheme))
	require.NoError(t, certmanagerv1.AddToScheme(scheme))
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	var objects []runtime.Object
	for reader := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifests))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		loose := &unstructured.Unstructured{}
		require.NoError(t, sigsyaml.UnmarshalStrict(document, &loose.Object))
		if loose.GetAPIVersion() == "monitoring.coreos.com/v1" {
			objects = append(objects, loose)
		} else if loose.Object != nil {
			object, _, err := decoder.Decode(document, nil, nil)
			require.NoError(t, err, "%s", document)
			objects = append(objects, object)
		}
	}
}

func all[T runtime.Object](objects []runtime.Object) []T {
	var found []T
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func only[T runtime.Object](t *testing.T, objects []runtime.Object) T {
	t.Helper()
	found := all[T](objects)
	require.Len(t, found, 1)
	return found[0]
}
