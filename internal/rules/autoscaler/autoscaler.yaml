- rule: autoscaler-no-cpu
  both: &on {cluster.enableInTreeAutoscaling: true}
  bad: {workerRay.resources: {limits: {memory: 4Gi}}}
  good: {workerRay.resources: {limits: {cpu: "1", memory: 4Gi}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the autoscaler cannot tell how many CPUs group "workers" has, and crashes
    fix: set a CPU limit, or num-cpus in rayStartParams
- rule: autoscaler-no-cpu
  both: {cluster.enableInTreeAutoscaling: true, workerRay.resources.limits.cpu: null}
  bad: {cluster.rayVersion: "2.39.0", headRay.image: "rayproject/ray:2.39.0", workerRay.image: "rayproject/ray:2.39.0"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: group "workers" has only a CPU request, which the autoscaler of Ray 2.39.0 does not read, so it crashes
    fix: set a CPU limit, or num-cpus in rayStartParams

- rule: autoscaler-start-params
  both: *on
  bad: {worker.rayStartParams.num-cpus: $CPUS}
  good: {worker.rayStartParams.num-cpus: "1"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.num-cpus
    message: the autoscaler reads num-cpus without a shell, and crashes on "$CPUS"
    fix: write a plain whole number

- rule: autoscaler-no-start-params
  both: {cluster.enableInTreeAutoscaling: true, cluster.rayVersion: "2.44.0", headRay.image: "rayproject/ray:2.44.0", workerRay.image: "rayproject/ray:2.44.0"}
  bad: {worker.rayStartParams: null}
  good: {worker.rayStartParams: {}}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams
    message: group "workers" has no rayStartParams, and the autoscaler of Ray 2.44.0 crashes without them
    fix: 'add rayStartParams: {}, or use Ray 2.45 or later'

- rule: autoscaler-no-workers
  both: *on
  bad: {cluster.workerGroupSpecs: null}
  finds:
  - field: spec.enableInTreeAutoscaling
    message: the cluster has no workerGroupSpecs, and the autoscaler crashes without them
    fix: add a worker group, or turn autoscaling off

- rule: autoscaler-head-port
  both: *on
  bad: {head.rayStartParams.port: "6380"}
  finds:
  - field: spec.headGroupSpec.rayStartParams.port
    message: the head listens on 6380, but the autoscaler looks for it only on 6379
    fix: remove port

- rule: autoscaler-no-max-replicas
  both: *on
  bad: {worker.maxReplicas: null}
  good: {worker.maxReplicas: 4}
  finds:
  - field: spec.workerGroupSpecs[0].maxReplicas
    message: group "workers" has no upper bound, so a burst of tasks can create any number of pods
    fix: set maxReplicas

- rule: autoscaler-no-token
  both: *on
  bad: {headPod.automountServiceAccountToken: false}
  finds:
  - field: spec.headGroupSpec.template.spec.automountServiceAccountToken
    message: without a ServiceAccount token the autoscaler cannot reach Kubernetes, and crashes
    fix: remove it from the head
