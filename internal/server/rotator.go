package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// SelfManaged names the objects through which raygate issues and renews its own certificate.
type SelfManaged struct {
	// Namespace holds the Secret, which must exist, and the Service.
	Namespace, Secret, Service string
	// Mutating and Validating are the webhook configurations that get the CA.
	Mutating, Validating string
}

// rotation runs cert-controller's rotator, and serves what it writes. Replicas need no leader: of two that
// write the Secret at once, one meets a conflict and takes the other's certificate.
type rotation struct {
	SelfManaged
	config      *rest.Config
	dir         string
	certificate *certificate
	injected    chan struct{}
	// ca signed the certificate being served, and formerCA the one before the CA last changed.
	ca, formerCA *tls.Certificate
}

func (r *rotation) run(ctx context.Context) error {
	config := rest.CopyConfig(r.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return byName{next, map[string]string{
			"secrets": r.Secret, "mutatingwebhookconfigurations": r.Mutating, "validatingwebhookconfigurations": r.Validating,
		}}
	})
	mgr, err := manager.New(config, manager.Options{
		Metrics: metricsserver.Options{BindAddress: Off},
		Cache:   cache.Options{DefaultNamespaces: map[string]cache.Config{r.Namespace: {}}},
	})
	if err != nil {
		return err
	}
	// A Secret volume would bring the first certificate only at the kubelet's next sync, up to a minute later.
	secrets, err := mgr.GetCache().GetInformer(ctx, &corev1.Secret{})
	if err != nil {
		return err
	}
	_, err = secrets.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: r.changed, UpdateFunc: func(_, secret any) { r.changed(secret) }})
	if err != nil {
		return err
	}
	err = rotator.AddRotator(mgr, &rotator.CertRotator{
		SecretKey: types.NamespacedName{Namespace: r.Namespace, Name: r.Secret},
		CertDir:   r.dir, CAName: "raygate-ca", CAOrganization: "raygate", DNSName: r.Service + "." + r.Namespace + ".svc",
		IsReady: r.injected, FieldOwner: "raygate",
		Webhooks: []rotator.WebhookInfo{{Name: r.Mutating, Type: rotator.Mutating}, {Name: r.Validating, Type: rotator.Validating}},
	})
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func (r *rotation) ready() error {
	select {
	case <-r.injected:
		return nil
	default:
		return errors.New("waiting for the webhook configurations to get the CA")
	}
}

func (r *rotation) changed(object any) {
	// An empty Secret is one that the rotator is about to fill.
	if secret, ok := object.(*corev1.Secret); ok && len(secret.Data[corev1.TLSCertKey]) > 0 {
		if err := r.serve(secret.Data); err != nil {
			r.certificate.log.Error("cannot use the Secret's certificate", "secret", r.Secret, "error", err)
		}
	}
}

func (r *rotation) serve(data map[string][]byte) error {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return err
	}
	ca, err := tls.X509KeyPair(data["ca.crt"], data["ca.key"])
	if err != nil {
		return fmt.Errorf("its CA: %w", err)
	}
	if r.ca != nil && !bytes.Equal(r.ca.Leaf.RawSubjectPublicKeyInfo, ca.Leaf.RawSubjectPublicKeyInfo) {
		r.formerCA = r.ca
	}
	if r.ca = &ca; r.formerCA != nil {
		link, err := crossSign(ca.Leaf, r.formerCA)
		if err != nil {
			return err
		}
		pair.Certificate = append(pair.Certificate, link)
	}
	r.certificate.set(&pair)
	// The rotator gives up unless this file appears. The key stays in memory.
	return os.WriteFile(filepath.Join(r.dir, corev1.TLSCertKey), data[corev1.TLSCertKey], 0o600)
}

// crossSign has the former CA vouch for the new one. The rotator replaces the caBundle rather than adding to it,
// and API servers take that in at their own pace; with this link, the chain holds under either bundle.
func crossSign(ca *x509.Certificate, former *tls.Certificate) ([]byte, error) {
	link := *ca
	// The two CAs have one name, so nothing else tells a verifier which key signed.
	link.SerialNumber, link.AuthorityKeyId = nil, former.Leaf.SubjectKeyId
	return x509.CreateCertificate(rand.Reader, &link, former.Leaf, ca.PublicKey, former.PrivateKey)
}

// byName narrows lists and watches to one name for each resource. The rotator's cache takes no selector, and
// would otherwise need leave to read every Secret in the namespace, and hold them all.
type byName struct {
	next  http.RoundTripper
	names map[string]string
}

func (b byName) RoundTrip(req *http.Request) (*http.Response, error) {
	if name, ok := b.names[path.Base(req.URL.Path)]; ok && req.Method == http.MethodGet {
		req = req.Clone(req.Context())
		query := req.URL.Query()
		query.Set("fieldSelector", "metadata.name="+name)
		req.URL.RawQuery = query.Encode()
	}
	return b.next.RoundTrip(req)
}
