//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/release"
	"raygate.io/raygate/test/internal/tools"
)

// kueueFirst labels the namespaces in which Kueue's mutating webhook runs before raygate's.
const kueueFirst = "test.raygate.io/kueue-first"

// installKueue installs Kueue's own default manifests, and runs its manager with their ServiceAccount.
func installKueue(ctx context.Context) (*process.Process, error) {
	binary, err := tools.BuildStack("kueue", kube.Scope.Dir)
	if err != nil {
		return nil, err
	}
	module, err := tools.ModuleDir(cluster.KueueModule)
	if err != nil {
		return nil, err
	}
	manifests, err := kube.Kubectl(ctx, "", "kustomize", filepath.Join(module, "config", "default"))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, manifests)
	}
	r, err := release.New(ctx, kube, "kueue-system")
	if err != nil {
		return nil, err
	}
	if err := r.Apply(ctx, manifests); err != nil {
		return nil, err
	}
	p, err := startKueue(ctx, r, binary, filepath.Join(module, "config", "components", "manager", "controller_manager_config.yaml"))
	if err != nil {
		return nil, err
	}
	return p, p.WaitFor(func() error { return copyKueueFirst(ctx) })
}

func startKueue(ctx context.Context, r *release.Release, binary, defaults string) (*process.Process, error) {
	certs, mountErr := r.Mount(ctx, "cert")
	account, accountErr := r.Account()
	health, healthErr := process.FreeAddress()
	host, port, addressErr := net.SplitHostPort(r.Address)
	text, readErr := os.ReadFile(defaults)
	shipped, decodeErr := cluster.Decode(string(text))
	if err := errors.Join(mountErr, accountErr, healthErr, addressErr, readErr, decodeErr); err != nil {
		return nil, err
	}
	config := fixture.With(shipped[0],
		fixture.Set("webhook", fmt.Sprintf("{host: %q, port: %s, certDir: %q}", host, port, certs)),
		fixture.Set("health.healthProbeBindAddress", health),
		fixture.Set("metrics.bindAddress", `"0"`),
		fixture.Set("leaderElection.leaderElect", "false"),
		fixture.Set("clientConnection.qps", "-1"),
		fixture.Set("featureGates", "{VisibilityOnDemand: false, ElasticJobsViaWorkloadSlices: true}"))
	file := kube.Scope.Path("kueue.yaml")
	if err := os.WriteFile(file, []byte(fixture.Manifest(config)), 0o600); err != nil {
		return nil, err
	}
	p, err := kube.Scope.Start([]string{"KUBECONFIG=" + account.Kubeconfig, "NAMESPACE=kueue-system"}, binary, "--config="+file)
	if err != nil {
		return nil, err
	}
	return p, p.WaitReady(health)
}

// copyKueueFirst hands the kueueFirst namespaces to a copy of Kueue's mutating configuration whose name sorts
// before raygate's, since the API server calls configurations in name order.
func copyKueueFirst(ctx context.Context) error {
	var original admissionv1.MutatingWebhookConfiguration
	if err := kube.Client.Get(ctx, client.ObjectKey{Name: "kueue-mutating-webhook-configuration"}, &original); err != nil {
		return err
	}
	first := admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "0"}, Webhooks: original.DeepCopy().Webhooks}
	for operator, webhooks := range map[metav1.LabelSelectorOperator][]admissionv1.MutatingWebhook{
		metav1.LabelSelectorOpExists: first.Webhooks, metav1.LabelSelectorOpDoesNotExist: original.Webhooks,
	} {
		for _, webhook := range webhooks {
			selector := webhook.NamespaceSelector
			selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: kueueFirst, Operator: operator})
		}
	}
	if err := kube.Client.Create(ctx, &first); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return kube.Client.Update(ctx, &original)
}
