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
    fix: 'set enableInTreeAutoscaling: true and autoscalerOptions.version: v2, or remove it'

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
