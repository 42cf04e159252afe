- rule: accelerator-not-owned
  both:
    headRay.image: rayproject/ray:2.54.0-gpu
    headPod.runtimeClassName: nvidia
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {head.rayStartParams: {}}
  good: {head.rayStartParams: {num-gpus: "0"}}
  finds:
  - field: spec.headGroupSpec.rayStartParams
    message: the head has no GPU limit but can see the GPUs of its node, so Ray offers GPUs that belong to other pods
    fix: 'set num-gpus: "0" in rayStartParams, or give the container a GPU limit'

- rule: accelerator-not-owned
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {headRay.env: [{name: NVIDIA_VISIBLE_DEVICES, value: "all"}]}
  good: {headRay.env: [{name: NVIDIA_VISIBLE_DEVICES, value: "void"}]}
  finds:
  - field: spec.headGroupSpec.rayStartParams
    message: the head has no GPU limit but can see the GPUs of its node, so Ray offers GPUs that belong to other pods
    fix: 'set num-gpus: "0" in rayStartParams, or give the container a GPU limit'

- rule: accelerator-not-owned
  both:
    headRay.image: rayproject/ray:2.54.0-cu128
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {headPod.nodeSelector: {node.kubernetes.io/instance-type: g5.12xlarge}}
  good: {headPod.nodeSelector: {node.kubernetes.io/instance-type: m5.xlarge}}
  finds:
  - field: spec.headGroupSpec.rayStartParams
    message: the head has no GPU limit but can see the GPUs of its node, so Ray offers GPUs that belong to other pods
    fix: 'set num-gpus: "0" in rayStartParams, or give the container a GPU limit'

- rule: accelerator-not-owned
  both:
    worker.replicas: 2
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {workerRay.env: [{name: NVIDIA_VISIBLE_DEVICES, value: "all"}]}
  good: {}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[0]
    message: NVIDIA_VISIBLE_DEVICES shows group "workers" every GPU of the node, so pods that share a node all use its first
    fix: remove the variable, which the device plugin sets

- rule: accelerator-not-owned
  both: {worker.replicas: 2, workerRay.securityContext.privileged: true}
  bad:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  good:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 8}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].securityContext.privileged
    message: a privileged container sees every GPU of the node, so pods of group "workers" that share a node all use its first
    fix: remove privileged, and add only the capabilities that it needs

- rule: accelerator-driver-on-head
  kind: RayJob
  both:
    job.entrypoint: vllm serve org/model --distributed-executor-backend ray
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {headRay.resources.limits: {cpu: 1, memory: 4Gi}}
  good: {headRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}}
  finds:
  - field: spec.entrypoint
    message: '"vllm serve" runs on the head, which has no GPU, so it fails although the workers have some'
    fix: give the head a GPU, or move the driver to a worker with entrypointNumGpus or entrypointResources

- rule: accelerator-driver-on-head
  kind: RayJob
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {job.entrypoint: HF_HOME=/cache python3 -m sglang.launch_server --tp 2}
  good: {job.entrypoint: python batch.py --engine vllm serve}
  finds:
  - field: spec.entrypoint
    message: '"python3 -m sglang.launch_server" runs on the head, which has no GPU, so it fails although the workers have some'
    fix: give the head a GPU, or move the driver to a worker with entrypointNumGpus or entrypointResources

- rule: accelerator-driver-on-head
  kind: RayJob
  both:
    job.entrypoint: deepspeed train.py
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {}
  good: {job.entrypointNumGpus: 1}
  finds:
  - field: spec.entrypoint
    message: '"deepspeed" runs on the head, which has no GPU, so it fails although the workers have some'
    fix: give the head a GPU, or move the driver to a worker with entrypointNumGpus or entrypointResources

- rule: accelerator-driver-on-head
  both:
    headRay.command: [bash, -c]
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}
  bad: {headRay.args: ["ray start --head && vllm serve org/model"]}
  good: {headRay.args: ["ray start --head --block"]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].args
    message: '"vllm serve" runs on the head, which has no GPU, so it fails although the workers have some'
    fix: give the head a GPU
