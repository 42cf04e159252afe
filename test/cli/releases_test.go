package cli_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

const operatorDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: kuberay-operator}
spec: {template: {spec: {containers: [{name: manager, image: "kuberay/operator:v1.4.2", args: [--feature-gates, RayJobDeletionPolicy=false]}]}}}
`

// sidecar runs from KubeRay 1.5 on.
var sidecar = withSpec(clean, "  submissionMode: SidecarMode\n")

func (r *repo) judgedFor(status int, args ...string) string {
	r.t.Helper()
	return regexp.MustCompile(`Judged for .*`).FindString(r.run(status, append([]string{"validate"}, args...)...).stdout)
}

func TestPinsTellTheRelease(t *testing.T) {
	t.Parallel()
	for want, pin := range map[string]string{
		"KubeRay 1.4.2 (Deployment kuberay-operator in pin.yaml)": operatorDeployment,
		"KubeRay 1.3 (HelmRelease ray in pin.yaml)": `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: ray},
  spec: {chart: {spec: {chart: kuberay-operator, version: 1.3.x}}}}`,
		"KubeRay 1.2.2 (Application ray in pin.yaml)": `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: ray},
  spec: {source: {path: helm-chart/kuberay-operator, targetRevision: v1.2.2}}}`,
		"KubeRay 1.4 (a dependency of chart ml in pin.yaml)": "{apiVersion: v2, name: ml, dependencies: [{name: kuberay-operator, version: ~1.4.0}]}",
	} {
		t.Run(want, func(t *testing.T) {
			r := newRepo(t, files{"job.yaml": sidecar, "pin.yaml": pin})
			assert.Equal(t, "Judged for "+want+" and Kueue 0.19 (the newest known)", r.judgedFor(1, "."))
		})
	}
}

func TestAFlagGoesBeforeThePolicyAndThatBeforeAPin(t *testing.T) {
	r := newRepo(t, files{"job.yaml": sidecar, "pin.yaml": operatorDeployment, "policy.txt": policyHeader + "kuberay: {version: 1.10}\nkueue: {version: v0.17.8}"})
	assert.Equal(t, "Judged for KubeRay 1.8 (the newest known) and Kueue 0.19 (the newest known)", r.judgedFor(0, "job.yaml"))
	assert.Equal(t, "Judged for KubeRay 1.10 (the policy; newer than raygate knows) and Kueue 0.17.8 (the policy)", r.judgedFor(0, ".", "--policy=policy.txt"))
	assert.Equal(t, "Judged for KubeRay 1.3 (--kuberay) and Kueue 0.17.8 (the policy)", r.judgedFor(1, ".", "--policy=policy.txt", "--kuberay=v1.3"))
	assert.Contains(t, r.run(0, "validate", "--format=json", "--kueue=0.18", "job.yaml").stdout, `"source": "--kueue"`)
	assert.Contains(t, r.run(2, "validate", "--kuberay=0.6", ".").stderr, "from 1.1 on")
}

func TestARangeOfReleasesPinsNothing(t *testing.T) {
	r := newRepo(t, files{"job.yaml": sidecar, "Chart.yaml": "{apiVersion: v2, name: ml, dependencies: [{name: kuberay-operator, version: ^1.4.0}]}"})
	assert.Contains(t, r.judgedFor(0, "."), "KubeRay 1.8 (the newest known)")
}

func TestTheOperatorsFlagsSetItsGates(t *testing.T) {
	r := newRepo(t, files{"job.yaml": withSpec(clean, "  deletionPolicy: DeleteCluster\n"), "pin.yaml": operatorDeployment})
	assert.Equal(t, []string{"job.yaml:6:19 kuberay-feature-gate"}, r.findings(1, "."))
	r.write("pin.yaml", edit(operatorDeployment, "=false", "=true"))
	assert.Empty(t, r.findings(0, "."))
}

func TestAFieldOfAnotherReleaseIsNamedAsThat(t *testing.T) {
	r := newRepo(t, files{
		"new.yaml":    withSpec(clean, "  preRunningDeadlineSeconds: 60\n"),
		"old.yaml":    withSpec(clean, "  deletionPolicy: DeleteNone\n"),
		"future.yaml": withSpec(clean, "  teleport: true\n"),
		"cron.yaml":   "{apiVersion: ray.io/v1, kind: RayCronJob, metadata: {name: a}, spec: {schedule: '@daily', jobTemplate: {entrypoint: a}}}",
	})
	assert.Contains(t, r.run(1, "validate", "--kuberay=1.4", "new.yaml").stdout, "needs KubeRay 1.6")
	assert.Contains(t, r.run(1, "validate", "old.yaml").stdout, "since KubeRay 1.5")
	assert.Contains(t, r.run(1, "validate", "--kuberay=1.5", "cron.yaml").stdout, "RayCronJob needs KubeRay 1.6")
	assert.Contains(t, r.run(1, "validate", "cron.yaml").stdout, "move the job's spec under jobTemplate.spec")
	assert.Contains(t, r.run(0, "validate", "--kuberay=1.9", "future.yaml").stdout, "KubeRay 1.9 is newer than raygate knows")
}

func TestKueuesConfigurationInTheInputSaysWhatItManages(t *testing.T) {
	r := newRepo(t, files{"job.yaml": clean, "queue.yaml": localQueue})
	assert.Contains(t, r.run(0, "mutate", ".").stderr, "suspend")
	r.write("kueue.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: kueue-manager-config}, data: {controller_manager_config.yaml:
  "{apiVersion: config.kueue.x-k8s.io/v1beta2, integrations: {frameworks: [batch/job]}}"}}`)
	assert.NotContains(t, r.run(0, "mutate", ".").stderr, "suspend")
}
