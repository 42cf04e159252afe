- rule: tls-mismatch
  setting: &secured
    headRay.volumeMounts: &mounts [{name: tls, mountPath: /etc/ray/tls}]
    headPod.volumes: &volumes [{name: tls, secret: {secretName: ray-tls}}]
    workerRay.volumeMounts: *mounts
    workerPod.volumes: *volumes
    headRay.env: &tls
    - &on {name: RAY_USE_TLS, value: "1"}
    - &cert {name: RAY_TLS_SERVER_CERT, value: /etc/ray/tls/tls.crt}
    - &key {name: RAY_TLS_SERVER_KEY, value: /etc/ray/tls/tls.key}
    - &ca {name: RAY_TLS_CA_CERT, value: /etc/ray/tls/ca.crt}
    workerRay.env: *tls
  both: {cluster.enableInTreeAutoscaling: true, headRay.env: *tls}
  good: {cluster.autoscalerOptions: {env: *tls, volumeMounts: *mounts}}
  finds:
  - field: spec.autoscalerOptions.env
    message: the head uses TLS and the autoscaler does not, so it cannot reach the GCS and nothing scales
    fix: give it RAY_USE_TLS, the three RAY_TLS_ variables and the mounts of the certificates
- rule: tls-mismatch
  setting: *secured
  bad: {workerRay.env: null}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: the head uses TLS and group "workers" does not, so its workers never join
    fix: give it RAY_USE_TLS, the three RAY_TLS_ variables and the mounts of the certificates
- rule: tls-mismatch
  setting: *secured
  bad: {headRay.env: null}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: group "workers" uses TLS and the head does not, so its workers never join
    fix: set up TLS on the head too, or remove RAY_USE_TLS here
- rule: tls-mismatch
  setting: *secured
  bad: {"workerRay.env[0].value": "0"}
  good: {"workerRay.env[0].value": "True"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: the head uses TLS and group "workers" does not, so its workers never join
    fix: give it RAY_USE_TLS, the three RAY_TLS_ variables and the mounts of the certificates
- rule: tls-mismatch # An image of one's own may set the variables.
  setting: *secured
  both: {workerRay.image: "registry.example.com/ml/ray:2.54.0"}
  bad: {workerRay.env: null}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: the head uses TLS and group "workers" does not, so its workers never join
    fix: give it RAY_USE_TLS, the three RAY_TLS_ variables and the mounts of the certificates
- rule: tls-mismatch
  setting: *secured
  both: {worker.replicas: 0, worker.minReplicas: 0}
  bad: {workerRay.env: null}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: the head uses TLS and group "workers" does not, so its workers never join
    fix: give it RAY_USE_TLS, the three RAY_TLS_ variables and the mounts of the certificates
- rule: tls-mismatch # The autoscaler does get its envFrom.
  setting: *secured
  both: {cluster.enableInTreeAutoscaling: true, cluster.autoscalerOptions.envFrom: &from [{configMapRef: {name: tls}}], workerRay.envFrom: *from}
  bad: {workerRay.env: null}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: 'the head uses TLS, and group "workers" has no RAY_USE_TLS in env: KubeRay copies only env, and not envFrom, to the init container that waits for the head, so its workers never join'
    fix: list RAY_USE_TLS and the three RAY_TLS_ variables under env
- rule: tls-mismatch
  setting: *secured
  both: {workerPod.initContainers: [{name: wait, image: "rayproject/ray:2.54.0", command: [sh, -c, "until ray health-check --address $FQ_RAY_IP:6379; do sleep 2; done"]}]}
  good: {"workerPod.initContainers[0].env": *tls, "workerPod.initContainers[0].volumeMounts": *mounts}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.initContainers[0].env
    message: init container "wait" runs `ray health-check` without TLS, which the head refuses, so its workers never start
    fix: remove it, since KubeRay adds its own, or give it the variables and mounts for TLS

- rule: tls-incomplete
  setting: *secured
  bad: {workerRay.env: [*on, *cert, *key]}
  good: {workerRay.env: *tls}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: group "workers" uses TLS and lacks RAY_TLS_CA_CERT, so Ray exits as it starts
    fix: set all of RAY_TLS_SERVER_CERT, RAY_TLS_SERVER_KEY, RAY_TLS_CA_CERT
- rule: tls-incomplete
  setting: *secured
  both: {headRay.envFrom: *from, headRay.env: [*on], workerRay.envFrom: *from}
  bad: {workerRay.env: [*on]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].env
    message: 'group "workers" uses TLS and lacks RAY_TLS_SERVER_CERT, RAY_TLS_SERVER_KEY, RAY_TLS_CA_CERT in env: KubeRay copies only env, and not envFrom, to the init container that waits for the head, so its workers never join'
    fix: list all of RAY_TLS_SERVER_CERT, RAY_TLS_SERVER_KEY, RAY_TLS_CA_CERT under env
- rule: tls-incomplete
  setting: *secured
  bad: {headRay.env: &unused [*cert, *key, *ca], workerRay.env: *unused}
  finds:
  - severity: warning
    field: spec.headGroupSpec.template.spec.containers[0].env
    message: the head names certificates but has no RAY_USE_TLS, so the cluster runs without TLS
    fix: set RAY_USE_TLS to "1" in every group
- rule: tls-incomplete
  setting: *secured
  bad: {"headRay.env[0].value": "yes", "workerRay.env[0].value": "yes"}
  good: {"headRay.env[0].value": "0", "workerRay.env[0].value": "0"}
  finds:
  - severity: warning
    field: spec.headGroupSpec.template.spec.containers[0].env
    message: Ray takes only 1 or true in RAY_USE_TLS, so the cluster runs without TLS
    fix: set it to "1" in every group
