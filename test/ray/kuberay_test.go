//go:build ray

package ray

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/common"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils/dashboardclient"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// These functions say what KubeRay hands to Ray for an object, using KubeRay's own builders.

func decode[T any](t *testing.T, object []byte) *T {
	t.Helper()
	o := new(T)
	require.NoError(t, json.Unmarshal(object, o))
	return o
}

// stubs stand for the programs in KubeRay's scripts, and print the arguments of `ray start` or `ray job submit`.
const stubs = `ulimit() { :; }; python() { :; }
ray() { case "$1 $2" in "job status") return 1 ;; "job logs") ;; *) printf '%s\0' "$@" ;; esac; }
`

// throughBash returns the arguments that a script gives to the Ray CLI.
func throughBash(t *testing.T, script string) (question, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "--norc", "-c", stubs+script)
	cmd.Env = []string{"PATH=/nonexistent"}
	out, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return question{}, fmt.Errorf("bash: %s", exit.Stderr)
	}
	require.NoError(t, err)
	return question{"cli", strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")}, nil
}

func startCommand(node rayv1.RayNodeType) func(*testing.T, []byte) (question, error) {
	return func(t *testing.T, object []byte) (question, error) {
		c, ctx := decode[rayv1.RayCluster](t, object), t.Context()
		if err := utils.ValidateRayClusterSpec(&c.Spec, nil); err != nil {
			return question{}, err
		}
		const address = "head.default.svc.cluster.local"
		head, worker := c.Spec.HeadGroupSpec, c.Spec.WorkerGroupSpecs[0]
		port, params := common.GetHeadPort(head.RayStartParams), head.RayStartParams
		var template corev1.PodTemplateSpec
		if node == rayv1.HeadNode {
			template = common.DefaultHeadPodTemplate(ctx, *c, head, "head", port)
		} else {
			template, params = common.DefaultWorkerPodTemplate(ctx, *c, worker, "worker", address, port, "", 0, 0), worker.RayStartParams
		}
		pod := common.BuildPod(ctx, template, node, params, port, false, utils.RayClusterCRD, address, nil, c.Spec.RayVersion)
		return throughBash(t, pod.Spec.Containers[0].Args[0])
	}
}

func submission(t *testing.T, object []byte) (question, error) {
	job := decode[rayv1.RayJob](t, object)
	job.Status = rayv1.RayJobStatus{JobId: "job", DashboardURL: "127.0.0.1:8265"}
	if err := utils.ValidateRayJobSpec(job); err != nil {
		return question{}, err
	}
	if job.Spec.SubmissionMode == rayv1.HTTPMode {
		request, err := dashboardclient.ConvertRayJobToReq(job)
		return question{"job", request}, err
	}
	words, err := common.BuildJobSubmitCommand(job, job.Spec.SubmissionMode)
	if err != nil {
		return question{}, err
	}
	return throughBash(t, strings.Join(words, " "))
}

func serveRequest(t *testing.T, object []byte) (question, error) {
	config := map[string]any{}
	err := yaml.Unmarshal([]byte(decode[rayv1.RayService](t, object).Spec.ServeConfigV2), &config)
	return question{"serve", config}, err
}

func autoscalerInput(t *testing.T, object []byte) (question, error) {
	c := decode[rayv1.RayCluster](t, object)
	return question{"autoscaler", json.RawMessage(object)}, utils.ValidateRayClusterSpec(&c.Spec, nil)
}
