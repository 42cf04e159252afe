- rule: startparams-resources
  bad: {worker.rayStartParams.resources: '''{"GPU": 1, "ssd": 0.5}'''}
  good: {worker.rayStartParams.resources: '''{"ssd": 1}'''}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: '"GPU" is not a custom resource, so `ray start` exits'
    fix: use num-cpus, num-gpus, memory or object-store-memory
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: the amount of "ssd" is 0.5, so `ray start` exits
    fix: use a whole number from 0 to 1e14
- rule: startparams-resources
  bad: {worker.rayStartParams.resources: '''{"ssd": "1"}'''}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: 'an amount in "{\"ssd\": \"1\"}" is not a number, so `ray start` exits'
    fix: write the amounts without quotes

- rule: startparams-object-store
  both: {workerRay.resources.limits.memory: 4Gi}
  bad: {worker.rayStartParams.object-store-memory: "12000000000"}
  good: {worker.rayStartParams.object-store-memory: "1000000000"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.object-store-memory
    message: the object store of 12000000000 bytes is larger than the memory limit of 4Gi, so `ray start` exits
    fix: lower it to about a third of the limit, or remove it
- rule: startparams-object-store
  bad: {worker.rayStartParams.object-store-memory: "1000"}
  good: {worker.rayStartParams: {object-store-memory: "12000000000", plasma-directory: /mnt}}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.object-store-memory
    message: the object store is 1000 bytes, and `ray start` exits below 75 MiB
    fix: write the size in bytes, at least 78643200

- rule: startparams-missing-gpus
  both: {worker.rayStartParams.num-gpus: "1"}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": 1}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.num-gpus
    message: Ray is told of 1 GPUs but the container gets 0, so GPU work lands where it cannot run
    fix: give the Ray container a GPU limit, or remove num-gpus

- rule: startparams-object-store
  both: {worker.rayStartParams.object-store-memory: "12000000000", workerRay.resources.limits.memory: 64Gi}
  bad: {workerRay.volumeMounts: [{name: shm, mountPath: /dev/shm}], workerPod.volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].rayStartParams.object-store-memory
    message: the object store of 12000000000 bytes is larger than the 8Gi of /dev/shm, so `ray start` refuses to fall back to disk
    fix: raise the sizeLimit of the volume at /dev/shm, or lower the store
