- rule: pod-mount-without-volume
  both: {workerPod.volumes: [{name: datasets, emptyDir: {}}]}
  bad: {workerRay.volumeMounts: [{name: dataset, mountPath: /data}]}
  good: {workerRay.volumeMounts: [{name: datasets, mountPath: /data}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].name
    message: the pod has no volume named "dataset", so the API server will refuse the pod
    fix: did you mean "datasets"? If not, add the volume or remove the mount
- rule: pod-mount-without-volume # KubeRay adds shared-mem only along with its own mount.
  bad: {workerRay.volumeMounts: [{name: shared-mem, mountPath: /dev/shm}]}
  good: {workerRay.volumeMounts: [{name: shared-mem, mountPath: /cache}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].name
    message: the pod has no volume named "shared-mem", so the API server will refuse the pod
    fix: add the volume to the pod's volumes, or remove the mount
- rule: pod-mount-without-volume
  both: {"headPod.containers[1]": {name: logs, image: "busybox:1.37", volumeMounts: [{name: ray-logs, mountPath: /tmp/ray}]}}
  good: {cluster.enableInTreeAutoscaling: true}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[1].volumeMounts[0].name
    message: the pod has no volume named "ray-logs", so the API server will refuse the pod
    fix: add the volume to the pod's volumes, or remove the mount
- rule: pod-mount-without-volume
  both: {"worker.template.metadata.annotations[vault.hashicorp.com/agent-inject]": "true"}
  bad: {workerRay.volumeMounts: [{name: vault-secrets, mountPath: /secrets}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].name
    message: the pod has no volume named "vault-secrets", so the API server will refuse the pod
    fix: add the volume to the pod's volumes, or remove the mount
- rule: pod-mount-without-volume # The group has no pods to refuse.
  bad: {worker.replicas: 0, worker.minReplicas: 0, workerRay.volumeMounts: [{name: data, mountPath: /data}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].name
    message: the pod has no volume named "data", so the API server will refuse the pod
    fix: add the volume to the pod's volumes, or remove the mount

- rule: pod-mount-invalid
  both: {workerPod.volumes: [{name: data, emptyDir: {}}]}
  bad: {workerRay.volumeMounts: [{name: data, mountPath: /data, subPath: /train}]}
  good: {workerRay.volumeMounts: [{name: data, mountPath: /data, subPath: train}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].subPath
    message: '"/train" leads out of the volume, so the API server will refuse the pod'
    fix: use a relative path without ".."
