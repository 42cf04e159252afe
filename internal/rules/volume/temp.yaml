- rule: volume-temp-shared
  both: {worker.replicas: 2, workerPod.volumes: &claim [{name: scratch, persistentVolumeClaim: {claimName: scratch}}]}
  bad: {workerRay.volumeMounts: &temp [{name: scratch, mountPath: /tmp/ray}]}
  good: {workerRay.volumeMounts: &data [{name: scratch, mountPath: /data}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: Ray keeps /tmp/ray on a claim that several pods share, so their sockets and logs collide and processes cannot reach their raylet
    fix: use an emptyDir or an ephemeral volume, or give each pod its own folder with subPathExpr
- rule: volume-temp-shared
  both: {headPod.volumes: *claim, workerPod.volumes: *claim, headRay.volumeMounts: *temp, workerRay.volumeMounts: *temp}
  good: {"workerRay.volumeMounts[0].subPath": worker}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: Ray keeps /tmp/ray on a claim that several pods share, so their sockets and logs collide and processes cannot reach their raylet
    fix: use an emptyDir or an ephemeral volume, or give each pod its own folder with subPathExpr
- rule: volume-temp-shared
  both: {worker.replicas: 2, workerPod.volumes: [{name: scratch, nfs: {server: files, path: /ml}}], workerRay.volumeMounts: *data, head.rayStartParams.temp-dir: /data/ray}
  good: {"workerRay.volumeMounts[0].subPathExpr": $(RAY_CLOUD_INSTANCE_ID)}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: Ray keeps its temporary folder on an NFS share that several pods share, so their sockets and logs collide and processes cannot reach their raylet
    fix: use an emptyDir or an ephemeral volume, or give each pod its own folder with subPathExpr
- rule: volume-temp-shared # Workers take the folder from the head.
  both: {worker.replicas: 2, workerPod.volumes: *claim, workerRay.volumeMounts: *data}
  bad: {headRay.env: &moved [{name: RAY_TMPDIR, value: /data}]}
  good: {workerRay.env: *moved}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: Ray keeps its temporary folder on a claim that several pods share, so their sockets and logs collide and processes cannot reach their raylet
    fix: use an emptyDir or an ephemeral volume, or give each pod its own folder with subPathExpr
- rule: volume-temp-shared
  both: {worker.replicas: 2, workerPod.volumes: [{name: scratch, hostPath: {path: /mnt/disk}}], workerRay.volumeMounts: *temp}
  good: {workerPod.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {ray.io/group: workers}}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: Ray keeps /tmp/ray on a hostPath that the pods on one node share, so their sockets and logs collide and processes cannot reach their raylet
    fix: use an emptyDir or an ephemeral volume, or give each pod its own folder with subPathExpr

- rule: volume-temp-unwritable
  both: {workerPod.volumes: &code [{name: code, configMap: {name: code}}]}
  bad: {workerRay.volumeMounts: &tmp [{name: code, mountPath: /tmp}]}
  good: {workerRay.volumeMounts: [{name: code, mountPath: /tmp/code}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: volume "code" at "/tmp" is read-only, so Ray cannot write to /tmp/ray and exits as it starts
    fix: mount it elsewhere, or mount an emptyDir at Ray's temporary folder
- rule: volume-temp-unwritable # For its autoscaler, KubeRay mounts an emptyDir at /tmp/ray.
  both: {headPod.volumes: [{name: code, emptyDir: {}}], headRay.volumeMounts: [{name: code, mountPath: /tmp, readOnly: true}]}
  good: {cluster.enableInTreeAutoscaling: true}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].volumeMounts[0].mountPath
    message: volume "code" at "/tmp" is read-only, so Ray cannot write to /tmp/ray and exits as it starts
    fix: mount it elsewhere, or mount an emptyDir at Ray's temporary folder
- rule: volume-temp-unwritable # An image of one's own may move the folder.
  both: {workerPod.volumes: *code, workerRay.volumeMounts: *tmp, headRay.image: "registry.example.com/ml/ray:2.54.0"}
  good: {head.rayStartParams.temp-dir: /home/ray/temp}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: volume "code" at "/tmp" is read-only, so Ray cannot write to /tmp/ray and exits as it starts
    fix: mount it elsewhere, or mount an emptyDir at Ray's temporary folder
- rule: volume-temp-unwritable
  both: {workerPod.volumes: *code, workerRay.volumeMounts: [{name: code, mountPath: /tmp/ray/code}]}
  good: {"workerPod.volumes[1]": {name: logs, emptyDir: {}}, "workerRay.volumeMounts[1]": {name: logs, mountPath: /tmp/ray}}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts[0].mountPath
    message: this mount lies inside Ray's temporary folder, which is then made for root alone, so Ray cannot write to it and exits as it starts
    fix: mount it elsewhere, or also mount an emptyDir at Ray's temporary folder
- rule: volume-temp-unwritable
  both: {headPod.volumes: [{name: scratch, hostPath: {path: /var/log/ray, type: DirectoryOrCreate}}], headRay.volumeMounts: *temp}
  good: {headPod.securityContext.runAsUser: 0}
  finds:
  - severity: warning
    field: spec.headGroupSpec.template.spec.containers[0].volumeMounts[0].mountPath
    message: the kubelet makes the hostPath of volume "scratch" for root alone, so Ray cannot write to /tmp/ray and exits as it starts
    fix: use an emptyDir, or hand the folder to Ray's user in an init container

- rule: volume-temp-path-too-long
  bad: {head.rayStartParams.temp-dir: /mnt/storage/projects/recommendations/training/ray-temp}
  good: {head.rayStartParams.temp-dir: /mnt/ray}
  finds:
  - field: spec.headGroupSpec.rayStartParams.temp-dir
    message: Ray's temporary folder has a path of 55 bytes, which makes those of its sockets too long, so `ray start` exits
    fix: use a path of about 30 bytes at most
