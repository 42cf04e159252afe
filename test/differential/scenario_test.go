//go:build e2e

package differential

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	rayfixture "raygate.io/raygate/test/internal/fixture"
)

// scenario is a namespace, some nodes and an object, all generated. Its pods select only its own nodes, so that
// all scenarios can share one cluster.
type scenario struct {
	name    string
	context []string
	nodes   []corev1.Node
	object  *rayfixture.Object
}

// sharedContext is what all scenarios may name.
const sharedContext = `
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 0, preemptionPolicy: Never}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox, overhead: {podFixed: {cpu: 500m, memory: 1Gi}},
 scheduling: {nodeSelector: {zone: a}, tolerations: [{key: reserved, operator: Exists}]}}
`

type dice struct{ *rand.Rand }

func (d dice) of(choices ...string) string { return choices[d.IntN(len(choices))] }

// rarely returns one of the choices once in so many times, and otherwise nothing.
func (d dice) rarely(times int, choices ...string) string {
	if d.IntN(times) > 0 {
		return ""
	}
	return d.of(choices...)
}

func (d dice) scenario(t *testing.T, name string) scenario {
	s := scenario{name: name}
	add := func(kind, rest string) {
		s.context = append(s.context, fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: own, namespace: %s}, %s}", kind, name, rest))
	}
	level := cmp.Or(d.rarely(3, "baseline", "restricted"), "privileged")
	s.context = []string{fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %s}}}", name, level)}
	add("ServiceAccount", "")
	if limit := d.rarely(2,
		"{type: Container, max: {cpu: 2}}", "{type: Container, min: {cpu: 100m, memory: 256Mi}}", "{type: Container, default: {cpu: 1, memory: 1Gi}}",
		"{type: Container, defaultRequest: {cpu: 3}}", "{type: Container, maxLimitRequestRatio: {cpu: 2}}", "{type: Pod, max: {memory: 5Gi}}", "{type: Pod, min: {cpu: 500m}}",
	); limit != "" {
		add("LimitRange", "spec: {limits: ["+limit+"]}")
	}
	if hard := d.rarely(2, "{pods: 4}", "{cpu: 6}", "{requests.memory: 12Gi}", "{limits.cpu: 8, limits.memory: 20Gi}", "{count/pods: 5}"); hard != "" {
		add("ResourceQuota", "spec: {hard: "+hard+", "+d.rarely(2, "scopes: [Terminating]", "scopes: [NotTerminating]", "scopes: [NotBestEffort]",
			"scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}",
			"scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [high]}]}")+"}")
	} else if hard := d.rarely(4, "{requests.nvidia.com/gpu: 1}"); hard != "" {
		add("ResourceQuota", "spec: {hard: "+hard+"}")
	}
	for i := range 2 + d.IntN(3) {
		var node corev1.Node
		require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil,
			"{metadata: {name: %s-%d, labels: {scenario: %[1]s, zone: %[3]s, generation: '%[4]d'}}, spec: {taints: [%s]}, status: {allocatable: {cpu: %s, memory: %s, nvidia.com/gpu: %s, pods: %s}}}",
			name, i, d.of("a", "b"), d.IntN(5), d.rarely(3, "{key: reserved, effect: NoSchedule}", "{key: nvidia.com/gpu, effect: NoSchedule}", "{key: slow, effect: PreferNoSchedule}"),
			d.of("2", "4", "8", "16"), d.of("4Gi", "16Gi", "64Gi"), d.of("0", "1", "4"), d.of("2", "110", "110")), &node))
		s.nodes = append(s.nodes, node)
	}

	hardened := level == "restricted" && d.IntN(4) > 0
	edits := []rayfixture.Edit{
		rayfixture.Set(rayfixture.HeadPod, d.podSpec(name, hardened)), rayfixture.Set(rayfixture.WorkerPod, d.podSpec(name, hardened)),
		rayfixture.Set(rayfixture.Workers+".replicas", d.of("1", "2", "4")), rayfixture.Set("cluster.enableInTreeAutoscaling", d.of("true", "false", "false")),
	}
	if d.IntN(3) > 0 {
		s.object = rayfixture.RayCluster(name, edits...)
	} else {
		s.object = rayfixture.RayJob(name, append(edits, rayfixture.Set("spec.submissionMode", d.of("K8sJobMode", "SidecarMode")))...)
	}
	if rayfixture.Get(s.object, "spec.submissionMode") == "K8sJobMode" {
		rayfixture.Set("spec.submitterPodTemplate.spec", d.podSpec(name, hardened))(s.object)
		rayfixture.Set("spec.submitterPodTemplate.spec.restartPolicy", "Never")(s.object)
	}
	return s
}

func (d dice) podSpec(scenario string, hardened bool) string {
	security := d.rarely(12, "privileged: true", "capabilities: {add: [SYS_ADMIN]}")
	if hardened {
		security = "runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}"
	}
	resources := d.of("limits: {cpu: 1, memory: 2Gi}", "limits: {cpu: 1, memory: 2Gi}", "requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: 1, memory: 4Gi}",
		"requests: {cpu: 2}", "limits: {cpu: 3, memory: 6Gi}", "limits: {cpu: 1, memory: 1Gi, nvidia.com/gpu: 1}", "")
	containers := fmt.Sprintf("{name: ray, image: %q, securityContext: {%s}, resources: {%s}}", rayfixture.Image, security, resources)
	fields := []string{
		"containers: [" + containers + d.rarely(8, ", {name: logs, image: logs}") + "]",
		"nodeSelector: {scenario: " + scenario + d.rarely(6, ", zone: a", ", zone: a", ", zone: c") + "}",
		d.rarely(10, "initContainers: [{name: fetch, image: fetch, resources: {limits: {cpu: 4, memory: 1Gi}}}]"),
		d.rarely(6, "serviceAccountName: own", "serviceAccountName: own", "serviceAccountName: absent"),
		d.rarely(5, "priorityClassName: high", "priorityClassName: high", "priorityClassName: high", "priorityClassName: absent"),
		d.rarely(8, "runtimeClassName: sandbox", "runtimeClassName: sandbox", "runtimeClassName: absent"),
		d.rarely(4, "tolerations: [{key: reserved, operator: Exists}]", "tolerations: [{operator: Exists}]", "tolerations: [{key: reserved, value: other}]"),
		d.rarely(6, "activeDeadlineSeconds: 600"),
	}
	if expression := d.rarely(5, "{key: zone, operator: NotIn, values: [a]}", "{key: generation, operator: Gt, values: ['2']}", "{key: spot, operator: DoesNotExist}"); expression != "" {
		fields = append(fields, "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: ["+expression+"]}]}}}")
	}
	return "{" + strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), ", ") + "}"
}
