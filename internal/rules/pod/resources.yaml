- rule: pod-request-above-limit
  bad: {workerRay.resources.requests.cpu: "2"}
  good: {workerRay.resources.requests.cpu: 500m}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.requests.cpu
    message: the request for "cpu" is above its limit, so the API server will refuse the pod
    fix: lower the request to 1, or raise the limit to 2
- rule: pod-request-above-limit
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {cluster.autoscalerOptions.resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}}
  good: {cluster.autoscalerOptions.resources: {requests: {memory: 1G}, limits: {memory: 1Gi}}}
  finds:
  - field: spec.autoscalerOptions.resources.requests.memory
    message: the request for "memory" is above its limit, so the API server will refuse the pod
    fix: lower the request to 1G, or raise the limit to 1Gi

- rule: pod-request-unequal-limit
  both: {"workerRay.resources.limits[nvidia.com/gpu]": 2}
  bad: {"workerRay.resources.requests[nvidia.com/gpu]": 1}
  good: {"workerRay.resources.requests[nvidia.com/gpu]": 2}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.requests[nvidia.com/gpu]
    message: '"nvidia.com/gpu" cannot be overcommitted, but its request differs from its limit, so the API server will refuse the pod'
    fix: make both 2, or leave out the request
- rule: pod-request-unequal-limit
  bad: {workerRay.resources.requests.hugepages-2Mi: 1Gi}
  good: {workerRay.resources.limits.hugepages-2Mi: 1Gi}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.requests.hugepages-2Mi
    message: '"hugepages-2Mi" cannot be overcommitted, but is requested without a limit, so the API server will refuse the pod'
    fix: put the same amount, 1Gi, under limits

- rule: pod-resource-invalid
  bad: {workerRay.resources.limits.gpu: 1}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": 1}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.limits.gpu
    message: '"gpu" is not a resource that a container can ask for, so the API server will refuse the pod'
    fix: use cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, such as nvidia.com/gpu
- rule: pod-resource-invalid
  bad: {"workerRay.resources.limits[nvidia.com/gpu]": "0.5"}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": 1000m}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.limits[nvidia.com/gpu]
    message: the amount of "nvidia.com/gpu" is not a whole number, so the API server will refuse the pod
    fix: ask for whole devices, not 500m; Ray's tasks can still share one
