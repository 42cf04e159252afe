package faults

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	certutil "k8s.io/client-go/util/cert"

	"raygate.io/raygate/test/internal/process"
)

// replica is a running raygate, called directly.
type replica struct {
	*process.Process
	address, plainAddress string
	// client dials anew for each request, so that each one checks the certificate.
	client *http.Client
}

func freeAddress(t *testing.T) string {
	t.Helper()
	address, err := process.FreeAddress()
	require.NoError(t, err)
	return address
}

// launch starts raygate on loopback. It does not wait.
func launch(t *testing.T, address string, args ...string) *replica {
	t.Helper()
	r := &replica{address: address, plainAddress: freeAddress(t)}
	var err error
	r.Process, err = kube.Scope.Start([]string{"KUBECONFIG=" + account.Kubeconfig}, binary,
		append(args, "--address="+address, "--health-address="+r.plainAddress, "--metrics-address="+r.plainAddress)...)
	require.NoError(t, err)
	t.Cleanup(func() {
		if r.Kill(); t.Failed() {
			t.Log(r.Logs())
		}
	})
	return r
}

// serve launches a replica with a certificate in files.
func serve(t *testing.T, args ...string) *replica {
	t.Helper()
	dir, pair := t.TempDir(), newKeyPair(t)
	project(t, dir, pair)
	r := launch(t, freeAddress(t), append([]string{"serve", "--cert-dir=" + dir}, args...)...)
	r.client = trusting(t, pair["tls.crt"])
	return r
}

func (r *replica) ready(t *testing.T) *replica {
	t.Helper()
	require.NoError(t, r.WaitReady(r.plainAddress))
	return r
}

func newKeyPair(t *testing.T) map[string]string {
	t.Helper()
	cert, key, err := certutil.GenerateSelfSignedCertKey(serviceName, nil, nil)
	require.NoError(t, err)
	return map[string]string{"tls.crt": string(cert), "tls.key": string(key)}
}

func trusting(t *testing.T, bundle string) *http.Client {
	t.Helper()
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM([]byte(bundle)))
	return &http.Client{Timeout: process.Patience, Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: serviceName}, DisableKeepAlives: true, ForceAttemptHTTP2: true,
	}}
}

// project writes files as the kubelet writes a volume: into a new folder, to which it then swaps a link.
func project(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	link := filepath.Join(dir, "..data")
	next, err := os.MkdirTemp(dir, "..")
	require.NoError(t, err)
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(next, name), []byte(text), 0o600))
	}
	previous, _ := os.Readlink(link)
	require.NoError(t, os.Symlink(next, link+"_tmp"))
	require.NoError(t, os.Rename(link+"_tmp", link))
	for name := range files {
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); !os.IsExist(err) {
			require.NoError(t, err)
		}
	}
	require.NoError(t, os.RemoveAll(previous))
}

// rayCluster has one worker group for each image. The head runs Ray 2.54.0.
func rayCluster(workerImages ...string) string {
	const template = `"rayStartParams": {}, "template": {"spec": {"containers": [
		{"name": "ray", "image": %q, "resources": {"limits": {"cpu": "1", "memory": "4Gi"}}}]}}`
	groups := make([]string, len(workerImages))
	for i, image := range workerImages {
		groups[i] = fmt.Sprintf(`{"groupName": "g%d", "replicas": 1, "minReplicas": 1, "maxReplicas": 1, `+template+`}`, i, image)
	}
	return fmt.Sprintf(`{"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "c"},
		"spec": {"headGroupSpec": {`+template+`}, "workerGroupSpecs": [%s]}}`, "rayproject/ray:2.54.0", strings.Join(groups, ","))
}

const olderImage = "rayproject/ray:2.53.0"

func review(namespace, object string) string {
	return fmt.Sprintf(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "1", "operation": "CREATE",
		"kind": {"group": "ray.io", "version": "v1", "kind": "RayCluster"}, "namespace": %q, "object": %s}}`, namespace, object)
}

// answer is a response, with the connection over which it came.
type answer struct {
	*admissionv1.AdmissionResponse
	connection *tls.ConnectionState
	closed     bool
}

func (r *replica) post(client *http.Client, path string, body io.Reader) (answer, error) {
	response, err := client.Post("https://"+r.address+path, "application/json", body)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	var decoded admissionv1.AdmissionReview
	if err := json.NewDecoder(response.Body).Decode(&decoded); err != nil {
		return answer{}, fmt.Errorf("%s: %w", response.Status, err)
	}
	return answer{decoded.Response, response.TLS, response.Close}, nil
}

func (r *replica) ping(client *http.Client) (answer, error) {
	return r.post(client, "/validate", strings.NewReader(review("default", rayCluster())))
}

func (r *replica) ask(t *testing.T, path, namespace, object string) answer {
	t.Helper()
	a, err := r.post(r.client, path, strings.NewReader(review(namespace, object)))
	require.NoError(t, err)
	return a
}

// page returns a plain HTTP page, with its status in front.
func (r *replica) page(path string) (string, error) {
	response, err := http.Get("http://" + r.plainAddress + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body), err
}

// await waits until a page holds a text.
func (r *replica) await(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, r.WaitFor(func() error {
		page, err := r.page(path)
		if err == nil && !strings.Contains(page, text) {
			return fmt.Errorf("%s lacks %q:\n%s", path, text, page)
		}
		return err
	}))
}

func (r *replica) until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.NoError(t, r.WaitFor(func() error {
		if holds() {
			return nil
		}
		return fmt.Errorf("waiting until %s", what)
	}))
}

// underLoad repeats each request, side by side, from before the action until after it. None may fail.
func underLoad(t *testing.T, action func(), requests ...func() error) {
	t.Helper()
	var stop atomic.Bool
	var started, running sync.WaitGroup
	defer running.Wait()
	defer stop.Store(true)
	for _, request := range requests {
		started.Add(1)
		running.Go(func() {
			err := request()
			started.Done()
			for last := false; err == nil && !last; err = request() {
				last = stop.Load()
			}
			assert.NoError(t, err, "a request was dropped")
		})
	}
	started.Wait()
	action()
}

func (r *replica) pings(client *http.Client) func() error {
	return func() error {
		_, err := r.ping(client)
		return err
	}
}
