package webhook_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/internal/catalog"
	"raygate.io/raygate/pkg/finding"
	"raygate.io/raygate/test/internal/cluster"
	"raygate.io/raygate/test/internal/fixture"
	"raygate.io/raygate/test/internal/gate"
)

// world is a policy and a set of objects that are both in the cluster and in files.
type world struct {
	policyFile, standInFile, snapshotFile string
	// hasStandIns says that the cluster holds more than the background.
	hasStandIns bool
	// refusal is set if the API server does not accept one of the objects.
	refusal error
}

const bareNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: " + catalog.Namespace + "}}\n"

// kueuePin tells the release as the cluster's Workload CRD does.
const kueuePin = `---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: workloads.kueue.x-k8s.io}, spec: {versions: [
  {name: v1beta2, served: true, schema: {openAPIV3Schema: {properties: {spec: {properties: {podSets: {maxItems: 8}}}}}}}]}}
`

// installBackground returns the manifests of one object of each kind that raygate looks up, far from the examples.
// Offline, a kind without documents is unknown rather than empty; with these it is known, as in a cluster.
func installBackground(t *testing.T) string {
	t.Helper()
	ns := namespace(t, "test")
	objects := append(fixture.Queue("v1beta2", ns, "elsewhere"), fixture.RayCluster(ns))
	require.NoError(t, kube.ApplyObjects(t.Context(), ns, objects...))
	require.NoError(t, kube.Apply(t.Context(), "", bareNamespace))
	manifests := kueuePin
	for _, object := range objects {
		manifests += "---\n" + fixture.Manifest(object)
	}
	return manifests
}

// newWorld puts the stand-ins in the cluster until the test and its subtests end.
func newWorld(t *testing.T, policy, background, standIns string) world {
	t.Helper()
	objects, err := cluster.Decode(standIns)
	require.NoError(t, err)
	if !slices.ContainsFunc(objects, func(o *fixture.Object) bool { return o.GetKind() == "Namespace" }) {
		background += "---\n" + bareNamespace
	}
	w := world{policyFile: writeFile(t, "policy.yaml", policy), standInFile: writeFile(t, "stand-ins.yaml", standIns+background)}
	for _, object := range objects {
		err := kube.Client.Create(t.Context(), object.DeepCopy(), client.DryRunAll, client.FieldValidation("Strict"))
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			w.refusal = err
			continue
		}
		status := object.Object["status"]
		require.NoError(t, kube.ApplyObjects(t.Context(), catalog.Namespace, object))
		if status != nil {
			patch, err := json.Marshal(map[string]any{"status": status})
			require.NoError(t, err)
			require.NoError(t, kube.Client.Status().Patch(t.Context(), object, client.RawPatch(types.MergePatchType, patch)))
		}
		t.Cleanup(func() {
			if object.GetKind() == "Namespace" {
				require.NoError(t, kube.Apply(context.Background(), "", bareNamespace))
			} else {
				// No controller would remove a claim's finalizer.
				require.NoError(t, kube.Client.Delete(context.Background(), object))
				unprotect := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))
				require.NoError(t, client.IgnoreNotFound(kube.Client.Patch(context.Background(), object, unprotect)))
			}
		})
	}
	snapshot, err := exec.CommandContext(t.Context(), raygate.Binary, "snapshot", "--secret-keys", "--kubeconfig="+kube.Kubeconfig).Output()
	require.NoError(t, err)
	w.snapshotFile, w.hasStandIns = writeFile(t, "snapshot.yaml", string(snapshot)), standIns != ""
	return w
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	file := kube.Scope.Path(name)
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// send gives the API server a manifest's very bytes, in a dry run with strict field validation, as kubectl asks for.
// The object is nil if it is refused.
func send(t *testing.T, manifest string) (gate.Answer, *fixture.Object) {
	object := &fixture.Object{}
	// A manifest need not parse, but its first two lines do.
	header := strings.Join(strings.SplitN(manifest, "\n", 3)[:2], "\n")
	if err := yaml.Unmarshal([]byte(header), &object.Object); err != nil {
		return gate.Answer{Err: err}, nil
	}
	url := path.Join("/apis", object.GetAPIVersion(), "namespaces", catalog.Namespace, strings.ToLower(object.GetKind())+"s")
	answer := gate.Ask(t.Context(), func(ctx context.Context) error {
		result := discovery.NewDiscoveryClientForConfigOrDie(kube.Config).RESTClient().Post().AbsPath(url).
			Param("dryRun", "All").Param("fieldValidation", "Strict").SetHeader("Content-Type", "application/yaml").Body([]byte(manifest)).Do(ctx)
		if err := result.Error(); err != nil {
			return err
		}
		data, _ := result.Raw() // Its error is the one above.
		return object.UnmarshalJSON(data)
	})
	if answer.Err != nil {
		return answer, nil
	}
	return answer, object
}

// offlineAnswer is what `validate` and `mutate` say of one object, in the webhook's terms.
type offlineAnswer struct {
	findings []gate.Finding
	fails    bool
	changes  []string
	mutated  fixture.Object
	// standInRules holds the rules that the stand-ins draw.
	standInRules []string
}

// validate runs that command with a source of context.
func (w world) validate(t *testing.T, file string, context ...string) (a offlineAnswer) {
	t.Helper()
	var report struct {
		Findings []struct {
			Rule, File, Field, Message, Fix string
			Severity                        finding.Severity
		}
	}
	stdout, _ := w.run(t, "validate", file, context...)
	require.NoError(t, json.Unmarshal(stdout, &report))
	for _, f := range report.Findings {
		if filepath.Base(f.File) != filepath.Base(file) {
			a.standInRules = append(a.standInRules, f.Rule)
			continue
		}
		text := strings.TrimSuffix(strings.TrimPrefix(f.Field+": "+f.Message+"; fix: "+f.Fix, ": "), "; fix: ")
		a.findings = append(a.findings, gate.Finding{Rule: f.Rule, Severity: f.Severity, Text: text})
		a.fails = a.fails || f.Severity == finding.Error
	}

	return a
}

// runOffline takes the context from the snapshot, and checks that the other sources give the same.
func (w world) runOffline(t *testing.T, manifest string) offlineAnswer {
	t.Helper()
	file := writeFile(t, "object.yaml", manifest)
	a, plain := w.validate(t, file, w.snapshotFile), w.validate(t, file, w.standInFile)
	if a.standInRules = plain.standInRules; w.refusal != nil {
		return a
	}
	// Plain documents do not show that something is missing, and a snapshot leaves out the parents of RayClusters.
	if strings.Contains(manifest, "ownerReferences") {
		a = plain
	} else {
		assert.Subset(t, a.findings, plain.findings, "the snapshot, then plain documents")
		assert.Equal(t, withoutRules(a.findings, "missing-"), withoutRules(plain.findings, "missing-"), "the snapshot, then plain documents")
	}
	if w.hasStandIns {
		assert.Equal(t, a.findings, w.validate(t, file, "--cluster", "--secret-keys", "--kubeconfig="+kube.Kubeconfig).findings, "offline, then --cluster")
	}

	stdout, stderr := w.run(t, "mutate", file, w.snapshotFile)
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(filepath.Base(file))+`:\d+: \w+ \S+: ((?:set|added) .*)`).FindAllSubmatch(stderr, -1) {
		a.changes = append(a.changes, string(match[1]))
	}
	// An object that cannot be read is not printed, and the API server refuses it too.
	if first, _, _ := bytes.Cut(stdout, []byte("\n")); len(first) > 0 {
		require.NoError(t, utiljson.Unmarshal(first, &a.mutated.Object))
	}
	return a
}

func (w world) run(t *testing.T, command, file string, context ...string) (stdout, stderr []byte) {
	t.Helper()
	var out, notes bytes.Buffer
	cmd := exec.CommandContext(t.Context(), raygate.Binary, append([]string{command, "--format=json", "--policy=" + w.policyFile, file}, context...)...)
	cmd.Stdout, cmd.Stderr = &out, &notes
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 1 {
		require.NoError(t, err, notes.String())
	}
	return out.Bytes(), notes.Bytes()
}

func withoutRules(findings []gate.Finding, prefix string) []gate.Finding {
	return append([]gate.Finding{}, slices.DeleteFunc(slices.Clone(findings), func(f gate.Finding) bool { return strings.HasPrefix(f.Rule, prefix) })...)
}
