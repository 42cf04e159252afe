package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"raygate.io/raygate/internal/lint"
	"raygate.io/raygate/internal/manifest"
	"raygate.io/raygate/internal/schema"
	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/inventory"
	"raygate.io/raygate/pkg/policy"
)

const jobText = `apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: job-%[1]d
  namespace: team
spec:
  entrypoint: python /home/ray/train.py --seed %[1]d
  runtimeEnvYAML: |
    pip:
      - requests==2.32.0
    env_vars:
      RUN: "run-%[1]d"
  rayClusterSpec:
    rayVersion: "2.54.0"
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: ray-head
              image: rayproject/ray:2.54.0
              resources:
                limits: {cpu: "2", memory: 8Gi}
                requests: {cpu: "2", memory: 8Gi}
    workerGroupSpecs:
`

const groupText = `      - groupName: group-%d
        replicas: 2
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {%s}
        template:
          spec:
            containers:
              - name: ray-worker
                image: rayproject/ray:2.54.0
                resources:
                  limits:
                    cpu: "4"
                    memory: 8Gi
`

// job returns a RayJob, which with one group is about 1 KB.
func job(id, groups int, startParams string) string {
	var text strings.Builder
	fmt.Fprintf(&text, jobText, id)
	for i := range groups {
		fmt.Fprintf(&text, groupText, i, startParams)
	}
	return text.String()
}

// BenchmarkValidate grows the input tenfold in each way that it can grow; the time for one unit should stay level.
func BenchmarkValidate(b *testing.B) {
	shapes := []struct {
		name  string
		files func(n int) []string
	}{
		{"files", jobs},
		{"documents", func(n int) []string { return []string{strings.Join(jobs(n), "---\n")} }},
		{"groups", func(n int) []string { return []string{job(0, n, "")} }},
		{"findings", func(n int) []string { return []string{job(0, n, "num-cpus: 4")} }},
	}
	for _, shape := range shapes {
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s=%d", shape.name, n), func(b *testing.B) {
				dir := b.TempDir()
				for i, text := range shape.files(n) {
					require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), []byte(text), 0o600))
				}
				b.ReportAllocs()
				for b.Loop() {
					validate(b, dir)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/unit")
			})
		}
	}
}

func jobs(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = job(i, 1, "")
	}
	return texts
}

func validate(b *testing.B, dir string) {
	linter := lint.Linter{Engine: engine.Engine{Policy: policy.Default(), Store: &inventory.Store{}}, Schema: schema.Builtin()}
	sources, err := manifest.Find([]string{dir}, nil, false)
	require.NoError(b, err)
	require.NoError(b, linter.Survey(sources))
	r, err := linter.Check(sources, nil)
	require.NoError(b, err)
	require.Positive(b, r.Objects)
}
