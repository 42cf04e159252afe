package faults

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	certutil "k8s.io/client-go/util/cert"

	"raygate.io/raygate/test/internal/process"
)

func TestCertificateFilesRotateUnderLoad(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pairs := []map[string]string{newKeyPair(t), newKeyPair(t), newKeyPair(t)}
	r := launch(t, freeAddress(t), "serve", "--standalone", "--cert-dir="+dir)
	r.await(t, "/readyz", "503 waiting for the certificate")
	r.await(t, "/healthz", "200 ok")
	project(t, dir, pairs[0])
	r.ready(t)

	anyOf := trusting(t, pairs[0]["tls.crt"]+pairs[1]["tls.crt"]+pairs[2]["tls.crt"])
	underLoad(t, func() {
		for _, pair := range pairs[1:] {
			project(t, dir, pair)
			require.NoError(t, r.WaitFor(r.pings(trusting(t, pair["tls.crt"]))))
		}
		project(t, dir, map[string]string{"tls.crt": pairs[0]["tls.crt"], "tls.key": pairs[1]["tls.key"]})
		r.until(t, "the mismatch is logged", func() bool { return strings.Contains(r.Logs(), "private key does not match") })
	}, r.pings(anyOf), r.pings(anyOf))

	a, err := r.ping(trusting(t, pairs[2]["tls.crt"]))
	require.NoError(t, err, "the last good pair is no longer served")
	assert.Equal(t, "http/1.1", a.connection.NegotiatedProtocol)
	chain, err := certutil.ParseCertsPEM([]byte(pairs[2]["tls.crt"]))
	require.NoError(t, err)
	r.await(t, "/metrics", fmt.Sprintf("raygate_certificate_expiry_timestamp_seconds %g", float64(chain[0].NotAfter.Unix())))
}

func TestSIGTERMGoesOnServingThroughTheDelay(t *testing.T) {
	t.Parallel()
	r := serve(t, "--standalone", "--shutdown-delay=1h").ready(t)
	r.client.Transport.(*http.Transport).DisableKeepAlives = false
	assert.False(t, r.ask(t, "/validate", "default", rayCluster()).closed)

	underLoad(t, func() {
		require.NoError(t, r.Signal(syscall.SIGTERM))
		r.await(t, "/readyz", "503 shutting down")
	}, r.pings(r.client), r.pings(r.client))
	assert.True(t, r.ask(t, "/validate", "default", rayCluster()).closed, "callers are not sent on to other replicas")
	r.await(t, "/healthz", "200 ok")

	require.NoError(t, r.Signal(syscall.SIGTERM))
	require.ErrorContains(t, r.Wait(), "terminated", "a second signal does not wait")
}

func TestSIGTERMFinishesRequestsInFlight(t *testing.T) {
	t.Parallel()
	r := serve(t, "--standalone", "--shutdown-delay=0").ready(t)
	body, rest := io.Pipe()
	// The server asks for the body once the handler runs. The padding makes the review one that waits for a turn.
	trace := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() {
		go func() {
			defer rest.Close()
			assert.NoError(t, r.Signal(syscall.SIGTERM))
			assert.Eventually(t, func() bool { return r.pings(r.client)() != nil }, process.Patience, 10*time.Millisecond)
			fmt.Fprint(rest, review("default", rayCluster()), strings.Repeat(" ", 1<<20))
		}()
	}})
	request, err := http.NewRequestWithContext(trace, http.MethodPost, "https://"+r.address+"/validate", body)
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Expect": {"100-continue"}}
	response, err := r.client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(text), `"allowed":true`)
	require.NoError(t, r.Wait())
}

func TestPolicyChangesWithoutARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(policy string) {
		project(t, dir, map[string]string{"policy.yaml": "apiVersion: raygate.io/v1\nkind: Policy\n" + policy})
	}
	write("mode: enforce")
	r := serve(t, "--standalone", "--policy="+filepath.Join(dir, "policy.yaml")).ready(t)
	broken := func() answer { return r.ask(t, "/validate", "default", rayCluster(olderImage)) }
	assert.False(t, broken().Allowed)

	underLoad(t, func() {
		write("mode: warn")
		r.await(t, "/metrics", `raygate_policy_reloads_total{result="success"} 1`)
		assert.True(t, broken().Allowed)

		write("mode: enforce\nrulez: {}")
		r.await(t, "/metrics", `raygate_policy_reloads_total{result="failure"} 1`)
		r.await(t, "/metrics", "\nraygate_policy_current 0\n")
		r.await(t, "/readyz", "200 ok")
		assert.Regexp(t, `keeping the last good one.*line 4.*rulez`, r.Logs())
		assert.True(t, broken().Allowed)
		assert.NotEmpty(t, broken().Warnings)

		write("mode: audit")
		r.await(t, "/metrics", "\nraygate_policy_current 1\n")
		assert.Empty(t, broken().Warnings)
	}, r.pings(r.client))
}

func TestAHalfWrittenPolicyIsNotTaken(t *testing.T) {
	t.Parallel()
	const header, rules = "apiVersion: raygate.io/v1\nkind: Policy\n", "rules:\n  version-worker-mismatch: warning\n"
	path := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(path, []byte(header+rules), 0o600))
	r := serve(t, "--standalone", "--policy="+path).ready(t)
	allowed := func() bool { return r.ask(t, "/validate", "default", rayCluster(olderImage)).Allowed }

	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	for _, step := range []struct{ text, logged string }{{"", "holds no settings"}, {header, "it has lost rules"}} {
		_, err = file.WriteString(step.text)
		require.NoError(t, err)
		r.until(t, "the refusal is logged", func() bool { return strings.Contains(r.Logs(), step.logged) })
		r.await(t, "/metrics", "\nraygate_policy_current 0\n")
		assert.True(t, allowed())
	}
	_, err = file.WriteString(strings.Replace(rules, "warning", "error", 1))
	require.NoError(t, err)
	r.await(t, "/metrics", "\nraygate_policy_current 1\n")
	assert.False(t, allowed())
}

func TestBadStartsSayWhy(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	policy, empty := filepath.Join(dir, "policy.yaml"), filepath.Join(dir, "empty")
	require.NoError(t, os.WriteFile(policy, []byte("apiVersion: raygate.io/v1\nkind: Policy\nmode: strict"), 0o600))
	require.NoError(t, os.WriteFile(empty, nil, 0o600))
	taken := serve(t, "--standalone").ready(t).address
	for args, want := range map[string]string{
		"--standalone --policy=" + policy:          "line 3",
		"--standalone --policy=" + dir + "/none":   "no such file",
		"--standalone --cert-dir=" + dir + "/none": "is not a folder",
		"--standalone --address=9443":              "missing port",
		"--standalone --health-address=8081":       "not HOST:PORT or 0",
		"--standalone --address=" + taken:          "address already in use",
		"--standalone --metrics-address=" + taken:  "address already in use",
		"--standalone --log-level=loud":            "not debug, info, warn or error",
		"--kubeconfig=" + dir + "/none":            "reading the kubeconfig",
		"--cert-secret=a/b":                        "missing [mutating-configuration service validating-configuration]",
		"":                                         "run with --standalone",
		"--cert-secret=b --service=s --mutating-configuration=m --validating-configuration=v": "not namespace/name",
	} {
		base := []string{"serve", "--cert-dir=" + dir, "--address=127.0.0.1:0", "--health-address=0", "--metrics-address=0"}
		p, err := kube.Scope.Start([]string{"KUBECONFIG=" + empty, "KUBERNETES_SERVICE_HOST=", "KUBERNETES_MASTER="}, binary, append(base, strings.Fields(args)...)...)
		require.NoError(t, err)
		require.ErrorContains(t, p.Wait(), "exit status 2", args)
		assert.Contains(t, p.Logs(), want, args)
	}
}
