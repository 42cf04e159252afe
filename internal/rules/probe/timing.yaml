- rule: probe-timeout
  both: {headRay.livenessProbe: {exec: {command: [ray, health-check]}, initialDelaySeconds: 60}}
  good: {headRay.livenessProbe.timeoutSeconds: 15}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].livenessProbe
    message: the probe loads Ray, which takes several seconds on a busy node, and times out after 1 s, so the kubelet restarts the container although Ray is healthy
    fix: set timeoutSeconds to 10 or more, or remove the probe and use KubeRay's
- rule: probe-timeout
  bad: {workerRay.readinessProbe: {exec: {command: [python, -c, "import ray; ray.init()"]}, timeoutSeconds: 2}}
  good: {workerRay.readinessProbe: {exec: {command: [sh, -c, "pgrep raylet && ls /tmp/ray"]}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
    message: the probe loads Ray, which takes several seconds on a busy node, and times out after 2 s, so the pod is not ready although Ray is healthy
    fix: set timeoutSeconds to 10 or more, or remove the probe and use KubeRay's

- rule: probe-too-early
  both: {workerRay.command: [pip install torch], workerRay.livenessProbe: &agent {httpGet: {path: /api/local_raylet_healthz, port: 52365}}}
  good: {workerRay.livenessProbe.failureThreshold: 60}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].livenessProbe
    message: the probe gives up within 30 s, and the installation before `ray start` may well need longer, so the kubelet restarts the container again and again
    fix: raise failureThreshold or initialDelaySeconds, to several minutes in all
- rule: probe-too-early
  both: {workerRay.livenessProbe: {tcpSocket: {port: 52365}, periodSeconds: 2}}
  good: {workerRay.startupProbe: {tcpSocket: {port: 52365}, failureThreshold: 30}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].livenessProbe
    message: the probe gives up within 6 s, and Ray may well need longer, so the kubelet restarts the container again and again
    fix: raise failureThreshold or initialDelaySeconds, to several minutes in all
- rule: probe-too-early
  both: {workerRay.startupProbe: *agent}
  bad: {workerRay.command: [sleep 45]}
  good: {workerRay.command: ["(sleep 45 && /warm.sh &)"]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].startupProbe
    message: the probe gives up within 30 s, and Ray, which starts after a sleep, may well need longer, so the kubelet restarts the container again and again
    fix: raise failureThreshold or initialDelaySeconds, to several minutes in all
- rule: probe-too-early
  kind: RayService
  both: {headRay.livenessProbe.httpGet: {path: /-/healthz, port: 8000}}
  good: {headRay.livenessProbe.initialDelaySeconds: 600}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].livenessProbe
    message: the probe gives up within 30 s, and Serve's proxy, which starts only with the applications, may well need longer, so the kubelet restarts the container again and again
    fix: raise failureThreshold or initialDelaySeconds, to several minutes in all
