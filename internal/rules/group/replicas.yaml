- rule: replicas-bounds
  both: {worker.maxReplicas: 4}
  bad: {worker.minReplicas: 5}
  good: {worker.minReplicas: 1}
  finds:
  - field: spec.workerGroupSpecs[0].minReplicas
    message: minReplicas 5 is above maxReplicas 4, so KubeRay creates no pods (KubeRay 1.8; this holds from 1.6 on)
    fix: lower minReplicas or raise maxReplicas
- rule: replicas-bounds
  bad: {worker.minReplicas: -1, worker.maxReplicas: -1}
  finds:
  - field: spec.workerGroupSpecs[0].minReplicas
    message: minReplicas is -1, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.6 on)
    fix: use 0 or more
  - field: spec.workerGroupSpecs[0].maxReplicas
    message: maxReplicas is -1, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.6 on)
    fix: use 0 or more
- rule: replicas-bounds
  policy: {kuberay: {version: "1.5"}}
  bad: {worker.minReplicas: -1, worker.replicas: -1}
  finds:
  - field: spec.workerGroupSpecs[0]
    message: replicas and its bounds ask for -1 pods, on which the operator panics (KubeRay 1.5; this holds before 1.6)
    fix: use 0 or more
- rule: replicas-bounds
  policy: {kuberay: {version: "1.5"}}
  bad: {worker.minReplicas: 5}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].minReplicas
    message: minReplicas 5 is above maxReplicas 4, so KubeRay starts only the latter (KubeRay 1.5; this holds before 1.6)
    fix: lower minReplicas or raise maxReplicas

- rule: replicas-clamped
  both: {worker.maxReplicas: 4}
  bad: {worker.replicas: 6}
  good: {worker.replicas: 4}
  finds:
  - field: spec.workerGroupSpecs[0].replicas
    message: replicas is 6 but KubeRay starts only maxReplicas, 4
    fix: raise maxReplicas or lower replicas
- rule: replicas-clamped
  both: {worker.minReplicas: 3}
  bad: {worker.replicas: 2}
  good: {worker.replicas: null}
  finds:
  - field: spec.workerGroupSpecs[0].replicas
    message: replicas is 2 but KubeRay starts minReplicas, 3
    fix: raise replicas or lower minReplicas

- rule: cluster-no-cpus
  kind: RayJob
  both: {head.rayStartParams.num-cpus: "0"}
  bad: {cluster.workerGroupSpecs: null}
  good: {worker.replicas: 1}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.rayStartParams.num-cpus
    message: the head offers no CPU and no worker with one is ever started, so tasks wait for ever
    fix: add a worker group, or remove num-cpus from the head
- rule: cluster-no-cpus
  kind: RayJob
  both: {head.rayStartParams.num-cpus: "0", cluster.enableInTreeAutoscaling: true}
  bad: {worker.rayStartParams.num-cpus: "0"}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.rayStartParams.num-cpus
    message: the head offers no CPU and no worker with one is ever started, so tasks wait for ever
    fix: give a worker group a num-cpus above 0, or remove num-cpus from the head
- rule: cluster-no-cpus
  kind: RayJob
  both: {head.rayStartParams.num-cpus: "0", cluster.enableInTreeAutoscaling: true, worker.replicas: 0, worker.minReplicas: 0}
  bad: {worker.maxReplicas: 0}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.rayStartParams.num-cpus
    message: the head offers no CPU and no worker with one is ever started, so tasks wait for ever
    fix: raise the maxReplicas of group "workers", or remove num-cpus from the head

- rule: replicas-zero
  kind: RayJob
  both: {worker.minReplicas: 0, worker.maxReplicas: 4, worker.replicas: null}
  good: {cluster.enableInTreeAutoscaling: true}
  finds:
  - field: spec.rayClusterSpec.workerGroupSpecs[0].replicas
    message: replicas is 0 or unset and autoscaling is off, so no worker ever starts
    fix: 'set replicas, or enableInTreeAutoscaling: true'
