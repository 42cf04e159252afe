// Package audit runs the built binary against a real API server. The tests share the cluster, and run in turn.
package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/tools"
)

var (
	kube   *cluster.Cluster
	binary string
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(c *cluster.Cluster) (err error) {
		kube = c
		binary, err = tools.Build(c.Scope.Dir)
		return err
	})
}

type outcome struct {
	stdout, stderr string
	status         int
}

func audit(t *testing.T, kubeconfig string, args ...string) outcome {
	t.Helper()
	return run(t, kubeconfig, append([]string{"audit"}, args...)...)
}

// run has nothing in its environment but the kubeconfig, so that it can find no other cluster.
func run(t *testing.T, kubeconfig string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &stdout, &stderr
	cmd.Env = []string{"HOME=" + cmd.Dir, "KUBECONFIG=" + kubeconfig}
	err := cmd.Run()
	require.NotNil(t, cmd.ProcessState, "%v", err)
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

type jsonReport struct {
	Findings []struct{ Rule, Severity, Kind, Namespace, Name, Field string }
	Summary  struct{ Objects, Errors, Warnings int }
}

func (o outcome) report(t *testing.T) jsonReport {
	t.Helper()
	var r jsonReport
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &r), o.stderr)
	return r
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func policyFile(t *testing.T, keys string) string {
	t.Helper()
	return file(t, "apiVersion: raygate.io/v1\nkind: Policy\n"+keys)
}

// kubeconfigFor has one context, "test", which is not the current one.
func kubeconfigFor(t *testing.T, server string) string {
	t.Helper()
	return file(t, fmt.Sprintf("{apiVersion: v1, kind: Config, clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: test, context: {cluster: c}}]}", server))
}

// recorder passes requests on to the API server as its administrator. requests returns those seen so far.
func recorder(t *testing.T) (kubeconfig string, requests func() []string) {
	t.Helper()
	target, err := url.Parse(kube.Config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(kube.Config)
	require.NoError(t, err)
	var mu sync.Mutex
	var seen []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		seen = append(seen, r.Method+" "+r.URL.String())
		mu.Unlock()
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return kubeconfigFor(t, server.URL), func() []string {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

// The CPU request decides whether an object is valid, since its limit is 1.
const valid, invalid = "1", "2"

func rayObject(t *testing.T, kind, namespace, name, request string) *unstructured.Unstructured {
	t.Helper()
	spec := fmt.Sprintf(`{rayVersion: 2.54.0, headGroupSpec: {rayStartParams: {}, template: {spec: {containers: [{name: ray,
  image: "rayproject/ray:2.54.0", resources: {requests: {cpu: %q, memory: 4Gi}, limits: {cpu: "1", memory: 4Gi}}}]}}}}`, request)
	job := "{entrypoint: python main.py, shutdownAfterJobFinishes: true, rayClusterSpec: " + spec + "}"
	spec = map[string]string{
		"RayCluster": spec,
		"RayJob":     job,
		"RayCronJob": `{schedule: "0 3 * * *", jobTemplate: {spec: ` + job + "}}",
		"RayService": `{serveConfigV2: "applications: [{name: a, import_path: 'a:app'}]", rayClusterConfig: ` + spec + "}",
	}[kind]
	objects, err := cluster.Decode(fmt.Sprintf("{apiVersion: ray.io/v1, kind: %s, metadata: {namespace: %s, name: %s}, spec: %s}", kind, namespace, name, spec))
	require.NoError(t, err)
	return objects[0]
}

func create(t *testing.T, o *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	require.NoError(t, kube.Client.Create(t.Context(), o))
	return o
}
