- rule: image-without-ray
  lock: &bare {"registry.example.com/ml/base:v3": {digest: "sha256:5b0bcabd1ed2", files: {python: 3.11.9, programs: {ray: false}}}}
  bad: {workerRay.image: "registry.example.com/ml/base:v3"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/base:v3" has no Ray, so `ray start` fails (locked at sha256:5b0bcabd1ed2)'
    fix: install ray[default] in the image, or use another
- rule: image-without-ray
  lock: *bare
  both: {workerRay.image: "registry.example.com/ml/base:v3"}
  bad: {workerRay.command: [/setup.sh]}
  good: {workerRay.command: [pip install ray==2.54.0]}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/base:v3" has no Ray, so `ray start` fails (locked at sha256:5b0bcabd1ed2)'
    fix: install ray[default] in the image, or use another
- rule: image-without-ray
  kind: RayJob
  lock: *bare
  both: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.54.0"}]}}
  bad: {"job.submitterPodTemplate.spec.containers[0].image": "registry.example.com/ml/base:v3"}
  finds:
  - severity: warning
    field: spec.submitterPodTemplate.spec.containers[0].image
    message: '"registry.example.com/ml/base:v3" has no Ray, so `ray job submit` fails (locked at sha256:5b0bcabd1ed2)'
    fix: install ray[default] in the image, or use another

- rule: image-program-missing
  lock: {"registry.example.com/ml/trainer:v12": {digest: "sha256:5b0bcabd1ed2", files: {ray: 2.54.0, programs: {bash: false}}}}
  bad: &worker {workerRay.image: "registry.example.com/ml/trainer:v12"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" has no bash, through which KubeRay starts Ray, so the pods never start (locked at sha256:5b0bcabd1ed2)'
    fix: install bash in the image
- rule: image-program-missing
  lock: &slim {"registry.example.com/ml/trainer:v12": {digest: "sha256:5b0bcabd1ed2", files: {ray: 2.54.0, programs: {bash: true, wget: false, podman: false}}}}
  both: *worker
  bad: {cluster.rayVersion: null}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" has no wget, which KubeRay''s probes run, so the pods never turn ready (locked at sha256:5b0bcabd1ed2)'
    fix: install wget in the image
- rule: image-program-missing
  lock: *slim
  policy: {kuberay: {version: "1.5"}}
  bad: *worker
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" has no wget, which KubeRay''s probes run, so the pods never turn ready (locked at sha256:5b0bcabd1ed2)'
    fix: install wget in the image
- rule: image-program-missing
  kind: RayService
  lock: *slim
  bad: *worker
  good: {headRay.image: "registry.example.com/ml/trainer:v12"}
  finds:
  - severity: warning
    field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" has no wget, with which KubeRay probes Serve on a worker, so the pods never turn ready (locked at sha256:5b0bcabd1ed2)'
    fix: install wget in the image
- rule: image-program-missing
  kind: RayJob
  lock: *slim
  both: {headRay.image: "registry.example.com/ml/trainer:v12", job.runtimeEnvYAML: "image_uri: registry.example.com/ml/task:v1"}
  bad: *worker
  finds:
  - severity: warning
    field: spec.runtimeEnvYAML
    message: 'line 1 of the embedded YAML: image_uri: Ray runs this image with podman, which no group''s image has (locked at sha256:5b0bcabd1ed2)'
    fix: install podman in the groups' images, or run the code in their own image

- rule: image-package-missing
  lock: {"registry.example.com/ml/trainer:v12": {digest: "sha256:5b0bcabd1ed2", files: {ray: 2.54.0, packages: {aiohttp: false}}}}
  bad: *worker
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" lacks aiohttp, so Ray serves neither its job API nor the health checks that KubeRay probes (locked at sha256:5b0bcabd1ed2)'
    fix: install ray[default] in the image, or ray[serve] for a RayService
- rule: image-package-missing
  kind: RayService
  lock: {"registry.example.com/ml/trainer:v12": {digest: "sha256:5b0bcabd1ed2", files: {ray: 2.54.0, packages: {aiohttp: true, fastapi: false, uvicorn: false}}}}
  bad: *worker
  finds:
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v12" lacks fastapi, uvicorn, so Serve cannot start (locked at sha256:5b0bcabd1ed2)'
    fix: install ray[serve] in the image
