package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"raygate.io/raygate/pkg/workload"
)

type object = map[string]any

func parse(t testing.TB, text string) object {
	t.Helper()
	var o object
	require.NoError(t, yaml.Unmarshal([]byte(text), &o))
	return o
}

func fixture(t testing.TB, name string) object {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".yaml")
	require.NoError(t, err)
	return parse(t, string(data))
}

// dig follows map keys and list indexes to a mapping.
func dig(value any, steps ...any) object {
	for _, step := range steps {
		if i, ok := step.(int); ok {
			value = value.([]any)[i]
		} else {
			value = value.(object)[step.(string)]
		}
	}
	return value.(object)
}

// overlay copies top into base, merging mappings.
func overlay(base, top object) {
	for key, value := range top {
		under, isMap := base[key].(object)
		if over, ok := value.(object); ok && isMap {
			overlay(under, over)
		} else {
			base[key] = runtime.DeepCopyJSONValue(value)
		}
	}
}

var kinds = []string{workload.RayCluster, workload.RayJob, workload.RayService, workload.RayCronJob}

// specimen is an object under construction, with handles on its parts. job is nil for kinds without one.
type specimen struct {
	root, spec, job, cluster, head, worker object
	// changes tells how it came to be.
	changes []string
}

func (s *specimen) String() string {
	return fmt.Sprint(s.root["kind"], " with ", strings.Join(s.changes, "; "))
}

// minimal returns a small valid object.
func minimal(t testing.TB, kind string) *specimen {
	const template = `{spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0", resources: {limits: {cpu: "1", memory: 4Gi}}}]}}`
	s := &specimen{cluster: parse(t, `
rayVersion: 2.54.0
headGroupSpec: {rayStartParams: {}, template: `+template+`}
workerGroupSpecs: [{groupName: workers, replicas: 1, minReplicas: 1, maxReplicas: 2, numOfHosts: 1, rayStartParams: {}, template: `+template+`}]`)}
	s.head, s.worker = dig(s.cluster, "headGroupSpec"), dig(s.cluster, "workerGroupSpecs", 0)
	switch s.spec = s.cluster; kind {
	case workload.RayService:
		s.spec = object{"serveConfigV2": "applications: [{name: app, import_path: 'main:app'}]", "rayClusterConfig": s.cluster}
	case workload.RayJob, workload.RayCronJob:
		s.job = object{"entrypoint": "python main.py", "shutdownAfterJobFinishes": true, "rayClusterSpec": s.cluster}
		if s.spec = s.job; kind == workload.RayCronJob {
			s.spec = object{"schedule": "0 3 * * *", "jobTemplate": object{"spec": s.job}}
		}
	}
	s.root = object{"apiVersion": "ray.io/v1", "kind": kind, "metadata": object{"name": "train", "namespace": "default"}, "spec": s.spec}
	return s
}

// generator makes faults blindly: it knows nothing of the rules, only of the values that people get wrong.
type generator struct {
	*rand.Rand
	options object
}

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g generator) lay(s *specimen, over object, list string) {
	if options, ok := g.options[list].([]any); ok && over != nil {
		option := pick(g, options).(object)
		overlay(over, option)
		s.changes = append(s.changes, fmt.Sprint(option))
	}
}

// furnish lays up to so many options over the cluster, and as many over the rest.
func (g generator) furnish(s *specimen, most int) {
	for range g.IntN(most + 1) {
		g.lay(s, s.cluster, "cluster")
	}
	for range g.IntN(most + 1) {
		if g.lay(s, s.job, workload.RayJob); s.root["kind"] != workload.RayJob {
			g.lay(s, s.spec, s.root["kind"].(string))
		}
	}
}

// site is a place that holds a value.
type site struct {
	path string
	// name is the key of the value or, for an item, of its list.
	name   string
	value  any
	parent object // nil for an item
	set    func(any)
	remove func()
}

func sites(o object, path string) []site {
	var all []site
	for _, key := range slices.Sorted(maps.Keys(o)) {
		at := site{path + "." + key, key, o[key], o, func(v any) { o[key] = v }, func() { delete(o, key) }}
		all = append(all, at)
		if inner, ok := at.value.(object); ok {
			all = append(all, sites(inner, at.path)...)
		}
		list, _ := at.value.([]any)
		for i, item := range list {
			path := fmt.Sprintf("%s[%d]", at.path, i)
			all = append(all, site{path, key, item, nil, func(v any) { list[i] = v }, func() { o[key] = slices.Delete(slices.Clone(list), i, i+1) }})
			if inner, ok := item.(object); ok {
				all = append(all, sites(inner, path)...)
			}
		}
	}
	return all
}

var (
	numbers = []int64{-1, 0, 1, 2, 101, 512, 599, 8000, 8080, 8265, 30080, 65535, 65536, 1<<31 - 1, 1 << 31}
	words   = []string{
		"", "a", "A", "a b", "a_b", "a.b", "a..b", "a-.b", "a--b", "-a", "a-", "a/b", "a/b/c", "a=b", "é", "1a", "80", "/abs", "..", "../up", "..a", "/a/../b",
		strings.Repeat("x", 16), strings.Repeat("x", 58), strings.Repeat("x", 64), strings.Repeat("x", 254), strings.Repeat("x", 44) + "_x",
	}
	amounts = []string{"0", "-1", "0.5", "1", "2", "1000m", "1.0001", "0.9999", "3Mi", "4Gi", "4G", "8Gi", "1e3"}
	// telling holds, by field name, values that mean something to Kubernetes or KubeRay.
	telling = map[string][]string{
		"name": {"autoscaler", "wait-gcs-ready", "ray-job-submitter", "shared-mem", "ray-logs", "ray-tls", "ray-token", "gcs-storage", "metrics", "serve", "dashboard",
			"collector", "RAY_USE_TLS", "RAY_gcs_storage", "RAY_ROLE", "RAY_REDIS_ADDRESS", "REDIS_PASSWORD", "RAY_enable_autoscaler_v2"},
		"mountPath":        {"/dev/shm", "/tmp/ray"},
		"restartPolicy":    {"Always", "OnFailure", "Never"},
		"operator":         {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Equal"},
		"type":             {"ClusterIP", "NodePort", "ExternalName", "Localhost", "None"},
		"serviceType":      {"ClusterIP", "NodePort", "LoadBalancer", "ExternalName"},
		"clusterIP":        {"None"},
		"protocol":         {"UDP", "SCTP"},
		"add":              {"CAP_SYS_ADMIN"},
		"fieldPath":        {"spec.host", "spec.nodeName", "metadata.uid", "status.phase", "metadata.annotations['A.b/c']", "metadata.labels['a b']"},
		"resource":         {"limits.hugepages-2Mi", "limits.nvidia.com/gpu", "requests.ephemeral-storage"},
		"rayVersion":       {"2.9.0", "2.51.0", "2.56.0"},
		"mountPropagation": {"None"},
	}
	keys = []string{"gpu", "CPU", "a b", "a/b/c", "A.b/c", "kubernetes.io/x", "requests.a.io/b", "example.com/x", "hugepages-1Gi", "hugepages-x", "storage"}
)

// change makes one change somewhere in part, and keeps the value's type.
func (g generator) change(s *specimen, part object) {
	all := sites(part, "")
	at := pick(g, all)
	// Relatives are the values of the same field elsewhere: a name to clash with, a source to mix in.
	relatives := slices.DeleteFunc(all, func(other site) bool {
		return other.name != at.name || fmt.Sprintf("%T", other.value) != fmt.Sprintf("%T", at.value)
	})
	if g.IntN(6) == 0 {
		at.remove()
		s.changes = append(s.changes, at.path+" removed")
		return
	}
	value := g.variant(at, runtime.DeepCopyJSONValue(pick(g, relatives).value))
	at.set(value)
	s.changes = append(s.changes, fmt.Sprintf("%s = %#v", at.path, value))
}

func (g generator) variant(at site, relative any) any {
	switch v := at.value.(type) {
	case bool:
		return !v
	case int64:
		return pick(g, []any{relative, pick(g, numbers), pick(g, numbers), pick(g, numbers)})
	case string:
		if strings.Contains(at.path, ".resources.") && at.name != "name" || at.name == "sizeLimit" {
			return pick(g, amounts)
		}
		choices := []any{relative, strings.ToLower(v), pick(g, words), pick(g, words), pick(g, words)}
		if known := telling[at.name]; known != nil {
			choices = append(choices, pick(g, known), pick(g, known), pick(g, known))
		}
		return pick(g, choices)
	case []any:
		return pick(g, []any{[]any{}, append(slices.Clone(v), relative.([]any)...)})
	case object:
		if slices.Contains([]string{"labels", "annotations", "headServiceAnnotations", "nodeSelector", "matchLabels", "limits", "requests"}, at.name) {
			v[pick(g, keys)] = "1"
			return v
		}
		overlay(relative.(object), v)
		return pick(g, []any{object{}, relative, relative})
	}
	return at.value
}

// damage makes one change that ignores the shape of the object.
func (g generator) damage(s *specimen, part object) {
	at := pick(g, sites(part, ""))
	if at.parent != nil && g.IntN(4) == 0 {
		key := pick(g, []string{at.name + "s", strings.ToUpper(at.name), "name", "spec"})
		at.remove()
		at.parent[key] = at.value
		s.changes = append(s.changes, at.path+" renamed "+key)
		return
	}
	value := pick(g, []any{nil, nil, true, int64(7), 0.5, 1e30, "7", "text", object{}, object{"a": "b"}, []any{}, []any{nil}, []any{at.value}})
	at.set(value)
	s.changes = append(s.changes, fmt.Sprintf("%s = %#v", at.path, value))
}
