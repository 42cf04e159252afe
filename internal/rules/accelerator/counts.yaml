- rule: accelerator-unseen-by-autoscaler
  both:
    cluster.enableInTreeAutoscaling: true
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/mig-1g.10gb: 1}
  bad: {worker.rayStartParams: {}}
  good: {worker.rayStartParams: {num-gpus: "1"}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the autoscaler does not count "nvidia.com/mig-1g.10gb" as GPU, so work that needs one never scales up group "workers"
    fix: set num-gpus in rayStartParams

- rule: accelerator-unseen-by-autoscaler
  both: {cluster.enableInTreeAutoscaling: true}
  bad:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu.shared: 1}
  good:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1, nvidia.com/gpumem: 3000}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the autoscaler does not count "nvidia.com/gpu.shared" as GPU, so work that needs one never scales up group "workers"
    fix: set num-gpus in rayStartParams

- rule: accelerator-unseen-by-autoscaler
  both: {cluster.enableInTreeAutoscaling: true}
  bad:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, gpu.intel.com/i915: 1}
  good:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/hostdev: 1, rdma/hca: 1, vpc.amazonaws.com/efa: 1}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the autoscaler does not count "gpu.intel.com/i915" as GPU, so work that needs one never scales up group "workers"
    fix: set num-gpus in rayStartParams

- rule: accelerator-unseen-by-autoscaler
  both:
    cluster.enableInTreeAutoscaling: true
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, aws.amazon.com/neuron: 1}
  bad: {}
  good:
    worker.rayStartParams.resources: "'{\"neuron_cores\": 2}'"
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the autoscaler does not count "aws.amazon.com/neuron" as neuron_cores, so work that needs one never scales up group "workers"
    fix: add neuron_cores to resources in rayStartParams

- rule: accelerator-unseen-by-autoscaler
  both:
    cluster.enableInTreeAutoscaling: true
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, aliyun.com/gpu-mem: 8}
  bad: {worker.resources: {nvidia.com/gpu: "1"}}
  good: {worker.resources: {GPU: "1"}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the autoscaler does not count "aliyun.com/gpu-mem" as GPU, so work that needs one never scales up group "workers"
    fix: state GPU, spelt just so, in the group's resources

- rule: accelerator-unseen-by-autoscaler
  both:
    cluster.enableInTreeAutoscaling: true
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, huawei.com/Ascend910: 1}
  bad: {}
  good: {worker.maxReplicas: 1}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the autoscaler does not count "huawei.com/Ascend910" as NPU, so work that needs one never scales up group "workers"
    fix: add NPU to resources in rayStartParams

- rule: accelerator-miscounted
  bad:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/mig-1g.10gb: 1, nvidia.com/mig-2g.20gb: 1}
  good:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/mig-2g.20gb: 1}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: KubeRay counts only "nvidia.com/mig-1g.10gb", so Ray does not use "nvidia.com/mig-2g.20gb"
    fix: give each kind of GPU a group of its own

- rule: accelerator-miscounted
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, koordinator.sh/gpu: 100}
  bad: {}
  good: {worker.rayStartParams.num-gpus: "1"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: KubeRay takes 100 of "koordinator.sh/gpu" for as many GPUs, so Ray hands out GPUs that do not exist
    fix: set num-gpus in rayStartParams

- rule: accelerator-miscounted
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {worker.rayStartParams.num-gpus: "0"}
  good: {head.rayStartParams.num-gpus: "0"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.num-gpus
    message: Ray is told of no GPU, so those that the pods of group "workers" hold get no work
    fix: remove num-gpus, or the GPU limit

- rule: accelerator-miscounted
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, aws.amazon.com/neuroncore: 2}
  bad:
    worker.rayStartParams.resources: "'{\"neuron_cores\": 8}'"
  good:
    worker.rayStartParams.resources: "'{\"neuron_cores\": 2}'"
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: Ray is told of 8 neuron_cores but group "workers" gets 2, so work lands where it cannot run
    fix: remove neuron_cores from Ray's resources, since KubeRay takes it from the limit

- rule: accelerator-visible-devices
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 2}
  bad: {workerRay.env: [{name: CUDA_VISIBLE_DEVICES, value: "0"}]}
  good: {workerRay.env: [{name: CUDA_VISIBLE_DEVICES, value: "0,1"}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0]
    message: CUDA_VISIBLE_DEVICES lists fewer devices (1) than Ray is told of (2), so `ray start` exits
    fix: remove the variable, which Ray sets for each task

- rule: accelerator-visible-devices
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {workerRay.env: [{name: CUDA_VISIBLE_DEVICES, value: ""}]}
  good: {headRay.env: [{name: CUDA_VISIBLE_DEVICES, value: ""}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0]
    message: CUDA_VISIBLE_DEVICES lists fewer devices (0) than Ray is told of (1), so `ray start` exits
    fix: remove the variable, which Ray sets for each task

- rule: accelerator-visible-devices
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, aws.amazon.com/neuroncore: 2}
  bad: {workerRay.env: [{name: NEURON_RT_VISIBLE_CORES, value: "0-1"}]}
  good: {workerRay.env: [{name: NEURON_RT_VISIBLE_CORES, value: "$(CORES)"}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0]
    message: NEURON_RT_VISIBLE_CORES lists fewer devices (1) than Ray is told of (2), so `ray start` exits
    fix: remove the variable, which Ray sets for each task

- rule: accelerator-visible-devices
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, amd.com/gpu: 1}
  bad: {workerRay.env: [{name: ROCR_VISIBLE_DEVICES, value: "0"}]}
  good: {workerRay.env: [{name: HIP_VISIBLE_DEVICES, value: "0"}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0]
    message: Ray refuses ROCR_VISIBLE_DEVICES, so `ray start` exits
    fix: use HIP_VISIBLE_DEVICES, or remove it
