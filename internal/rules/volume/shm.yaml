- rule: volume-shared-memory
  both: {workerRay.volumeMounts: &shm [{name: shm, mountPath: /dev/shm}]}
  bad: {workerPod.volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 512Mi}}]}
  good: {workerPod.volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 2Gi}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0].emptyDir.sizeLimit
    message: /dev/shm has 512Mi and the object store takes about 1146 MiB, so Ray moves the store to disk, where it is slow
    fix: raise sizeLimit or remove it, or set a smaller object-store-memory
- rule: volume-shared-memory
  both: {workerRay.volumeMounts: *shm, workerPod.volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 512Mi}}]}
  bad: {worker.rayStartParams.object-store-memory: "600000000"}
  good: {worker.rayStartParams.object-store-memory: "500000000"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0].emptyDir.sizeLimit
    message: /dev/shm has 512Mi and the object store takes about 572 MiB, so Ray moves the store to disk, where it is slow
    fix: raise sizeLimit or remove it, or set a smaller object-store-memory
- rule: volume-shared-memory # From 10 GB on, the default store shrinks to fit.
  both: {workerRay.volumeMounts: *shm, workerRay.resources.limits.memory: 200Gi}
  bad: {workerPod.volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}]}
  good: {workerPod.volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 10Gi}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0].emptyDir.sizeLimit
    message: /dev/shm has 8Gi and the object store takes about 9536 MiB, so Ray moves the store to disk, where it is slow
    fix: raise sizeLimit or remove it, or set a smaller object-store-memory
- rule: volume-shared-memory
  both: {workerRay.volumeMounts: *shm}
  bad: {workerPod.volumes: [{name: shm, emptyDir: {}}]}
  good: {workerPod.volumes: &memory [{name: shm, emptyDir: {medium: Memory}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0]
    message: volume "shm" at /dev/shm is not in memory, so Ray's object store is on disk and slow
    fix: 'use an emptyDir with medium: Memory, or remove the volume and let KubeRay add one'
- rule: volume-shared-memory # KubeRay mounts a volume of this name.
  bad: {workerPod.volumes: [{name: shared-mem, emptyDir: {}}]}
  good: {workerPod.volumes: [{name: scratch, emptyDir: {}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0]
    message: volume "shared-mem" at /dev/shm is not in memory, so Ray's object store is on disk and slow
    fix: 'use an emptyDir with medium: Memory, or remove the volume and let KubeRay add one'
- rule: volume-shared-memory
  both: {workerRay.volumeMounts: *shm, workerPod.volumes: *memory}
  bad: {"workerRay.volumeMounts[0].readOnly": true}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: /dev/shm is read-only, so Ray cannot create its object store
    fix: 'mount a writable emptyDir with medium: Memory'
- rule: volume-shared-memory
  both: {worker.rayStartParams.object-store-memory: "6000000000", workerRay.resources.limits.memory: null}
  good: {workerRay.resources.requests.memory: 16Gi}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.object-store-memory
    message: KubeRay sizes /dev/shm from the memory request of 4Gi, which is less than the object store, so Ray moves the store to disk, where it is slow
    fix: request more memory, or lower the store
- rule: volume-shared-memory
  both: {worker.rayStartParams.plasma-directory: /dev/shm}
  good: {workerRay.volumeMounts: *shm, workerPod.volumes: *memory}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.plasma-directory
    message: with plasma-directory set KubeRay mounts nothing at /dev/shm, so the object store has 64 MiB and Ray crashes when that is full (KubeRay 1.8; this holds from 1.6.2 on)
    fix: remove plasma-directory
