//go:build e2e

package releases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/internal/platform"
	"raygate.io/raygate/pkg/workload"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/process"
)

// insideThePod matches the rules whose faults show only once a container runs. What they stand on is under observations.
var insideThePod = regexp.MustCompile(`^(entrypoint-.*|.*-expansion|job-id-invalid|ports-no-gcs|container-probe-needs-wget|startparams-value|version-rayversion-.*)$`)

// observations says how to see the capabilities that decide no refusal, in what KubeRay makes from a RayJob.
var observations = map[*platform.Capability]struct {
	edits []fixture.Edit
	shows func(*parts) bool
}{
	platform.HeadlessHeadService: {nil, func(p *parts) bool { return p.service("-head-svc").Spec.ClusterIP == corev1.ClusterIPNone }},
	platform.SubmitterShell: {nil, func(p *parts) bool {
		return strings.HasSuffix(p.submitters[0].Spec.Template.Spec.Containers[0].Command[0], "bash")
	}},
	platform.HTTPProbes: {
		[]fixture.Edit{fixture.Set("cluster.rayVersion", "2.54.0"), fixture.Set(fixture.HeadPod+".containers[0].image", "ray"), fixture.Set(fixture.WorkerContainer+".image", "ray")},
		func(p *parts) bool { return p.head().Spec.Containers[0].LivenessProbe.HTTPGet != nil },
	},
	platform.PlasmaDirectoryRespected: {
		[]fixture.Edit{fixture.Set("cluster.headGroupSpec.rayStartParams.plasma-directory", "/mnt")},
		func(p *parts) bool {
			return !slices.ContainsFunc(p.head().Spec.Containers[0].VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == "/dev/shm" })
		},
	},
	platform.LogMonitorTakesBoolean: {
		[]fixture.Edit{fixture.Set("cluster.headGroupSpec.rayStartParams.include-log-monitor", `"true"`)},
		func(p *parts) bool {
			return strings.Contains(p.head().Spec.Containers[0].Args[0], "--include-log-monitor=")
		},
	},
	platform.MetadataAlwaysPassed: {
		[]fixture.Edit{fixture.Set("spec.metadata", "{owner: search}"), fixture.Set("spec.clusterSelector", "{ray.io/cluster: shared}"),
			fixture.Remove("cluster"), fixture.Remove("spec.shutdownAfterJobFinishes")},
		func(p *parts) bool {
			return strings.Contains(fmt.Sprint(p.submitters[0].Spec.Template.Spec.Containers[0].Args), "--metadata-json")
		},
	},
}

func TestKubeRay(t *testing.T) {
	versions := listed(*kubeRayFlag)
	if *kubeRayFlag == "all" {
		versions = nil
		for _, release := range platform.KubeRayReleases {
			versions = append(versions, release.String())
		}
	}
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			o := startOperator(t, version)
			o.compareSchema()
			o.observe()
			trials := trialsOf(t, func(e catalog.Example) bool {
				return (dependsOn(e.Rule, platform.KubeRay) || strings.Contains(e.PolicyFile(), "kuberay: {version")) && !insideThePod.MatchString(e.Rule)
			})
			o.compareOutcomes(trials)
		})
		t.Run(version+" with Kueue", func(t *testing.T) {
			t.Parallel()
			startOperator(t, version).compareQueuedService()
		})
	}
}

// compareSchema checks that the release's CRDs refuse just those good examples for which raygate has a schema error.
func (o *operator) compareSchema() {
	for _, tr := range trialsOf(o.t, func(e catalog.Example) bool {
		return !strings.HasPrefix(e.Rule, "schema-") && !strings.HasPrefix(e.Rule, "input-")
	}) {
		if tr.bad {
			continue
		}
		tr.object.SetNamespace(metav1.NamespaceDefault)
		predicted := slices.DeleteFunc(errorsIn(judge(o.t, o.policy, tr.object)), func(text string) bool { return !strings.HasPrefix(text, "schema-") })
		err := o.Client.Create(o.t.Context(), tr.object, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
		assert.Equal(o.t, err != nil, len(predicted) > 0, "%s: raygate says %v, and the API server %v", tr.name, predicted, err)
	}
}

func (o *operator) observe() {
	objects := map[*platform.Capability]*fixture.Object{}
	for c, observation := range observations {
		object := fixture.RayJob("", observation.edits...)
		if len(errorsIn(judge(o.t, o.policy, object))) == 0 || c == platform.LogMonitorTakesBoolean {
			objects[c] = object
			require.NoError(o.t, o.create(object))
		}
	}
	var made map[string]*parts
	require.EventuallyWithT(o.t, func(t *assert.CollectT) {
		made = o.step()
		for c, object := range objects {
			assert.Empty(t, made[object.GetNamespace()].missing(workload.RayJob), c.Description)
		}
	}, process.Patience, time.Second)
	for c, object := range objects {
		assert.Equal(o.t, c.In(o.release), observations[c].shows(made[object.GetNamespace()]), c.Description)
	}
}

// compareOutcomes checks that KubeRay gets an object running exactly if raygate has no error for it.
func (o *operator) compareOutcomes(trials []*trial) {
	predicted, missing := map[*trial][]string{}, map[*trial]string{}
	var created, panicking []*trial
	for _, tr := range trials {
		findings := judge(o.t, o.policy, tr.object)
		predicted[tr] = errorsIn(findings)
		for _, f := range findings {
			// These only warn: a RayService can be reached in other ways, and raygate was not told of every gate.
			if f.Rule == "ports-no-serve" || f.Rule == "kuberay-feature-gate" {
				predicted[tr] = append(predicted[tr], f.Rule)
			}
		}
		if regexp.MustCompile("operator panics|crashes the operator").MatchString(fmt.Sprint(predicted[tr])) {
			panicking = append(panicking, tr)
		} else if err := o.create(tr.object); err != nil {
			missing[tr] = "the object: " + err.Error()
		} else {
			created = append(created, tr)
		}
	}
	await(func() int {
		made := o.step()
		for _, tr := range created {
			missing[tr] = made[tr.object.GetNamespace()].missing(tr.object.GetKind())
		}
		return count(created, func(tr *trial) bool { return len(predicted[tr]) == 0 && missing[tr] != "" })
	})
	for _, tr := range panicking {
		o.awaitPanic(tr.object)
		missing[tr] = "an operator"
	}
	denied := 0
	for _, tr := range trials {
		switch {
		case len(predicted[tr]) > 0 && missing[tr] == "":
			o.t.Errorf("%s runs, but raygate denies it: %v", tr.name, predicted[tr])
		case len(predicted[tr]) == 0 && missing[tr] != "":
			o.t.Errorf("%s is admitted, but lacks %s", tr.name, missing[tr])
		case missing[tr] != "":
			denied++
		}
	}
	o.t.Logf("%d objects, of which %d were denied and did fail", len(trials), denied)
}

// awaitPanic restarts the operator for one object, since the oldest releases do not recover.
func (o *operator) awaitPanic(object *fixture.Object) {
	o.restart()
	require.NoError(o.t, o.create(object))
	assert.Eventually(o.t, func() bool {
		o.step()
		return strings.Contains(o.process.Logs(), "Observed a panic")
	}, process.Patience, time.Second, "no panic on %s", fixture.Manifest(object))
	o.process.Kill()
	// Its finalizer would keep it, and make the next operator panic too.
	require.NoError(o.t, o.Client.Patch(o.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))))
	require.NoError(o.t, o.Client.Delete(o.t.Context(), object))
}
