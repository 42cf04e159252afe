package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const rayCluster = `apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: shared}
spec:
  headGroupSpec:
    template: {spec: {containers: [{name: head, image: "rayproject/ray:2.50.0"}], imagePullSecrets: [{name: registry}]}}
`

const selectingJob = `apiVersion: ray.io/v1
kind: RayJob
metadata: {name: guest}
spec:
  entrypoint: python a.py
  clusterSelector: {ray.io/cluster: shared}
`

func TestMutateChangesOnlyItsFields(t *testing.T) {
	input := "# A job.\n" + withSpec(clean, "  suspend: no   # not yet\n  future: 0755\n") + "--- # other\nkind:   Other\n"
	r := newRepo(t, files{"job.yaml": input, "queue.yaml": localQueue})
	res := r.run(0, "mutate", "job.yaml", "queue.yaml")
	assert.Equal(t, edit(input,
		"metadata:\n", "metadata:\n  labels:\n    kueue.x-k8s.io/queue-name: default\n",
		"  suspend: no", "  shutdownAfterJobFinishes: true\n  suspend: true",
	)+"---\n"+localQueue, res.stdout)
	assert.Equal(t, 3, strings.Count(res.stderr, "job.yaml:2: RayJob train: set "), res.stderr)
	assert.Equal(t, result{stdout: res.stdout}, r.piping(res.stdout).run(0, "mutate", "-"))
	assert.Equal(t, input, r.read("job.yaml"))
}

func TestMutateFormatsAgree(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"plain":        clean,
		"CRLF":         crlf(clean),
		"JSON":         asJSON(clean),
		"List":         "apiVersion: v1\nkind: List\nitems:\n" + asItem(clean) + asItem(localQueue) + asItem(rayCluster),
		"empty labels": edit(clean, "name: train", "name: train\n  labels:"),
		"no metadata":  edit(clean, "metadata:\n  name: train\n", ""),
		"submitter":    withSpec(clean, "  submitterPodTemplate:\n    spec:\n      containers:\n      - name: a\n      - {name: b, image: ''}\n"),
		"selector":     selectingJob + "---\n" + rayCluster,
		"shared labels": edit(clean, "name: train", "name: train\n  labels: &labels {team: a} # shared",
			"      template:\n", "      template:\n        metadata: {labels: *labels}\n"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, files{"job.yaml": text})
			lines := r.run(0, "mutate", "--queue", "q", "--format", "json", "job.yaml")
			require.NotEmpty(t, lines.stderr)
			assert.NotContains(t, lines.stdout, "numOfHosts")
			assert.NotContains(t, lines.stdout, "LocalQueue")
			printed := r.run(0, "mutate", "--queue", "q", "job.yaml").stdout
			assert.Equal(t, strings.Count(text, "# shared"), strings.Count(printed, "# shared"))
			assert.Equal(t, result{stdout: lines.stdout}, r.piping(printed).run(0, "mutate", "--queue", "q", "--format", "json", "-"))
		})
	}
}

func TestSelectedClusterIsTheSameInAnyOrder(t *testing.T) {
	r := newRepo(t, files{"job.yaml": selectingJob, "a.yaml": rayCluster, "b.yaml": edit(rayCluster, "2.50.0", "2.51.0")})
	job := func(paths ...string) string {
		for line := range strings.Lines(r.run(0, append([]string{"mutate", "--format", "json"}, paths...)...).stdout) {
			if strings.Contains(line, "guest") {
				return line
			}
		}
		return ""
	}
	assert.Contains(t, job("job.yaml", "a.yaml"), `"image":"rayproject/ray:2.50.0"`)
	assert.Equal(t, job("job.yaml", "a.yaml", "b.yaml"), job("b.yaml", "a.yaml", "job.yaml"))
}

func TestMutateLosesNothingOfBrokenInput(t *testing.T) {
	mistyped := withSpec(clean, "  suspend: maybe\n")
	r := newRepo(t, files{"job.yaml": "a: [\n---\n" + mistyped})
	res := r.run(1, "mutate", "job.yaml")
	assert.Equal(t, r.read("job.yaml"), res.stdout)
	assert.Regexp(t, `^job.yaml:1: error: .*\njob.yaml:3: RayJob train: left as it is \(spec.suspend: `, res.stderr)
}

func TestMutatePrintsOnlyTheManifestsOfAFolder(t *testing.T) {
	r := newRepo(t, deployments)
	res := r.run(0, "mutate", "chart", "base", "overlay")
	assert.Equal(t, withSpec(clean, "  shutdownAfterJobFinishes: true\n"), res.stdout)
	assert.Equal(t, 2, strings.Count(res.stderr, "left out"))
}
