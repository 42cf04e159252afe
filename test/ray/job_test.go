//go:build ray

package ray

import (
	"fmt"
	"slices"
	"testing"

	"raygate.io/raygate/test/internal/fixture"
)

func runtimeEnvs(r release) []string {
	const zip = "https://example.com/code.zip"
	envs := slices.Concat(
		everyValue("{%s}", r.fields["runtime_env"]),
		everyValue("{config: {%s}}", append(slices.Clone(r.fields["config"]), "other")),
		everyValue("{pip: {%s}}", []string{"packages"}),
		everyValue("{uv: {%s}}", []string{"packages"}),
		everyValue("{pip: {packages: [a], %s}}", []string{"pip_check", "pip_version", "pip_install_options", "other"}),
		everyValue("{uv: {packages: [a], %s}}", []string{"uv_check", "uv_version", "uv_pip_install_options", "other"}),
	)
	valid := []string{
		"working_dir: " + zip, "py_modules: [" + zip + "]", "pip: [a]", "uv: [a]", "conda: base", "env_vars: {A: b}", "excludes: [a]", "other: 1",
		"config: {eager_install: false}", "image_uri: example.com/a", "container: {image: example.com/a}", "pip: []", "conda: {}", "py_executable: python",
	}
	for i, first := range valid {
		for _, second := range valid[:i] {
			envs = append(envs, fmt.Sprintf("{%s, %s}", second, first))
		}
	}
	for _, scheme := range []string{"https", "HTTPS", "http", "s3", "gs", "file", "azure", "abfss", "gcs", "ftp", "conda"} {
		for _, file := range []string{"a.zip", "a.whl", "a.tar.gz", "a", "a.zip?token=1", "a.ZIP"} {
			uri := scheme + "://example.com/" + file
			envs = append(envs, fmt.Sprintf("{working_dir: %q}", uri), fmt.Sprintf("{py_modules: [%q]}", uri))
		}
	}
	return envs
}

var runtimeEnvDifferences = differences{
	denied: map[string]string{
		`\{(container|image_uri|py_executable|worker_process_setup_hook): [^,]*$`: "Ray checks no type here, and fails when it uses the value",
		`packages: \[(1|null)]`:                         "Ray fails when it writes the requirements file",
		`"(conda://|gcs://.*/a(\.(whl|tar\.gz|ZIP))?")`: "these are Ray's own names for what it has stored, and it unpacks only a .zip",
		`working_dir: ".*\.whl"`:                        "a wheel is not unpacked, so there is no folder to work in",
	},
	unchecked: map[string]string{
		`\{(pip|uv|packages): ("[^"]*"|word)}`: "the file may be in the head's image",
	},
}

func TestSubmission(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		var specimens []specimen
		for _, mode := range []string{"K8sJobMode", "HTTPMode"} {
			job := fixture.RayJob("default", fixture.Set("spec.submissionMode", mode), fixture.Set("spec.shutdownAfterJobFinishes", "true"),
				fixture.Set(fixture.WorkerContainer+".resources.limits[nvidia.com/gpu]", "2"), setText(fixture.Workers+".rayStartParams.resources", `'{"a": 2}'`))
			add := func(name string, edit fixture.Edit) {
				specimens = append(specimens, specimen{mode + " " + name, fixture.With(job, edit)})
			}
			for _, env := range runtimeEnvs(r) {
				add(env, setText("spec.runtimeEnvYAML", env))
			}
			for _, text := range []string{`{"a": 1}`, `{"a": 0.5}`, `{"a": 1.5}`, `{"a": 0.00001}`, `{"a": -1}`, `{"a": "1"}`, `{"a": null}`, `{"CPU": 1}`, `{"memory": 1}`, `{}`, `[]`, `null`, `a`, `'{"a": 1}'`} {
				add("entrypointResources: "+text, setText("spec.entrypointResources", text))
			}
			for _, field := range []string{"entrypointNumCpus", "entrypointNumGpus"} {
				for _, number := range []string{"-1", "0", "0.00001", "0.5", "1"} {
					add(field+": "+number, fixture.Set("spec."+field, number))
				}
			}
			add("entrypointNumGpus: 1.5", fixture.Set("spec.entrypointNumGpus", "1.5"))
		}
		r.compare(t, specimens, submission, differences{
			denied: merged(runtimeEnvDifferences.denied, map[string]string{
				`entrypointNumGpus: 1.5`:            "Ray's compiled core refuses it when the job's actor is created",
				`K8sJobMode \{py_modules: .*\.whl"`: "the CLI takes it for a local file, which the oracle does not upload",
			}),
			unchecked: runtimeEnvDifferences.unchecked,
		})
	})
}
