- rule: container-sidecar-first
  bad: {headPod.containers: [&proxy {name: proxy, image: "nginx:1.27"}, &ray {name: ray-head, image: "rayproject/ray:2.54.0"}]}
  good: {headPod.containers: [*ray, *proxy]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0]
    message: KubeRay runs `ray start` in the first container, and "nginx:1.27" does not look like Ray
    fix: put the Ray container first
- rule: container-sidecar-first
  bad: {workerPod.containers: [&logs {name: logs, image: "example.com/shipper:3"}, &app {name: ray-worker, image: "example.com/app:7"}]}
  good: {workerPod.containers: [*app, *logs]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0]
    message: KubeRay runs `ray start` in the first container, and "example.com/shipper:3" does not look like Ray
    fix: put the Ray container first

- rule: container-memory-small
  bad: {headRay.resources: {limits: {memory: 512Mi}}}
  good: {headRay.resources: {limits: {memory: 4Gi}}}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].resources.limits.memory
    message: Ray's own processes may outgrow 512Mi, so the head is killed as it starts
    fix: give the head 2Gi or more

- rule: container-no-memory-limit
  policy: {rules: {container-no-memory-limit: warning}}
  bad: {workerRay.resources.limits.memory: null}
  good: {workerRay.resources.limits.memory: 4Gi}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: group "workers" has no memory limit, so Ray sizes itself for the whole node
    fix: set a memory limit equal to the request

- rule: container-read-only-root
  both: {workerRay.securityContext.readOnlyRootFilesystem: true}
  good: {workerRay.volumeMounts: [{name: tmp, mountPath: /tmp}], workerPod.volumes: [{name: tmp, emptyDir: {}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].securityContext.readOnlyRootFilesystem
    message: Ray cannot write to /tmp/ray, so it exits as it starts
    fix: mount an emptyDir at /tmp

- rule: container-probe-needs-wget
  both: {workerRay.image: "anyscale/ray:2.54.0-slim"}
  bad: {cluster.rayVersion: null}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: KubeRay's probes need wget, which a slim image may lack, and then the pods never turn ready
    fix: run Ray 2.53 or later and say so in rayVersion, install wget, or write your own probes
- rule: container-probe-needs-wget
  policy: {kuberay: {version: "1.5"}}
  bad: {workerRay.image: "anyscale/ray:2.54.0-slim"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: KubeRay's probes need wget, which a slim image may lack, and then the pods never turn ready (KubeRay 1.5; this holds before 1.6)
    fix: install wget, or write your own probes

- rule: container-read-only-root
  both:
    head.rayStartParams.temp-dir: /scratch/ray
    workerRay.securityContext.readOnlyRootFilesystem: true
    workerPod.volumes: [{name: tmp, emptyDir: {}}]
  bad: {workerRay.volumeMounts: [{name: tmp, mountPath: /tmp}]}
  good: {workerRay.volumeMounts: [{name: tmp, mountPath: /scratch}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].securityContext.readOnlyRootFilesystem
    message: Ray cannot write to the temporary folder that the head chooses for all pods, so it exits as it starts
    fix: mount an emptyDir at that folder
