- rule: autoscaler-not-enabled
  both: {cluster.autoscalerOptions.idleTimeoutSeconds: 60}
  good: &on {cluster.enableInTreeAutoscaling: true}
  finds:
  - field: spec.autoscalerOptions
    message: autoscalerOptions does nothing, since autoscaling is off
    fix: 'set enableInTreeAutoscaling: true, or remove the options'

- rule: autoscaler-v2-required
  both: {cluster.enableInTreeAutoscaling: true, worker.idleTimeoutSeconds: 60}
  good: {cluster.autoscalerOptions.version: v2}
  finds:
  - field: spec.workerGroupSpecs[0].idleTimeoutSeconds
    message: a group's own idle timeout needs autoscaler v2, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.6 on)
    fix: 'set autoscalerOptions.version: v2, or remove it'

- rule: autoscaler-conflict
  both: {headRay.env: [{name: RAY_enable_autoscaler_v2, value: "1"}]}
  good: *on
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].env[0]
    message: RAY_enable_autoscaler_v2 is on but autoscaling is off, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.5 on)
    fix: 'set enableInTreeAutoscaling: true, or remove the variable'
- rule: autoscaler-conflict
  both: {worker.suspend: true}
  bad: *on
  finds:
  - field: spec.workerGroupSpecs[0].suspend
    message: KubeRay refuses a suspended group under the autoscaler
    fix: 'set maxReplicas: 0 instead'
- rule: autoscaler-conflict
  both: *on
  bad: {cluster.autoscalerOptions.env: [{name: KUBERAY_GEN_AUTOSCALER_START_CMD, value: start}]}
  finds:
  - field: spec.autoscalerOptions.env[0]
    message: KubeRay sets KUBERAY_GEN_AUTOSCALER_START_CMD itself, and refuses a spec that does (KubeRay 1.8; this holds from 1.7 on)
    fix: remove the variable

- rule: autoscaler-timeout-negative
  both: *on
  bad: {cluster.autoscalerOptions.idleTimeoutSeconds: -1}
  good: {cluster.autoscalerOptions.idleTimeoutSeconds: 60}
  finds:
  - field: spec.autoscalerOptions.idleTimeoutSeconds
    message: the timeout is -1, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.6 on)
    fix: use 0 or more

- rule: autoscaler-v1-restart
  both: {cluster.enableInTreeAutoscaling: true, cluster.autoscalerOptions.version: v1}
  bad: {workerPod.restartPolicy: Always}
  good: {workerPod.restartPolicy: Never}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.restartPolicy
    message: with Always a worker of group "workers" restarts in place, and autoscaler v1 then never removes it when idle
    fix: use Never; KubeRay replaces a failed worker

- rule: autoscaler-v1-restart
  both: {cluster.enableInTreeAutoscaling: true, workerPod.restartPolicy: OnFailure}
  bad: {cluster.rayVersion: "2.46.0", headRay.image: "rayproject/ray:2.46.0", workerRay.image: "rayproject/ray:2.46.0"}
  good: {}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.restartPolicy
    message: with OnFailure a worker of group "workers" restarts in place, and autoscaler v1 then never removes it when idle
    fix: use Never; KubeRay replaces a failed worker

- rule: autoscaler-conflict
  both: {cluster.enableInTreeAutoscaling: true, worker.replicas: 0, worker.minReplicas: 0, worker.maxReplicas: 0}
  bad: {worker.suspend: true}
  good: {}
  finds:
  - field: spec.workerGroupSpecs[0].suspend
    message: KubeRay refuses a suspended group under the autoscaler
    fix: remove it, since maxReplicas keeps the group empty
