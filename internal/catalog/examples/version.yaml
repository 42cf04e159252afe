- rule: api-deprecated-version
  bad: {apiVersion: ray.io/v1alpha1}
  good: {apiVersion: ray.io/v1}

- rule: version-worker-mismatch
  both: {headRay.image: "rayproject/ray:2.54.0"}
  bad: {workerRay.image: "rayproject/ray:2.53.0"}
  good: {workerRay.image: "rayproject/ray:2.54.0-gpu"}
- rule: version-worker-mismatch
  kind: RayJob
  bad: {workerRay.image: "mirror.example.com:5000/rayproject/ray:2.54.1@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}
  good: {workerRay.image: "vllm/vllm-openai:v0.5.2"}
  says: runs Ray 2.54.1 but the head runs 2.54.0
- rule: version-worker-mismatch
  kind: RayService
  policy: {ray: {images: {"registry.example.com/ml/old": "2.46.0", "registry.example.com/ml/*": "2.54.0"}}}
  bad: {workerRay.image: "registry.example.com/ml/old:v7"}
  good: {workerRay.image: "registry.example.com/ml/new:v7"}
- rule: version-worker-mismatch
  kind: RayCronJob
  bad: {workerRay.image: "registry.example.com/ray:2.1.0-build7"}
  good: {workerRay.image: "registry.example.com/ray:1.4.0"}
  severity: warning
  says: spec.jobTemplate.spec.rayClusterSpec.workerGroupSpecs[0].template.spec.containers[0].image

- rule: version-python-mismatch
  both: {headRay.image: "rayproject/ray:2.54.0-py311"}
  bad: {workerRay.image: "rayproject/ray:2.54.0-py312"}
  good: {workerRay.image: "rayproject/ray:2.54.0-py311-gpu"}
- rule: version-python-mismatch
  bad: {workerRay.image: "rayproject/ray:2.54.0-py312"}
  good: {workerRay.image: "rayproject/ray:2.54.0-py310"}
  severity: warning

- rule: version-rayversion-mismatch
  both: {headRay.image: "rayproject/ray:2.54.0"}
  bad: {cluster.rayVersion: "2.46.0"}
  good: {cluster.rayVersion: "2.54.0"}
- rule: version-rayversion-mismatch
  both: {headRay.image: &rhoai "quay.io/rhoai/ray:2.35.0-py311-cu121-torch24-fa26", workerRay.image: *rhoai}
  bad: {cluster.rayVersion: "3.35.0"}
  good: {cluster.rayVersion: "2.35"}

- rule: version-not-allowed
  policy: {ray: {versions: ">=2.47.0 <2.60.0"}}
  both: {cluster.rayVersion: null, cluster.workerGroupSpecs: null}
  bad: {headRay.image: "rayproject/ray:2.46.0"}
  good: {headRay.image: "rayproject/ray:2.54.0"}

- rule: version-unknown
  policy: {ray: {versions: "2.54.0"}}
  bad: {workerRay.image: "rayproject/ray:nightly"}
  good: {workerRay.image: "rayproject/ray:2.54.0"}

- rule: version-submitter-mismatch
  kind: RayJob
  bad: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.9.0"}]}}
  good: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.54.0"}]}}

- rule: version-autoscaler-mismatch
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {cluster.autoscalerOptions.image: "rayproject/ray:2.46.0"}
  good: {cluster.autoscalerOptions.image: null}

- rule: version-feature-too-new
  both: {cluster.authOptions.mode: token}
  bad: {cluster.rayVersion: null}
  good: {cluster.rayVersion: "2.54.0"}
- rule: version-feature-too-new
  both: {cluster.enableInTreeAutoscaling: true, cluster.autoscalerOptions.version: v2}
  bad: {workerPod.restartPolicy: Always, worker.priority: 3, cluster.idleTerminationOptions.timeoutSeconds: 60}
  good: {workerPod.restartPolicy: Never}

- rule: image-invalid
  bad: {workerRay.image: "<account>.example.com/ray:2.54.0"}
  good: {workerRay.image: "registry.example.com/ray:2.54.0"}

- rule: image-unpublished
  both: {cluster.rayVersion: "2.46.0", cluster.workerGroupSpecs: null}
  bad: {headRay.image: "rayproject/ray-ml:2.46.0-gpu"}
  good: {headRay.image: "rayproject/ray-ml:2.46.0.0e19ea-py39-gpu"}
