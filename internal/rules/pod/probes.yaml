- rule: pod-probe-invalid
  bad: {workerRay.livenessProbe: {timeoutSeconds: 10}}
  good: {workerRay.livenessProbe: {timeoutSeconds: 10, httpGet: {path: /api/healthz, port: 52365}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].livenessProbe
    message: the probe does not have exactly one action, so the API server will refuse the pod
    fix: give it one of exec, httpGet, tcpSocket and grpc; KubeRay does not merge a probe with its own
