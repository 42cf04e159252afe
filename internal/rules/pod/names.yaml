- rule: group-name-invalid
  bad: {worker.groupName: gpu_workers}
  good: {worker.groupName: gpu-workers}
  finds:
  - field: spec.workerGroupSpecs[0].groupName
    message: the group name "gpu_workers" cannot be part of a pod's name, so the API server will refuse the pod
    fix: use at most 63 lower-case letters, digits and '-', with a letter or digit at each end
- rule: group-name-invalid # KubeRay lower-cases pod names.
  bad: {worker.groupName: GPU workers}
  good: {worker.groupName: GPU.workers}
  finds:
  - field: spec.workerGroupSpecs[0].groupName
    message: the group name "GPU workers" cannot be a label's value, so the API server will refuse the pod
    fix: use at most 63 lower-case letters, digits and '-', with a letter or digit at each end
- rule: group-name-invalid # KubeRay cuts pod names short.
  bad: {worker.groupName: workers_with-a-name-so-long-that-kuberay-cuts-it-short}
  good: {worker.groupName: workers-with-a-name-so-long-that-kuberay-cuts-it_short}
  finds:
  - field: spec.workerGroupSpecs[0].groupName
    message: the group name "workers_with-a-name-so-long-that-kuberay-cuts-it-short" cannot be part of a pod's name, so the API server will refuse the pod
    fix: use at most 63 lower-case letters, digits and '-', with a letter or digit at each end

- rule: pod-container-name
  bad: {workerRay.name: ray_worker}
  good: {workerRay.name: ray-worker}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].name
    message: '"ray_worker" is not a valid container name, so the API server will refuse the pod'
    fix: use at most 63 lower-case letters, digits and '-', with a letter or digit at each end
- rule: pod-container-name
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {"headPod.containers[1]": {name: autoscaler, image: "busybox:1.37"}}
  good: {"workerPod.containers[1]": {name: autoscaler, image: "busybox:1.37"}}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[1].name
    message: KubeRay adds its own container named "autoscaler", so the API server will refuse the pod
    fix: rename this one, or move its settings to autoscalerOptions
- rule: pod-container-name
  kind: RayJob
  both: {"headPod.containers[1]": {name: ray-job-submitter, image: "busybox:1.37"}}
  bad: {job.submissionMode: SidecarMode}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.template.spec.containers[1].name
    message: in SidecarMode KubeRay adds its own container named "ray-job-submitter", so the API server will refuse the pod
    fix: rename this one
- rule: pod-container-name
  bad: {workerPod.initContainers: [{name: wait-gcs-ready, image: "busybox:1.37"}]}
  good: {workerPod.initContainers: [{name: wait-for-data, image: "busybox:1.37"}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.initContainers[0].name
    message: by default KubeRay adds its own init container named "wait-gcs-ready", so the API server will refuse the pod
    fix: rename this one, unless the operator runs with ENABLE_INIT_CONTAINER_INJECTION=false

- rule: pod-image-missing
  bad: {"workerPod.containers[1]": {name: logs}}
  good: {"workerPod.containers[1]": {name: logs, image: "fluent/fluent-bit:4.0"}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[1].image
    message: container "logs" has no image, so the API server will refuse the pod
    fix: set image

- rule: pod-label-invalid
  bad: {worker.template.metadata.labels.model: meta-llama/Llama-3-8B}
  good: {worker.template.metadata.labels.model: Llama-3-8B}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.labels.model
    message: '"meta-llama/Llama-3-8B" is not a valid label value, so the API server will refuse the pod'
    fix: use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end
- rule: pod-label-invalid # KubeRay overwrites ray.io/group.
  bad: {"workerPod.nodeSelector[ray.io/group]": a b}
  good: {"worker.template.metadata.labels[ray.io/group]": a b}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector[ray.io/group]
    message: '"a b" is not a valid label value, so the API server will refuse the pod'
    fix: use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end
