package suggest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	candidates := slices.Values([]string{"num-gpus", "num-cpus", "replicas", "uv"})
	for name, want := range map[string]string{
		"NUM_CPUS": "num-cpus", "num-xpus": "num-cpus", "replcias": "replicas", "entrypoint": "", "x": "",
	} {
		assert.Equal(t, want, Nearest(name, candidates), name)
	}
}

func TestOnly(t *testing.T) {
	candidates := slices.Values([]string{"replicas", "minReplicas", "maxReplicas", "env", "shutdownAfterJobFinishes"})
	for name, want := range map[string]string{
		"replcias": "replicas", "replica": "replicas", "min_replicas": "minReplicas", "envs": "env", "shutdownAfterJobFinish": "shutdownAfterJobFinishes",
		"mixReplicas": "", "numReplicas": "", "end": "", "replies": "", "": "",
	} {
		assert.Equal(t, want, Only(name, candidates), name)
	}
}

func TestReworded(t *testing.T) {
	candidates := slices.Values([]string{"runtimeEnvYAML", "enableInTreeAutoscaling", "workerGroupSpecs", "headGroupSpec", "rayVersion", "name"})
	for name, want := range map[string]string{
		"runtime_env": "runtimeEnvYAML", "autoscalerEnabled": "enableInTreeAutoscaling", "workers": "workerGroupSpecs", "rayImageVersion": "rayVersion",
		"groupSpec": "", "tree": "", "queueName": "", "": "",
	} {
		assert.Equal(t, want, Reworded(name, candidates), name)
	}
}
