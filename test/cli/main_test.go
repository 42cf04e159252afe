// Package cli_test runs the built binary as a user would.
package cli_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"raygate.io/raygate/test/internal/tools"
)

// hangAfter only ends a run that hangs; no test measures speed.
const hangAfter = 2 * time.Minute

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "raygate-cli")
	if err == nil {
		defer os.RemoveAll(dir)
		binary, err = tools.Build(dir)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// clean has no finding.
const clean = `apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: train
spec:
  entrypoint: python train.py
  rayClusterSpec:
    rayVersion: "2.54.0"
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: head
            image: rayproject/ray:2.54.0
            resources:
              limits: {cpu: "1", memory: 4Gi}
    workerGroupSpecs:
    - groupName: cpu
      replicas: 2
      maxReplicas: 4
      template:
        spec:
          containers:
          - name: worker
            image: "rayproject/ray:2.54.0"
            resources:
              limits: {cpu: "2", memory: 8Gi}
`

const localQueue = `apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: default}
spec: {clusterQueue: shared}
`

const judgedForNewest = "Judged for KubeRay 1.8 (the newest known) and Kueue 0.19 (the newest known)\n"

const policyHeader = "apiVersion: raygate.io/v1\nkind: Policy\n"

var (
	denied = edit(clean, `"rayproject/ray:2.54.0"`, `"rayproject/ray:2.53.0"`)
	warned = edit(clean, "replicas: 2", "replicas: 6")
)

// The findings of denied and warned, as repo.findings shows them after the file's name.
const (
	deniedAt = ":26:20 version-worker-mismatch"
	warnedAt = ":20:17 replicas-clamped"
)

// edit replaces, for each pair, the first occurrence.
func edit(text string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			panic("the manifest has no " + pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

// withSpec adds lines, which start at line 6, to a manifest's spec.
func withSpec(text, lines string) string { return edit(text, "spec:\n", "spec:\n"+lines) }

type files = map[string]string

// repo is a folder in which to run commands.
type repo struct {
	t          *testing.T
	dir, stdin string
	env        []string
}

// newRepo also marks the test as parallel.
func newRepo(t *testing.T, content files) *repo {
	t.Helper()
	t.Parallel()
	r := &repo{t: t, dir: t.TempDir()}
	for name, text := range content {
		r.write(name, text)
	}
	return r
}

func (r *repo) path(name string) string { return filepath.Join(r.dir, name) }

func (r *repo) write(name, text string) {
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	require.NoError(r.t, os.WriteFile(r.path(name), []byte(text), 0o644))
}

func (r *repo) read(name string) string {
	data, err := os.ReadFile(r.path(name))
	require.NoError(r.t, err)
	return string(data)
}

// piping returns the repo with a text on standard input.
func (r *repo) piping(text string) *repo {
	piped := *r
	piped.stdin = text
	return &piped
}

type result struct{ stdout, stderr string }

// run runs raygate, and requires an exit status.
func (r *repo) run(status int, args ...string) result {
	r.t.Helper()
	return r.exec(status, binary, args...)
}

func (r *repo) exec(status int, program string, args ...string) result {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), hangAfter)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), r.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(r.stdin), &stdout, &stderr
	err := cmd.Run()
	require.Equal(r.t, status, cmd.ProcessState.ExitCode(), "%v: %v\n%s\n%s", args, err, stdout.String(), stderr.String())
	return result{stdout.String(), stderr.String()}
}

func (r *repo) tool(name string, args ...string) string {
	r.t.Helper()
	path, err := tools.Path(name)
	require.NoError(r.t, err)
	return r.exec(0, path, args...).stdout
}

type jsonReport struct {
	Findings []struct {
		Rule, Severity, File, Template, Kind, Namespace, Name, Field, Message, Fix string
		Line, Column                                                               int
	}
	Summary map[string]int
}

func (r *repo) report(status int, args ...string) jsonReport {
	r.t.Helper()
	return decode[jsonReport](r.t, r.run(status, append([]string{"validate", "--format", "json"}, args...)...).stdout)
}

// findings validates, and returns each finding as "file:line:column rule".
func (r *repo) findings(status int, args ...string) []string {
	r.t.Helper()
	var found []string
	for _, f := range r.report(status, args...).Findings {
		found = append(found, fmt.Sprintf("%s:%d:%d %s", f.File, f.Line, f.Column, f.Rule))
	}
	return found
}

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal([]byte(text), &value), cmp.Or(text, "no output"))
	return value
}

func readProjectFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(tools.Root(), name))
	require.NoError(t, err)
	return string(data)
}
