- rule: version-worker-mismatch
  both: {headRay.image: "rayproject/ray:2.54.0"}
  bad: {workerRay.image: "rayproject/ray:2.53.0"}
  good: {workerRay.image: "rayproject/ray:2.54.0-gpu"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.53.0 but the head runs 2.54.0, so its workers never join
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  kind: RayJob
  bad: {workerRay.image: "mirror.example.com:5000/rayproject/ray:2.54.1@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}
  good: {workerRay.image: "vllm/vllm-openai:v0.5.2"}
  finds:
  - field: spec.rayClusterSpec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.54.1 but the head runs 2.54.0, so its workers never join
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  kind: RayService
  policy: {ray: {images: {"registry.example.com/ml/old": "2.46.0", "registry.example.com/ml/*": "2.54.0"}}}
  bad: {workerRay.image: "registry.example.com/ml/old:v7"}
  good: {workerRay.image: "registry.example.com/ml/new:v7"}
  finds:
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.46.0 but the head runs 2.54.0, so its workers never join
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  kind: RayCronJob
  bad: {workerRay.image: "registry.example.com/ray:2.1.0-build7"}
  good: {workerRay.image: "registry.example.com/ray:1.4.0"}
  finds:
  - severity: warning
    field: spec.jobTemplate.spec.rayClusterSpec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.1.0 but the head runs 2.54.0, so its workers never join
    fix: use the same Ray version in every group

- rule: version-python-mismatch
  both: {headRay.image: "rayproject/ray:2.54.0-py311"}
  bad: {workerRay.image: "rayproject/ray:2.54.0-py312"}
  good: {workerRay.image: "rayproject/ray:2.54.0-py311-gpu"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Python 3.12 but the head runs 3.11, so `ray start` refuses to join them
    fix: give every group's tag the same -py suffix
- rule: version-python-mismatch
  bad: {workerRay.image: "rayproject/ray:2.54.0-py312"}
  good: {workerRay.image: "rayproject/ray:2.54.0-py310"}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Python 3.12 but the head runs 3.10, so `ray start` refuses to join them
    fix: give every group's tag the same -py suffix

- rule: version-submitter-mismatch
  kind: RayJob
  bad: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.9.0"}]}}
  good: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.54.0"}]}}
  finds:
  - field: spec.submitterPodTemplate.spec.containers[0].image
    message: the submitter runs Ray 2.9.0 but the cluster runs 2.54.0, and the job API promises nothing across releases
    fix: use the head's image

- rule: version-autoscaler-mismatch
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {cluster.autoscalerOptions.image: "rayproject/ray:2.46.0"}
  good: {cluster.autoscalerOptions.image: null}
  finds:
  - field: spec.autoscalerOptions.image
    message: the autoscaler runs Ray 2.46.0 but the cluster runs 2.54.0, so it may fail Ray's version check and scale nothing
    fix: remove the image, so that the head's is used

- rule: version-feature-too-new
  both: {cluster.authOptions.mode: token}
  bad: {cluster.rayVersion: null}
  good: {cluster.rayVersion: "2.54.0"}
  finds:
  - field: spec.authOptions.mode
    message: token auth needs rayVersion 2.52 or later, but it is "", so KubeRay refuses the spec
    fix: run Ray 2.52 or later, and say so in rayVersion
- rule: version-feature-too-new
  both: {cluster.enableInTreeAutoscaling: true, cluster.autoscalerOptions.version: v2}
  bad: {workerPod.restartPolicy: Always, worker.priority: 3, cluster.idleTerminationOptions.timeoutSeconds: 60}
  good: {workerPod.restartPolicy: Never}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.restartPolicy
    message: under autoscaler v2, a restartPolicy other than Never needs rayVersion 2.56 or later, but it is "2.54.0", so KubeRay refuses the spec
    fix: run Ray 2.56 or later, and say so in rayVersion
  - field: spec.workerGroupSpecs[0].priority
    message: a group's priority needs rayVersion 2.56 or later, but it is "2.54.0", so KubeRay refuses the spec
    fix: run Ray 2.56 or later, and say so in rayVersion
  - field: spec.idleTerminationOptions
    message: idle termination needs rayVersion 2.60 or later, but it is "2.54.0", so KubeRay refuses the spec
    fix: run Ray 2.60 or later, and say so in rayVersion
- rule: version-feature-too-new
  policy: {kuberay: {version: "1.7"}}
  both:
    cluster.enableInTreeAutoscaling: true
    cluster.autoscalerOptions.version: v2
    cluster.rayVersion: "2.56.0"
    headRay.image: "rayproject/ray:2.56.0"
    workerRay.image: "rayproject/ray:2.56.0"
  bad: {workerPod.restartPolicy: Always}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.restartPolicy
    message: under autoscaler v2, KubeRay refuses a restartPolicy other than Never (KubeRay 1.7; this holds before 1.8)
    fix: remove it
