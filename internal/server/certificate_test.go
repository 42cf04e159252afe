package server

import (
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestReadyOnlyWithALiveCertificate(t *testing.T) {
	c := &certificate{log: slog.New(slog.DiscardHandler)}
	require.ErrorIs(t, c.ready(), errNoCertificate)
	c.set(&tls.Certificate{Leaf: &x509.Certificate{NotAfter: time.Now().Add(-time.Minute)}})
	require.ErrorContains(t, c.ready(), "expired")
	c.set(&tls.Certificate{Leaf: &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}})
	require.NoError(t, c.ready())
}
