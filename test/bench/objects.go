package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const jobFormat = `apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: job-%[1]d
  namespace: team-%[2]d
  labels:
    kueue.x-k8s.io/queue-name: queue-%[2]d
spec:
  entrypoint: %[3]s
  runtimeEnvYAML: |
    %[4]s
    env_vars:
      RUN: "run-%[1]d"
  rayClusterSpec:
    rayVersion: "%[5]s"
    headGroupSpec:
      rayStartParams:
        %[6]s
      template:
        spec:
          containers:
          - name: ray-head
            image: rayproject/ray:%[5]s
            resources:
              limits:
                cpu: "%[7]d"
                memory: 8Gi
    workerGroupSpecs:
`

const groupFormat = `    - groupName: group-%[1]d
      replicas: %[2]d
      minReplicas: 1
      maxReplicas: 8
      rayStartParams:
        %[3]s
      template:
        spec:
          containers:
          - name: ray-worker
            image: rayproject/ray:%[4]s
            resources:
              limits:
                cpu: "%[5]d"
                memory: %[6]dGi
`

// job returns a valid RayJob, which with one group is about 1 KB. No two ids give the same text, in the
// runtime env either.
func job(id, groups int) string {
	random := rand.New(rand.NewPCG(uint64(id), 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	version := fmt.Sprintf("2.%d.0", 46+random.IntN(9))
	var text strings.Builder
	fmt.Fprintf(&text, jobFormat, id, id%50,
		pick(fmt.Sprintf("python train.py --seed %d", id), fmt.Sprintf(`bash -c "python prepare.py %d && python train.py"`, id), "python -m tune --note 'a b'"),
		pick("pip: [pandas, scipy]", fmt.Sprintf("working_dir: s3://code/%d.zip", id), "pip:\n    - torch==2.4.0\n    - requests"),
		version, pick(`num-cpus: "0"`, "dashboard-host: 0.0.0.0", `object-manager-port: "8076"`), 1+random.IntN(4))
	for i := range groups {
		fmt.Fprintf(&text, groupFormat, i, 1+random.IntN(8),
			pick(`num-cpus: "2"`, fmt.Sprintf(`resources: '"{\"slot\": %d}"'`, 1+id%9), `object-store-memory: "1000000000"`),
			version+pick("", "-gpu"), 2+random.IntN(6), 8<<random.IntN(3))
	}
	return text.String()
}

// unqueued drops the queue label, under which a job may have only a few groups.
func unqueued(manifest string) string {
	return strings.Replace(manifest, "kueue.x-k8s.io/queue-name", "team", 1)
}
