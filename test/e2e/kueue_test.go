//go:build e2e

package e2e

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/release"
)

// kueueFirst labels the namespaces in which Kueue's mutating webhook runs before raygate's.
const kueueFirst = "test.raygate.io/kueue-first"

func installKueue(ctx context.Context) (*process.Process, error) {
	p, err := release.StartStackKueue(ctx, kube, fixture.Set("featureGates.ElasticJobsViaWorkloadSlices", "true"))
	if err != nil {
		return nil, err
	}
	return p, p.WaitFor(func() error { return copyKueueFirst(ctx) })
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
