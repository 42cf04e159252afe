- rule: image-invalid
  bad: {workerRay.image: "example.com/Ray:2.54.0"}
  good: {workerRay.image: "registry.example.com/ray:2.54.0"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"example.com/Ray:2.54.0" is not an image reference, so the container never starts'
    fix: write it as registry/name:tag, with the name in lower case and no placeholder left

- rule: image-unpublished
  both: {cluster.rayVersion: "2.46.0", cluster.workerGroupSpecs: null}
  bad: {headRay.image: "rayproject/ray-ml:2.46.0-gpu"}
  good: {headRay.image: "rayproject/ray-ml:2.46.0.0e19ea-py39-gpu"}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].image
    message: '"rayproject/ray-ml:2.46.0-gpu" was never published, since ray-ml was retired after 2.30, so the pull fails'
    fix: build on rayproject/ray, or use a tag such as 2.46.0.deprecated
