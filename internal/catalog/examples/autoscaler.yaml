- rule: autoscaler-no-cpu
  both: &on {cluster.enableInTreeAutoscaling: true}
  bad: {workerRay.resources: {limits: {memory: 4Gi}}}
  good: {workerRay.resources: {limits: {cpu: "1", memory: 4Gi}}}
- rule: autoscaler-no-cpu
  both: {cluster.enableInTreeAutoscaling: true, workerRay.resources.limits.cpu: null}
  bad: {cluster.rayVersion: "2.39.0", headRay.image: "rayproject/ray:2.39.0", workerRay.image: "rayproject/ray:2.39.0"}

- rule: autoscaler-start-params
  both: *on
  bad: {worker.rayStartParams.num-cpus: $CPUS}
  good: {worker.rayStartParams.num-cpus: "1"}

- rule: autoscaler-no-start-params
  both: {cluster.enableInTreeAutoscaling: true, cluster.rayVersion: "2.44.0", headRay.image: "rayproject/ray:2.44.0", workerRay.image: "rayproject/ray:2.44.0"}
  bad: {worker.rayStartParams: null}
  good: {worker.rayStartParams: {}}

- rule: autoscaler-resources-quoting
  both: *on
  bad: {worker.rayStartParams.resources: '''{"ssd": 1.0}'''}
  good: {worker.rayStartParams.resources: '''{"ssd": 1}'''}
- rule: autoscaler-resources-quoting
  both: *on
  bad: {worker.rayStartParams.resources: '{\"ssd\":1}'}
  good: {worker.rayStartParams.resources: '"{\"ssd\": 1}"'}

- rule: autoscaler-no-workers
  both: *on
  bad: {cluster.workerGroupSpecs: null}

- rule: autoscaler-head-port
  both: *on
  bad: {head.rayStartParams.port: "6380"}

- rule: autoscaler-no-max-replicas
  both: *on
  bad: {worker.maxReplicas: null}
  good: {worker.maxReplicas: 4}

- rule: autoscaler-not-enabled
  both: {cluster.autoscalerOptions.idleTimeoutSeconds: 60}
  good: *on

- rule: autoscaler-v2-required
  both: {cluster.enableInTreeAutoscaling: true, worker.idleTimeoutSeconds: 60}
  good: {cluster.autoscalerOptions.version: v2}

- rule: autoscaler-conflict
  both: {headRay.env: [{name: RAY_enable_autoscaler_v2, value: "1"}]}
  good: *on
- rule: autoscaler-conflict
  both: {worker.suspend: true}
  bad: *on

- rule: autoscaler-timeout-negative
  both: *on
  bad: {cluster.autoscalerOptions.idleTimeoutSeconds: -1}
  good: {cluster.autoscalerOptions.idleTimeoutSeconds: 60}

- rule: autoscaler-no-token
  both: *on
  bad: {headPod.automountServiceAccountToken: false}
