package differential

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/pkg/workload"
)

func predictsRefusal(f finding.Finding) bool {
	return strings.HasPrefix(f.Rule, "pod-") || strings.HasPrefix(f.Rule, "service-") || f.Rule == "ports-duplicate" ||
		f.Rule == "ports-no-serve" && f.Field == "spec.serveService" || f.Rule == "group-name-invalid"
}

// oracle asks the API server about each distinct object once.
type oracle map[string]error

func (o oracle) refusal(t *testing.T, w *workload.Workload) error {
	t.Helper()
	objects, err := children(t.Context(), w)
	require.NoError(t, err)
	for _, child := range objects {
		// The ServiceAccount admission plugin, which this API server runs without, would fill this in.
		if pod, ok := child.(*corev1.Pod); ok && pod.Spec.ServiceAccountName == "" {
			pod.Spec.ServiceAccountName = "default"
		}
		key, err := utiljson.Marshal(child)
		require.NoError(t, err)
		answer, asked := o[string(key)]
		if !asked {
			answer = kube.Client.Create(t.Context(), child, client.DryRunAll)
			require.True(t, answer == nil || apierrors.IsInvalid(answer) || apierrors.IsForbidden(answer), "%v", answer)
			o[string(key)] = answer
		}
		if answer != nil {
			return answer
		}
	}
	return nil
}

func buildable(w *workload.Workload) bool {
	return w.Cluster != nil && !slices.ContainsFunc(w.Pods(), func(p workload.Pod) bool { return len(p.Spec.Containers) == 0 })
}

// compare fails on any denial that the API server does not bear out, and reports how many of its refusals raygate foresaw.
func compare(t *testing.T, count int, generate func(generator) *specimen) {
	t.Helper()
	g, answers := newGenerator(t), oracle{}
	var built, refused, denied, warned int
	for range count * *scale {
		s := generate(g)
		data := stored(s)
		w, err := workload.Decode("ray.io/v1", s.root["kind"].(string), data)
		if data == nil || err != nil || !buildable(w) {
			continue
		}
		built++
		findings, refusal := judge(t, s, data), answers.refusal(t, w)
		predictions := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !predictsRefusal(f) })
		switch {
		case refusal == nil:
			assert.False(t, slices.ContainsFunc(predictions, isError), "false denial of %s\n%v", s, predictions)
			continue
		case apierrors.IsForbidden(refusal):
			continue // It names a class that this cluster lacks, which no template can tell.
		case slices.ContainsFunc(findings, isError):
			denied++
		case len(predictions) > 0:
			warned++
		default:
			t.Logf("missed %.200s\n%.300s", s.changes[len(s.changes)-1], refusal)
		}
		refused++
	}
	t.Logf("of %d objects the API server refused a child of %d; raygate denied %d of those and warned of %d", built, refused, denied, warned)
	assert.Greater(t, refused, built/10, "refusals should be common")
	assert.Less(t, refused, built*3/4, "so should valid objects")
	assert.Greater(t, denied+warned, refused*95/100)
}

func TestPodsAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()
	template := fixture(t, "template")
	compare(t, 1200, func(g generator) *specimen {
		s, part := minimal(t, workload.RayJob), runtime.DeepCopyJSON(template)
		g.furnish(s, 1)
		switch place := pick(g, []string{"head", "worker", "submitter"}); place {
		case "head":
			s.head["template"] = part
		case "worker":
			s.worker["template"] = part
		default:
			s.job["submitterPodTemplate"] = part
		}
		g.change(s, part)
		return s
	})
}

// What KubeRay adds to a pod depends on several fields at once, so this changes a few in a small object.
func TestAdditionsAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()
	compare(t, 400, func(g generator) *specimen {
		s := minimal(t, pick(g, kinds[:3]))
		g.furnish(s, 2)
		pod := dig(pick(g, []object{s.head, s.worker}), "template", "spec")
		ray, name := dig(pod, "containers", 0), pick(g, telling["name"])
		switch g.IntN(5) {
		case 0:
			ray["volumeMounts"] = []any{object{"name": name, "mountPath": pick(g, []string{"/dev/shm", "/tmp/ray", "/data", "/data"})}}
		case 1:
			pod[pick(g, []string{"containers", "initContainers"})] = []any{object{"name": name, "image": ray["image"]}}
		case 2:
			pod["hostNetwork"] = g.IntN(2) == 0
			ray["ports"] = []any{object{"name": pick(g, []string{"", "metrics", "web"}), "containerPort": pick(g, []int64{8080, 8081}), "protocol": pick(g, []string{"TCP", "UDP"})}}
		case 3:
			s.worker["groupName"], s.worker["numOfHosts"] = pick(g, words), pick(g, []int64{1, 2})
		default:
			g.change(s, s.cluster)
		}
		s.changes = append(s.changes, jsonText(t, s.cluster))
		return s
	})
}

func TestServicesAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()
	template, service := fixture(t, "template"), fixture(t, "service")
	compare(t, 400, func(g generator) *specimen {
		s, own := minimal(t, workload.RayService), runtime.DeepCopyJSON(service)
		ray := dig(s.head, "template", "spec", "containers", 0)
		ports := object{"ports": runtime.DeepCopyJSONValue(dig(template, "spec", "containers", 0)["ports"])}
		shared := object{"serviceType": "NodePort", "headServiceAnnotations": object{"note": "any"}}
		if g.IntN(2) == 0 {
			s.head["headService"] = own
		} else {
			s.spec["serveService"] = own
			dig(own, "spec", "ports", 0)["name"] = "serve"
		}
		g.change(s, pick(g, []object{own, own, own, ports, shared}))
		if g.IntN(4) > 0 {
			overlay(ray, ports)
		}
		s.head["serviceType"], s.cluster["headServiceAnnotations"] = shared["serviceType"], shared["headServiceAnnotations"]
		return s
	})
}

func jsonText(t *testing.T, value any) string {
	t.Helper()
	data, err := utiljson.Marshal(value)
	require.NoError(t, err)
	return string(data)
}
