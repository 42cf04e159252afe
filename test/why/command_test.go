//go:build e2e

package why

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
	"raygate.io/raygate/test/internal/tools"
)

func TestTheListIsOrderedByIdleGPUs(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "list")
	assert.Contains(t, s.run(t, tenant, "-n", s.name).stdout, "Nothing is stuck among 0 Ray objects.")
	s.create(fixture.RayCluster, named("fine"))
	s.start()
	s.create(fixture.RayCluster, named("a-none"), set("spec.suspend", "true"))
	s.create(fixture.RayCluster, named("b-two"), gpus(1))
	s.create(fixture.RayJob, named("c-six"), gpus(3))

	names := func(r result) (names []string) {
		for _, a := range r.Objects {
			if a.Namespace == s.name {
				names = append(names, a.Name)
			}
		}
		return names
	}
	s.scheduled(workers, 6)
	s.eventually(func(t *assert.CollectT) {
		r, out := s.ask(t, tenant, "-n", s.name)
		assert.Equal(t, []string{"c-six", "b-two", "a-none"}, names(r), "the job answers for its cluster")
		assert.Equal(t, 4, r.Checked)
		assert.Equal(t, 1, out.status)
	})
	text := s.run(t, tenant, "-n", s.name).stdout
	assert.Regexp(t, `^NAMESPACE +NAME +IDLE GPUS +AGE +STATE +CAUSE +SUMMARY\n`+s.name+` +rayjob/c-six +6 `, text)
	assert.Contains(t, text, "3 of 4 Ray objects stuck, holding 8 GPUs idle")

	jobs, _ := s.ask(t, tenant, "-n", s.name, "rayjobs")
	assert.Equal(t, []string{"c-six"}, names(jobs))

	all, _ := s.ask(t, kube.Account, "-A")
	assert.Equal(t, []string{"c-six", "b-two", "a-none"}, names(all))
	assert.True(t, slices.IsSortedFunc(all.Objects, func(a, b answer) int { return b.IdleGPUs - a.IdleGPUs }))

	refused := s.run(t, tenant, "-A")
	assert.Equal(t, output{"", "raygate: cannot list Ray objects in all namespaces; choose a namespace of yours with --namespace\n", 2}, refused)
}

func TestItSaysWhatItMayNotSee(t *testing.T) {
	t.Parallel()
	s := newSpace(t, "rights")
	s.addQueue(localQueue)
	s.create(fixture.RayJob, queued, gpus(6))
	s.expect(tenant, "rayjob/sample", want{state: "blocked", cause: "quota-never", field: queueLabel, short: "4 nvidia.com/gpu"})

	r, _ := s.ask(t, tenant, "-n", s.name, "rayjob", "sample")
	assert.Regexp(t, "not allowed to read .*clusterqueues.*nodes", strings.Join(r.Unseen, "\n"))

	out := s.run(t, guest, "-n", s.name, "rayjob/sample")
	assert.Equal(t, 1, out.status)
	assert.Contains(t, out.stdout, "raygate does not know why: the next step is in its workloads, which could not be read [not-visible]")
	assert.Regexp(t, "Not seen:\n  not allowed to list .*workloads, jobs, pods, events in namespace "+s.name, out.stdout)
	assert.Equal(t, out.stdout, s.run(t, kube.Account, "--as", "guest", "-n", s.name, "rayjob/sample").stdout)

	for object, message := range map[string]string{
		"rayjob/sampel":     `there is no RayJob "sampel" in namespace ` + s.name + `; did you mean "sample"?`,
		"rayservice/sample": "did you mean rayjob/sample?",
	} {
		out := s.run(t, tenant, "-n", s.name, object)
		assert.Equal(t, 2, out.status)
		assert.Contains(t, out.stderr, message)
	}
	out = s.run(t, tenant, "-n", "default", "rayjob/sample")
	assert.Equal(t, 2, out.status)
	assert.Contains(t, out.stderr, `cannot get resource "rayjobs"`)
}

func TestItIsAKubectlPlugin(t *testing.T) {
	t.Parallel()
	s, bin := newSpace(t, "plugin"), t.TempDir()
	s.create(fixture.RayCluster, set("spec.suspend", "true"))
	require.NoError(t, os.Symlink(raygate.Binary, filepath.Join(bin, "kubectl-raygate")))
	program, err := tools.Path("kubectl")
	require.NoError(t, err)
	kubectl := func(args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = bin, []string{"PATH=" + bin, "HOME=" + bin, "KUBECONFIG=" + tenant.Kubeconfig}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	out, err := kubectl("raygate", "why", "raycluster/sample", "-n", s.name)
	require.EqualError(t, err, "exit status 1", out)
	assert.Contains(t, out, "RayCluster "+s.name+"/sample is blocked: it is suspended, and no queue will resume it [suspended]\n  field: spec.suspend\n")

	out, err = kubectl("raygate", "why", "--help")
	require.NoError(t, err, out)
	assert.Contains(t, out, "Usage:\n  kubectl raygate why ")
}

func TestItShowsDenials(t *testing.T) {
	t.Parallel()
	mismatched := set(fixture.WorkerContainer+".image", "rayproject/ray:2.51.0")
	s := newSpace(t, "enforce")
	require.True(t, gate.Create(t, kube.Account, fixture.RayJob(s.name, mismatched)).Denied)
	a := s.expect(tenant, "rayjob/sample", want{state: "denied", cause: "create-denied", says: "raygate denied its creation"})
	require.Len(t, a.Denials, 1)
	assert.Contains(t, a.Denials[0].Message, "[version-worker-mismatch]")
	assert.Contains(t, s.run(t, tenant, "-n", s.name).stdout, "1 denied")

	s = newSpace(t, "warn")
	s.create(fixture.RayJob, mismatched)
	s.eventually(func(t *assert.CollectT) {
		r, _ := s.ask(t, tenant, "-n", s.name, "rayjob/sample")
		require.Len(t, r.Objects[0].Denials, 1)
		assert.Equal(t, "WouldDeny", r.Objects[0].Denials[0].Reason)
	})
}
