package cli_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"raygate.io/raygate/test/internal/tools"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []map[string]any }
}

func TestWorkflowsPassActionlint(t *testing.T) {
	text := readProjectFile(t, "action.yml")
	a := decodeYAML[action](t, text)
	// actionlint checks an action's metadata where a workflow uses it, but steps only in a workflow.
	inputs := map[string]any{}
	for name := range a.Inputs {
		inputs[name] = map[string]string{"type": "string"}
	}
	steps, err := yaml.Marshal(map[string]any{
		"on":   map[string]any{"workflow_call": map[string]any{"inputs": inputs}},
		"jobs": map[string]any{"steps": map[string]any{"runs-on": "ubuntu-latest", "steps": a.Runs.Steps}},
	})
	require.NoError(t, err)
	r := newRepo(t, files{
		"action.yml":                    text,
		".github/workflows/release.yml": readProjectFile(t, ".github/workflows/release.yml"),
		".github/workflows/scan.yml":    edit(recipe(t, ".github/workflows/raygate-scan.yml"), "OWNER/raygate@REF", "./"),
		".github/workflows/steps.yml":   string(steps),
		".github/workflows/recipe.yml":  edit(recipe(t, ".github/workflows/raygate.yml"), "OWNER/raygate@REF", "./"),
	})
	r.exec(0, "git", "init", "--quiet")
	assert.Empty(t, r.tool("actionlint"))
}

// job stands in for GitHub's runner.
type job struct {
	*repo
	// context holds the values of expressions, such as github.action_ref.
	context map[string]string
	// server is a folder that is served on loopback as GitHub, and cache one that stands for its cache.
	server, url, cache string
	// ran names the steps of the last run.
	ran []string
}

func newJob(t *testing.T, content files) *job {
	j := &job{repo: newRepo(t, content), server: t.TempDir(), cache: t.TempDir()}
	j.context = map[string]string{"github.action_repository": "owner/raygate"}
	server := httptest.NewServer(http.FileServer(http.Dir(j.server)))
	t.Cleanup(server.Close)
	j.url = server.URL
	return j
}

var (
	expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)
	comparison = regexp.MustCompile(`^(\S+) ([=!]=) '(.*)'$`)
)

// use runs the action's steps, and returns their output. The last step to run must end with the status.
func (j *job) use(status int, with map[string]string) string {
	j.t.Helper()
	a, temp := decodeYAML[action](j.t, readProjectFile(j.t, "action.yml")), j.t.TempDir()
	values := maps.Clone(j.context)
	values["runner.temp"] = temp
	for name, input := range a.Inputs {
		values["inputs."+name] = input.Default
	}
	for name, value := range with {
		require.Contains(j.t, a.Inputs, name)
		values["inputs."+name] = value
	}
	expand := func(text any) string {
		return expression.ReplaceAllStringFunc(text.(string), func(e string) string { return values[expression.FindStringSubmatch(e)[1]] })
	}
	var log strings.Builder
	j.ran = nil
	for i, step := range a.Runs.Steps {
		if condition, ok := step["if"].(string); ok && slices.ContainsFunc(strings.Split(condition, " && "), func(term string) bool {
			parts := comparison.FindStringSubmatch(term)
			return (values[parts[1]] == parts[3]) != (parts[2] == "==")
		}) {
			continue
		}
		j.ran = append(j.ran, step["name"].(string))
		outputs := fmt.Sprintf("steps.%s.outputs.", step["id"])
		if options, ok := step["with"].(map[string]any); ok {
			entry, path := filepath.Join(j.cache, expand(options["key"])), expand(options["path"])
			if strings.Contains(step["uses"].(string), "/save@") {
				require.NoError(j.t, os.CopyFS(entry, os.DirFS(path)))
			} else if os.CopyFS(path, os.DirFS(entry)) == nil {
				values[outputs+"cache-hit"] = "true"
			}
			continue
		}
		output := filepath.Join(temp, fmt.Sprint("output", i))
		cmd := exec.CommandContext(j.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"].(string))
		cmd.Dir, cmd.Stdout, cmd.Stderr = j.dir, &log, &log
		cmd.Env = slices.Concat(os.Environ(), []string{
			"GITHUB_ACTION_PATH=" + tools.Root(), "GITHUB_SERVER_URL=" + j.url, "GITHUB_REPOSITORY=owner/jobs", "GITHUB_OUTPUT=" + output,
			"GITHUB_STEP_SUMMARY=" + j.path("summary.md"), "RUNNER_TEMP=" + temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "no_proxy=127.0.0.1",
		}, j.env)
		env, _ := step["env"].(map[string]any)
		for name, value := range env {
			cmd.Env = append(cmd.Env, name+"="+expand(value))
		}
		if err := cmd.Run(); err != nil || i == len(a.Runs.Steps)-1 {
			require.Equal(j.t, status, cmd.ProcessState.ExitCode(), "%s: %v\n%s", step["name"], err, &log)
			break
		}
		written, _ := os.ReadFile(output) // Most steps have no outputs.
		for line := range strings.Lines(string(written)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values[outputs+name] = value
		}
	}
	return log.String()
}

// publish serves a release whose raygate is a script that tells its version, and runs the real one.
func (j *job) publish(version, platform string) (archive string) {
	name, stage := "raygate_"+version+"_"+platform, &repo{t: j.t, dir: j.t.TempDir()}
	folder := filepath.Join(j.server, "owner/raygate/releases/download", version)
	require.NoError(j.t, os.MkdirAll(folder, 0o755))
	program, pack := "raygate", "tar -czf"
	if archive = name + ".tar.gz"; strings.HasPrefix(platform, "windows") {
		program, pack, archive = "raygate.exe", "git init -q && git add . && git archive $(git write-tree) -o", name+".zip"
	}
	stage.write(name+"/"+program, fmt.Sprintf("#!/bin/sh\necho running %s\nexec %q \"$@\"\n", version, binary))
	stage.exec(0, "sh", "-ec", fmt.Sprintf("chmod +x */*; %s %q %s", pack, filepath.Join(folder, archive), name))
	served := &repo{t: j.t, dir: folder}
	served.write("checksums.txt", fmt.Sprintf("%064d  %s.sbom\n%x  %[2]s\n", 0, archive, sha256.Sum256([]byte(served.read(archive)))))
	return served.path(archive)
}

func TestActionTakesTheReleaseOfItsRef(t *testing.T) {
	j := newJob(t, files{"denied.yaml": denied})
	j.publish("v1.2.3", "linux_amd64")
	j.publish("v1.3.0", "linux_amd64")
	// Git reads this file from a server that has nothing else.
	older, newer := strings.Repeat("a", 40), strings.Repeat("b", 40)
	(&repo{t: t, dir: j.server}).write("owner/raygate/info/refs",
		newer+"\trefs/tags/v1\n"+strings.Repeat("c", 40)+"\trefs/tags/v1.2.3\n"+older+"\trefs/tags/v1.2.3^{}\n"+newer+"\trefs/tags/v1.3.0\n")
	for ref, version := range map[string]string{"v1.2.3": "v1.2.3", older: "v1.2.3", "v1": "v1.3.0"} {
		j.context["github.action_ref"] = ref
		assert.Contains(t, j.use(1, nil), "running "+version+"\n::error file=denied.yaml,line=26,", ref)
		assert.Equal(t, []string{"Download a release", "Check the manifests"}, j.ran)
	}
	assert.Contains(t, j.use(1, map[string]string{"version": "1.2.3"}), "running v1.2.3")
	assert.Contains(t, j.use(2, map[string]string{"version": "v2.0.0"}), "::error title=raygate::Release v2.0.0 cannot be downloaded")
	assert.Contains(t, j.use(2, map[string]string{"version": "../x\n::notice::"}), "not ../x ::notice::")

	for i, runner := range [][3]string{{"macOS", "ARM64", "darwin_arm64"}, {"Windows", "X64", "windows_amd64"}} {
		version := fmt.Sprintf("v3.0.%d", i)
		j.publish(version, runner[2])
		j.env = []string{"RUNNER_OS=" + runner[0], "RUNNER_ARCH=" + runner[1]}
		assert.Contains(t, j.use(1, map[string]string{"version": version}), "running "+version)
	}
}

func TestActionRunsNoDamagedArchive(t *testing.T) {
	j := newJob(t, files{"clean.yaml": clean})
	require.NoError(t, os.Rename(j.publish("v1.3.0", "linux_amd64"), j.publish("v1.2.3", "linux_amd64")))
	j.context["github.action_ref"] = "v1.2.3"
	assert.Contains(t, j.use(2, nil), "does not match its checksum")
	assert.Equal(t, []string{"Download a release"}, j.ran)
}

func TestActionBuildsOnceWithoutARelease(t *testing.T) {
	j := newJob(t, files{"denied.yaml": denied})
	caches := strings.Fields(j.exec(0, "go", "env", "GOCACHE", "GOMODCACHE").stdout)
	// The job is set up for a build of its own. The caches spare this test some minutes.
	j.env = []string{"GOOS=plan9", "GOFLAGS=-mod=vendor", "GITHUB_ENV=" + j.path("env"), "GITHUB_PATH=" + j.path("path"), "GOCACHE=" + caches[0], "GOMODCACHE=" + caches[1]}
	j.context["github.action_ref"] = "main"
	assert.Contains(t, j.use(1, nil), "::error file=denied.yaml,line=26,")
	assert.Contains(t, j.ran, "Build raygate")
	assert.NoFileExists(t, j.path("env"))
	assert.NoFileExists(t, j.path("path"))

	j.context["github.action_ref"] = "v0.0.1"
	assert.Contains(t, j.use(1, nil), "::error file=denied.yaml,line=26,")
	assert.Equal(t, []string{"Download a release", "Restore an earlier build", "Check the manifests"}, j.ran)
}

// check uses the action with the binary under test, and inputs in pairs of name and value.
func (j *job) check(status int, inputs ...string) string {
	j.t.Helper()
	with := map[string]string{"binary": binary}
	for pair := range slices.Chunk(inputs, 2) {
		with[pair[0]] = pair[1]
	}
	return j.use(status, with)
}

func TestActionAnnotates(t *testing.T) {
	j := newJob(t, files{"denied.yaml": denied, "-my $(jobs)/a.yaml": warned, "clean.yaml": clean, "warn.txt": policyHeader + "mode: warn\n"})
	paths := "-my $(jobs)\r\n\nclean.yaml\n"
	assert.Contains(t, j.check(0, "paths", paths), "::warning file=-my $(jobs)/a.yaml,")
	assert.Equal(t, []string{"Check the manifests"}, j.ran)
	j.check(1, "paths", paths, "fail-on", "warning")
	j.check(0, "policy", "warn.txt", "queue", "team", "no-mutate", "true", "kuberay", "1.7", "kueue", "0.17")
	assert.Contains(t, j.read("summary.md"), "Judged for KubeRay 1.7")
	j.run(0, "validate", "--write-baseline", "baseline.json", ".")
	assert.NotContains(t, j.check(0, "baseline", "baseline.json"), "::")
}

func TestActionExpandsGlobs(t *testing.T) {
	j := newJob(t, files{"my jobs/a.yaml": warned, "my jobs/x/y/b.yaml": warned, "my jobs/other.yaml": "a: [\n", "c[1].yaml": warned, "c1.yaml": denied})
	assert.Contains(t, j.check(0, "paths", "my jobs/**/*.yaml\nc[1].yaml"), "3 Ray objects in 4 files")
	j.check(1, "paths", "my jobs/*.yaml", "skip-unrelated", "false")
	assert.Contains(t, j.check(2, "paths", "c1.yaml\n$(touch ran)*"), "no file matches $(touch ran)*")
	assert.NoFileExists(t, j.path("ran"))
}

func TestActionWritesSARIFAndASummaryOfAllFindings(t *testing.T) {
	j := newJob(t, files{"jobs.yaml": strings.Repeat(denied+"---\n", 12)})
	j.check(1, "sarif", "out.sarif")
	j.check(1, "sarif", "out.sarif")
	assert.Equal(t, j.run(1, "validate", "--format", "sarif", ".").stdout, j.read("out.sarif"))
	assert.Equal(t, 2*12, strings.Count(j.read("summary.md"), "| error | ` jobs.yaml:"))
	assert.Contains(t, j.check(2, "sarif", "jobs.yaml"), "jobs.yaml is not a SARIF file")
	assert.Equal(t, strings.Repeat(denied+"---\n", 12), j.read("jobs.yaml"))
}
