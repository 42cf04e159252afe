package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	certutil "k8s.io/client-go/util/cert"
)

func TestOverTLS(t *testing.T) {
	chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	require.NoError(t, err)
	pair, err := tls.X509KeyPair(chain, key)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r, cert, roots := newRig(t, ""), &certificate{}, x509.NewCertPool()
	cert.current.Store(&pair)
	roots.AppendCertsFromPEM(chain)
	s, stopped := &server{Options: Options{Log: slog.New(slog.DiscardHandler)}, admission: r.admission}, make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { stopped <- s.serveWebhook(ctx, listener, cert) }()

	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	send := func(body io.Reader, token string) string {
		request, err := http.NewRequest(http.MethodPost, "https://"+listener.Addr().String()+"/validate", body)
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {jsonType}, "Authorization": {token}}
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		assert.Equal(t, "HTTP/1.1", response.Proto)
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(text)
	}
	large := padded(creation(cleanJob), 2<<20)
	assert.Contains(t, send(strings.NewReader(large), strings.Repeat("t", 4000)), `"allowed":true`)
	assert.Contains(t, send(io.MultiReader(strings.NewReader(large)), ""), `"allowed":true`, "in chunks")
	assert.Contains(t, send(strings.NewReader(creation(cleanJob)), strings.Repeat("t", 12_000)), "431")

	require.NoError(t, r.heavy.bytes.Acquire(ctx, heavySize.bytes))
	assert.Contains(t, send(strings.NewReader(large), ""), `"code":429`)
	assert.Contains(t, send(strings.NewReader(creation(cleanJob)), ""), `"allowed":true`)
	stop()
	require.NoError(t, <-stopped)
}
