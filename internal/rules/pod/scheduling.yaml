- rule: pod-toleration-invalid
  bad: {workerPod.tolerations: [{key: nvidia.com/gpu, operator: Exists, value: "true"}]}
  good: {workerPod.tolerations: [{key: nvidia.com/gpu, operator: Exists}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.tolerations[0].value
    message: a toleration with the operator Exists has a value, so the API server will refuse the pod
    fix: remove the value, or use Equal

- rule: pod-affinity-invalid
  bad: {workerPod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: Equal, values: [gpu]}]}]}
  good: {workerPod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [gpu]}]}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].operator
    message: '"Equal" is not a valid operator, so the API server will refuse the pod'
    fix: use one of In, NotIn, Exists, DoesNotExist, Gt, Lt
