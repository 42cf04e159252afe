- rule: image-registry-not-allowed
  policy: &registries {images: {allowedRegistries: [registry.example.com, docker.io/rayproject]}}
  bad: {workerRay.image: "registry.example.com.evil.io/ray:2.54.0"}
  good: {workerRay.image: "registry.example.com/ray:2.54.0"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com.evil.io/ray:2.54.0" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject
- rule: image-registry-not-allowed
  policy: *registries
  bad: {workerPod.initContainers: [{name: a, image: "evilregistry.example.com/a:1"}, {name: b, image: "rayproject2/b:1"}, {name: c, image: "busybox:1"}]}
  good: {workerPod.initContainers: [{name: a, image: "registry.example.com/a:1"}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.initContainers[0].image
    message: '"evilregistry.example.com/a:1" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject
  - field: spec.workerGroupSpecs[0].template.spec.initContainers[1].image
    message: '"rayproject2/b:1" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject
  - field: spec.workerGroupSpecs[0].template.spec.initContainers[2].image
    message: '"busybox:1" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject
- rule: image-registry-not-allowed
  policy: *registries
  both: {cluster.enableInTreeAutoscaling: true}
  bad: {cluster.autoscalerOptions.image: "registry.example.com:8443/ray:2.54.0"}
  finds:
  - field: spec.autoscalerOptions.image
    message: '"registry.example.com:8443/ray:2.54.0" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject
- rule: image-registry-not-allowed
  kind: RayJob
  policy: *registries
  setting: &own {headRay.image: "registry.example.com/podman:1", workerRay.image: "registry.example.com/podman:1"}
  bad: {job.runtimeEnvYAML: "image_uri: other.example.com/app:1"}
  good: {job.runtimeEnvYAML: "container: {image: registry.example.com/app:1}"}
  finds:
  - field: spec.runtimeEnvYAML
    message: 'line 1 of the embedded YAML: image_uri: "other.example.com/app:1" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject
- rule: image-registry-not-allowed
  kind: RayJob
  policy: *registries
  bad: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "other.example.com/submit:1"}]}}
  finds:
  - field: spec.submitterPodTemplate.spec.containers[0].image
    message: '"other.example.com/submit:1" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject
- rule: image-registry-not-allowed
  kind: RayService
  policy: *registries
  setting: *own
  bad: {spec.serveConfigV2: "applications: [{import_path: 'a:b', runtime_env: {container: {image: other.example.com/app:1}}}]"}
  finds:
  - field: spec.serveConfigV2
    message: 'line 1 of the embedded YAML: applications[0].runtime_env.container.image: "other.example.com/app:1" is not from a registry that the policy allows'
    fix: use an image under registry.example.com, docker.io/rayproject

- rule: image-floating-tag
  policy: &floating {images: {forbidFloatingTags: true}}
  bad: {workerRay.image: "rayproject/ray:latest-gpu"}
  good: {workerRay.image: "rayproject/ray:2.54.0-gpu"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"rayproject/ray:latest-gpu" can change from one pull to the next, which the policy forbids'
    fix: pin a version tag or a digest
- rule: image-floating-tag
  policy: *floating
  bad: {workerRay.image: rayproject/ray}
  good: {workerRay.image: "rayproject/ray:latest@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"rayproject/ray" can change from one pull to the next, which the policy forbids'
    fix: pin a version tag or a digest
