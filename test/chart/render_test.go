package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	psa "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/policy"
)

func TestEveryVariantHoldsTogether(t *testing.T) {
	t.Parallel()
	for name, values := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			manifests := render(t, values)
			assert.Equal(t, manifests, render(t, values), "rendering is not deterministic")
			objects := decode(t, manifests)
			checkWiring(t, objects)
			if name != "host network" {
				checkRestricted(t, objects)
			}
			assert.Equal(t, name == "own secret", strings.Contains(manifests, "caBundle"))
			for _, secret := range all[*corev1.Secret](objects) {
				assert.Nil(t, secret.Data)
				assert.Nil(t, secret.StringData)
			}
			assert.Less(t, only[*admissionv1.MutatingWebhookConfiguration](t, objects).Name, "kueue-")
		})
	}
}

func TestKustomization(t *testing.T) {
	t.Parallel()
	objects := decode(t, kustomized(t))
	checkWiring(t, objects)
	checkRestricted(t, objects)

	issuers := map[string]certmanagerv1.IssuerSpec{}
	for _, issuer := range all[*certmanagerv1.Issuer](objects) {
		issuers[issuer.Name] = issuer.Spec
	}
	certificates := map[string]certmanagerv1.CertificateSpec{}
	for _, certificate := range all[*certmanagerv1.Certificate](objects) {
		certificates[certificate.Namespace+"/"+certificate.Name] = certificate.Spec
	}
	const injectFrom = certmanagerv1.WantInjectAnnotation
	source := only[*admissionv1.MutatingWebhookConfiguration](t, objects).Annotations[injectFrom]
	assert.Equal(t, source, only[*admissionv1.ValidatingWebhookConfiguration](t, objects).Annotations[injectFrom])
	serving, ca := certificates[source], certificates[source+"-ca"]
	assert.Equal(t, []string{"raygate.raygate-system.svc"}, serving.DNSNames)
	assert.Equal(t, serving.SecretName, only[*appsv1.Deployment](t, objects).Spec.Template.Spec.Volumes[1].Secret.SecretName)
	assert.Equal(t, &certmanagerv1.CAIssuer{SecretName: ca.SecretName}, issuers[serving.IssuerRef.Name].CA)
	assert.NotNil(t, issuers[ca.IssuerRef.Name].SelfSigned)
}

// checkWiring follows a request from each webhook through the Service to the port on which raygate listens.
func checkWiring(t *testing.T, objects []runtime.Object) {
	t.Helper()
	service, deployment := only[*corev1.Service](t, objects), only[*appsv1.Deployment](t, objects)
	pod := deployment.Spec.Template
	clients := []admissionv1.WebhookClientConfig{only[*admissionv1.MutatingWebhookConfiguration](t, objects).Webhooks[0].ClientConfig}
	for _, webhook := range only[*admissionv1.ValidatingWebhookConfiguration](t, objects).Webhooks {
		clients = append(clients, webhook.ClientConfig)
	}
	require.GreaterOrEqual(t, len(clients), 3)
	for i := range clients {
		path := "/validate"
		if i == 0 {
			path = "/mutate"
		}
		want := &admissionv1.ServiceReference{Namespace: service.Namespace, Name: service.Name, Path: &path, Port: &service.Spec.Ports[0].Port}
		assert.Equal(t, want, clients[i].Service)
	}
	container := pod.Spec.Containers[0]
	flags := map[string]string{}
	for _, port := range container.Ports {
		flags[port.Name] = fmt.Sprintf("address=:%d", port.ContainerPort)
	}
	assert.Subset(t, container.Args, []string{
		"--" + flags[service.Spec.Ports[0].TargetPort.StrVal],
		"--metrics-" + flags[service.Spec.Ports[1].TargetPort.StrVal],
		"--health-" + flags[container.ReadinessProbe.HTTPGet.Port.StrVal],
	})
	for _, selector := range []labels.Set{
		service.Spec.Selector, deployment.Spec.Selector.MatchLabels, only[*policyv1.PodDisruptionBudget](t, objects).Spec.Selector.MatchLabels,
	} {
		assert.NotEmpty(t, selector)
		assert.Subset(t, pod.Labels, selector)
	}
	assert.Equal(t, only[*corev1.ServiceAccount](t, objects).Name, pod.Spec.ServiceAccountName)
	assert.Equal(t, only[*corev1.ConfigMap](t, objects).Name, pod.Spec.Volumes[0].ConfigMap.Name)
	assert.NotEmpty(t, pod.Spec.TopologySpreadConstraints)
}

func checkRestricted(t *testing.T, objects []runtime.Object) {
	t.Helper()
	evaluator, err := psapolicy.NewEvaluator(psapolicy.DefaultChecks(), nil)
	require.NoError(t, err)
	pod := only[*appsv1.Deployment](t, objects).Spec.Template
	results := evaluator.EvaluatePod(psa.LevelVersion{Level: psa.LevelRestricted, Version: psa.LatestVersion()}, &pod.ObjectMeta, &pod.Spec)
	result := psapolicy.AggregateCheckResults(results)
	assert.True(t, result.Allowed, result.ForbiddenDetail())
}

func TestDefaultBlastRadius(t *testing.T) {
	t.Parallel()
	objects := decode(t, render(t, ""))
	mutating := only[*admissionv1.MutatingWebhookConfiguration](t, objects).Webhooks
	validating := only[*admissionv1.ValidatingWebhookConfiguration](t, objects).Webhooks
	require.Len(t, mutating, 2)
	require.Len(t, validating, 2)
	rule := func(operation admissionv1.OperationType, resources ...string) []admissionv1.RuleWithOperations {
		return []admissionv1.RuleWithOperations{{Operations: []admissionv1.OperationType{operation}, Rule: admissionv1.Rule{
			APIGroups: []string{"ray.io"}, APIVersions: []string{"v1", "v1alpha1"}, Resources: resources, Scope: new(admissionv1.NamespacedScope),
		}}}
	}
	assert.Equal(t, rule(admissionv1.Create, "rayclusters", "rayjobs", "rayservices"), mutating[0].Rules)
	assert.Equal(t, admissionv1.Fail, *mutating[0].FailurePolicy)
	assert.Equal(t, admissionv1.IfNeededReinvocationPolicy, *mutating[0].ReinvocationPolicy)
	assert.Equal(t, rule(admissionv1.Update, "rayjobs"), mutating[1].Rules)
	assert.Equal(t, admissionv1.Ignore, *mutating[1].FailurePolicy)
	assert.Len(t, only[*admissionv1.MutatingWebhookConfiguration](t, decode(t, render(t, "webhook: {keepSubmitter: false}"))).Webhooks, 1)
	for i, operation := range []admissionv1.OperationType{admissionv1.Create, admissionv1.Update} {
		assert.Equal(t, rule(operation, "rayclusters", "rayjobs", "rayservices", "raycronjobs"), validating[i].Rules)
		assert.Equal(t, mutating[0].NamespaceSelector, validating[i].NamespaceSelector)
		assert.EqualValues(t, 5, *validating[i].TimeoutSeconds)
	}
	assert.Equal(t, admissionv1.Fail, *validating[0].FailurePolicy)
	assert.Equal(t, admissionv1.Ignore, *validating[1].FailurePolicy)
	assert.Equal(t, []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{"kube-system", namespace}},
	}, mutating[0].NamespaceSelector.MatchExpressions)
	assert.EqualValues(t, 2, *only[*appsv1.Deployment](t, objects).Spec.Replicas)
}

func TestValuesReachTheObjects(t *testing.T) {
	t.Parallel()
	objects := decode(t, render(t, variants["everything"]))
	validating := only[*admissionv1.ValidatingWebhookConfiguration](t, objects).Webhooks
	assert.Equal(t, admissionv1.Ignore, *validating[0].FailurePolicy)
	assert.Equal(t, admissionv1.Fail, *validating[1].FailurePolicy)
	assert.Equal(t, []string{"kube-system", "2024", namespace}, validating[1].NamespaceSelector.MatchExpressions[0].Values)
	assert.Len(t, validating[1].NamespaceSelector.MatchExpressions, 2)

	monitor, service := only[*unstructured.Unstructured](t, objects), only[*corev1.Service](t, objects)
	assert.Equal(t, "prometheus", monitor.GetLabels()["release"])
	selector, _, err := unstructured.NestedStringMap(monitor.Object, "spec", "selector", "matchLabels")
	require.NoError(t, err)
	assert.Equal(t, service.Spec.Selector, selector)
	assert.Subset(t, service.Labels, selector)

	pod := only[*appsv1.Deployment](t, decode(t, render(t, variants["host network"]))).Spec.Template.Spec
	assert.True(t, pod.HostNetwork)
	assert.Contains(t, pod.Containers[0].Args, "--address=:9443")
}

func TestFailClosedForUsers(t *testing.T) {
	t.Parallel()
	webhooks := func(values string) []admissionv1.ValidatingWebhook {
		return only[*admissionv1.ValidatingWebhookConfiguration](t, decode(t, render(t, values))).Webhooks
	}
	split := webhooks(variants["fail closed"])
	require.Len(t, split, 3)
	open, closed := split[1], split[2]
	assert.Equal(t, admissionv1.Ignore, *open.FailurePolicy)
	assert.Equal(t, admissionv1.Fail, *closed.FailurePolicy)
	assert.Equal(t, open.Rules, closed.Rules)
	assert.Equal(t, open.NamespaceSelector, closed.NamespaceSelector)
	require.Len(t, split[0].MatchConditions, 1)
	for _, webhook := range split[1:] {
		require.Len(t, webhook.MatchConditions, 2)
		assert.Equal(t, split[0].MatchConditions[0], webhook.MatchConditions[0])
	}
	condition := open.MatchConditions[1].Expression
	assert.Equal(t, "!(\n"+condition+"\n)", closed.MatchConditions[1].Expression)

	// The chart knows the accounts that the webhook does.
	builtin := policy.Default()
	for _, account := range slices.Concat(builtin.KubeRay.OperatorAccounts, builtin.Kueue.ControllerAccounts) {
		assert.Contains(t, condition, strings.Replace(account, "/", ":", 1)+`"`)
	}
	condition = webhooks(`{webhook: {failClosedForUsers: true}, policy: {kuberay: {operatorAccounts: [ops/ray, "oidc:a/b"]}}}`)[1].MatchConditions[0].Expression
	assert.Contains(t, condition, `"system:serviceaccount:ops:ray","oidc:a/b"`)
	assert.NotContains(t, condition, "kuberay-operator")

	assert.Len(t, webhooks(`{webhook: {failClosedForUsers: true}, policy: null}`), 3)
	assert.Equal(t, webhooks(`webhook: {failurePolicy: {update: Fail}}`), webhooks(`webhook: {failurePolicy: {update: Fail}, failClosedForUsers: true}`))
}

func TestEventsAreDeclaredAndCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]admissionv1.SideEffectClass{
		"": admissionv1.SideEffectClassNoneOnDryRun, "events: {enabled: false}": admissionv1.SideEffectClassNone,
	} {
		objects, on := decode(t, render(t, values)), values == ""
		for _, webhook := range only[*admissionv1.ValidatingWebhookConfiguration](t, objects).Webhooks {
			assert.Equal(t, want, *webhook.SideEffects)
		}
		assert.Equal(t, on, slices.Contains(only[*appsv1.Deployment](t, objects).Spec.Template.Spec.Containers[0].Args, "--events"))
		assert.Equal(t, on, slices.ContainsFunc(only[*rbacv1.ClusterRole](t, objects).Rules, func(r rbacv1.PolicyRule) bool { return slices.Contains(r.Resources, "events") }))
	}
}

func TestOnlyEventsAndNamedObjectsAreWritable(t *testing.T) {
	t.Parallel()
	for variant, wantWritable := range map[string]int{"default": 3, "cert-manager": 0} {
		objects := decode(t, render(t, variants[variant]))
		rules := only[*rbacv1.ClusterRole](t, objects).Rules
		for _, role := range all[*rbacv1.Role](objects) {
			rules = append(rules, role.Rules...)
		}
		writable := 0
		for _, rule := range rules {
			if slices.Equal(rule.Resources, []string{"events"}) {
				assert.Equal(t, []string{"create", "patch"}, rule.Verbs)
				continue
			}
			assert.Subset(t, []string{"list", "watch", "update"}, rule.Verbs)
			if slices.Contains(rule.Verbs, "update") || slices.Contains(rule.Resources, "secrets") {
				assert.Len(t, rule.ResourceNames, 1, "%v", rule)
				writable++
			}
		}
		assert.Equal(t, wantWritable, writable, variant)
	}
}

func TestPolicyValueBecomesThePolicyFile(t *testing.T) {
	t.Parallel()
	parse := func(values string) *policy.Policy {
		p, err := engine.ParsePolicy([]byte(only[*corev1.ConfigMap](t, decode(t, render(t, values))).Data["policy.yaml"]))
		require.NoError(t, err)
		return p
	}
	assert.Equal(t, policy.Enforce, parse("").Mode)
	assert.Equal(t, policy.Enforce, parse("policy: null").Mode)
	p := parse(`
policy:
  kind: Policy
  mode: warn
  kueue: {queues: {"2024": "on"}}
  defaults: {suspend: false}
  limits: {maxActiveDeadlineSeconds: 31536000}
  exceptions: [{rules: [input-limit], objects: [{name: old}], reason: "{{ not a template }}", expires: 2030-01-31}]
  custom:
  - id: custom-named
    message: name it
    expression: |
      has(object.metadata.name) &&
      object.metadata.name != "x"`)
	assert.Equal(t, policy.Warn, p.Mode)
	assert.Equal(t, map[string]string{"2024": "on"}, p.Kueue.Queues)
	assert.False(t, p.Defaults.Suspend)
	assert.EqualValues(t, 31536000, *p.Limits.MaxActiveDeadlineSeconds)
	assert.Equal(t, "{{ not a template }}", p.Exceptions[0].Reason)
	assert.Equal(t, "2030-01-31", p.Exceptions[0].Expires)
	assert.Contains(t, p.Custom[0].Expression, "&&\nobject")
}

func TestBadValuesAreRefused(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		`replica: 3`:                                   "replica",
		`policy: {mode: strict}`:                       "/policy/mode",
		`policy: {kueue: {whenNoQeue: deny}}`:          "whenNoQeue",
		`webhook: {failurePolicy: {create: fail}}`:     "/webhook/failurePolicy/create",
		`webhook: {failClosedForUsers: "no"}`:          "/webhook/failClosedForUsers",
		`webhook: {timeoutSeconds: 31}`:                "/webhook/timeoutSeconds",
		`certificates: {mode: existingSecret}`:         "certificates.existingSecret.name must be set",
		`{hostNetwork: true, ports: {webhook: 10250}}`: "the kubelet's port",
	} {
		_, err := template(t, values)
		assert.ErrorContains(t, err, want, values)
	}
}

func TestLint(t *testing.T) {
	t.Parallel()
	output, err := run(t, "", "", "helm", "lint", "--strict", chart)
	require.NoError(t, err, output)
}
