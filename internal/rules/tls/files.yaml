- rule: tls-file-missing
  setting: &secured
    headRay.volumeMounts: &mounts [{name: tls, mountPath: /etc/ray/tls}]
    headPod.volumes: &volumes [{name: tls, secret: {secretName: ray-tls}}]
    workerRay.volumeMounts: *mounts
    workerPod.volumes: *volumes
    headRay.env: &tls
    - {name: RAY_USE_TLS, value: "1"}
    - {name: RAY_TLS_SERVER_CERT, value: /etc/ray/tls/tls.crt}
    - {name: RAY_TLS_SERVER_KEY, value: /etc/ray/tls/tls.key}
    - {name: RAY_TLS_CA_CERT, value: /etc/ray/tls/ca.crt}
    workerRay.env: *tls
  both: {cluster.enableInTreeAutoscaling: true, cluster.autoscalerOptions.env: *tls}
  good: {cluster.autoscalerOptions.volumeMounts: *mounts}
  finds:
  - field: spec.autoscalerOptions.volumeMounts
    message: the file that RAY_TLS_SERVER_CERT names is on no mounted volume, so the autoscaler cannot open it and exits
    fix: mount the volume that holds it in this container too
- rule: tls-file-missing
  setting: *secured
  bad: {"workerRay.volumeMounts[0].mountPath": /etc/ray/tl}
  good: {"workerRay.volumeMounts[0].mountPath": /etc/ray/tls/}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts
    message: the file that RAY_TLS_SERVER_CERT names is on no mounted volume, so group "workers" cannot open it and exits
    fix: mount the volume that holds it in this container too
- rule: tls-file-missing # An image of one's own may hold the files.
  setting: *secured
  both: {headRay.volumeMounts: null}
  good: {headRay.image: "registry.example.com/ml/ray:2.54.0"}
  finds:
  - severity: warning
    field: spec.headGroupSpec.template.spec.containers[0].volumeMounts
    message: the file that RAY_TLS_SERVER_CERT names is on no mounted volume, so the head cannot open it and exits
    fix: mount the volume that holds it in this container too
- rule: tls-file-missing
  setting: *secured
  bad: {"workerPod.volumes[0].secret.items": [&crt {key: tls.crt, path: tls.crt}, &key {key: tls.key, path: tls.key}]}
  good: {"workerPod.volumes[0].secret.items": [*crt, *key, {key: root, path: ca.crt}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts
    message: the file that RAY_TLS_CA_CERT names is not among the files of volume "tls", so group "workers" cannot open it and exits
    fix: make the variable agree with the mount's path and the volume's items
- rule: tls-file-missing # A Secret's volume has no folders.
  setting: *secured
  bad: {"headRay.volumeMounts[0].mountPath": /etc/ray}
  good:
    headRay.volumeMounts:
    - {name: tls, mountPath: /etc/ray/tls/tls.crt, subPath: tls.crt}
    - {name: tls, mountPath: /etc/ray/tls/tls.key, subPath: tls.key}
    - {name: tls, mountPath: /etc/ray/tls/ca.crt, subPath: ca.crt}
  finds:
  - severity: warning
    field: spec.headGroupSpec.template.spec.containers[0].volumeMounts
    message: the file that RAY_TLS_SERVER_CERT names is not among the files of volume "tls", so the head cannot open it and exits
    fix: make the variable agree with the mount's path and the volume's items
- rule: tls-file-missing
  setting: *secured
  both: {workerPod.volumes: [{name: tls, emptyDir: {}}]}
  good: {workerPod.initContainers: [{name: sign, image: "rayproject/ray:2.54.0", command: [/sign.sh], volumeMounts: *mounts}]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].volumeMounts
    message: the file that RAY_TLS_SERVER_CERT names is on the emptyDir "tls", which no init container fills, so group "workers" cannot open it and exits
    fix: add an init container that writes it, or mount a Secret
