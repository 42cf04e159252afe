package webhook_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

func stored(t *testing.T, object *fixture.Object) *fixture.Object {
	t.Helper()
	object = object.DeepCopy()
	require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

func TestDryRunGivesTheRealAnswerAndStoresNothing(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	job := fixture.RayJob(ns, oldSubmitter)
	rehearsal, rehearsed := dryRun(t, job)
	assert.False(t, isStored(t, job))
	assert.Equal(t, []string{submitterRule}, rehearsal.Rules())
	assert.Len(t, rehearsal.Changes, 3)

	assert.Equal(t, rehearsal, gate.Create(t, kube.Account, job))
	assert.Equal(t, contentOf(rehearsed), contentOf(job))
}

func TestGenerateName(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	generated := func(prefix string) *fixture.Object {
		return fixture.RayJob(ns, fixture.Remove("metadata.name"), set("metadata.generateName", prefix))
	}
	// KubeRay takes a RayJob's name of up to 47 characters, and the API server adds 5 to the prefix.
	answer := expectMutations(t, generated(strings.Repeat("a", 42)), label("default"), suspended, shutsDown)
	assert.Empty(t, answer.Findings)
	assert.True(t, gate.Create(t, kube.Account, generated(strings.Repeat("a", 43))).Denied)
}

func TestServerSideApply(t *testing.T) {
	t.Parallel()
	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	apply := func(object *fixture.Object) gate.Answer {
		return gate.Ask(t.Context(), func(ctx context.Context) error {
			return kube.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), client.FieldOwner("gitops"))
		})
	}
	job := fixture.RayJob(ns)
	first := apply(job)
	require.NoError(t, first.Err)
	assert.Len(t, first.Changes, 3)
	want := fixture.With(job, label("default"), suspended, shutsDown)
	assert.Equal(t, unmutated(t, want), contentOf(stored(t, job)))

	// Kueue resumes the job. The manifest owns none of raygate's fields, so applying it again undoes nothing.
	resumed := stored(t, job)
	require.NoError(t, patch(t, resumed, `{"spec": {"suspend": false}}`).Err)
	assert.Equal(t, gate.Answer{}, apply(job))
	assert.Equal(t, contentOf(resumed), contentOf(stored(t, job)))

	assert.Equal(t, []string{mismatchRule}, apply(fixture.With(job, mismatched)).Rules())
}

func TestApplyingAnUnchangedManifestAlwaysWorks(t *testing.T) {
	t.Parallel()
	for name, build := range map[string]func(ns string) *fixture.Object{
		"cluster": func(ns string) *fixture.Object { return fixture.RayCluster(ns) },
		// kubectl replaces the list of containers whole, without the image that raygate filled in.
		"job with a bare submitter": func(ns string) *fixture.Object { return fixture.RayJob(ns, bareSubmitter) },
		"job with a TTL and suspend false": func(ns string) *fixture.Object {
			return fixture.RayJob(ns, set("spec.ttlSecondsAfterFinished", "60"), set("spec.suspend", "false"))
		},
	} {
		for _, serverSide := range []string{"--server-side=false", "--server-side=true --force-conflicts"} {
			t.Run(name+"/"+serverSide, func(t *testing.T) {
				t.Parallel()
				ns := namespace(t, "strict")
				addQueue(t, ns, "default")
				var submitters []any
				for range 2 {
					output, err := kube.Kubectl(t.Context(), fixture.Manifest(build(ns)), strings.Fields("apply --filename=- "+serverSide)...)
					require.NoError(t, err, output)
					submitters = append(submitters, fixture.Get(stored(t, build(ns)), "spec.submitterPodTemplate"))
				}
				assert.Equal(t, submitters[0], submitters[1])
			})
		}
	}
}

// The CRD gains fields here, as with a newer KubeRay than raygate was built with.
func TestUnknownFieldsSurvive(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	require.NoError(t, kube.Client.Get(t.Context(), client.ObjectKey{Name: "rayjobs.ray.io"}, &crd))
	spec := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
	anything := apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	spec.Properties["future"] = anything
	spec.Properties["rayClusterSpec"].Properties["workerGroupSpecs"].Items.Schema.Properties["future"] = anything
	spec.Properties["submitterPodTemplate"].Properties["spec"].Properties["containers"].Items.Schema.Properties["future"] = anything
	require.NoError(t, kube.Client.Update(t.Context(), &crd))

	ns := namespace(t, "test")
	addQueue(t, ns, "default")
	job := fixture.RayJob(ns, bareSubmitter)
	paths := []string{"spec.future", fixture.Workers + ".future", "spec.submitterPodTemplate.spec.containers[0].future"}
	for _, path := range paths {
		set(path, "{big: 9007199254740993, list: [1, two], empty: {}}")(job)
	}
	eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, kube.Client.Create(t.Context(), job.DeepCopy(), client.DryRunAll, client.FieldValidation("Strict")))
	})

	created := job.DeepCopy()
	answer := gate.Create(t, kube.Account, created)
	require.NoError(t, answer.Err)
	assert.Empty(t, answer.Findings)
	assert.Len(t, answer.Changes, 5)
	for _, path := range paths {
		assert.Equal(t, fixture.Get(job, path), fixture.Get(created, path), path)
	}
}
