- rule: image-tag-misspelt
  setting: {cluster.workerGroupSpecs: null}
  bad: {headRay.image: "rayproject/ray:v2.54.0"}
  good: {headRay.image: "rayproject/ray:2.54.0"}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].image
    message: Ray publishes no tag of the form "v2.54.0", so the pull fails
    fix: write it as "2.54.0"
- rule: image-tag-misspelt
  bad: {headRay.image: "rayproject/ray:2.54", workerRay.image: "rayproject/ray:2.54-gpu"}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].image
    message: Ray publishes no tag of the form "2.54", so the pull fails
    fix: write it as "2.54.0"
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: Ray publishes no tag of the form "2.54-gpu", so the pull fails
    fix: write it as "2.54.0-gpu"
- rule: image-tag-misspelt
  bad: {workerRay.image: "rayproject/ray:2.54.0-gpu-py3.10"}
  good: {workerRay.image: "rayproject/ray:2.54.0-extra-py310-cu128-aarch64"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: Ray publishes no tag of the form "2.54.0-gpu-py3.10", so the pull fails
    fix: write it as "2.54.0-py310-gpu"

- rule: image-not-found
  lock: {"registry.example.com/ml/trainer:v21": {missing: true}}
  bad: {workerRay.image: "registry.example.com/ml/trainer:v21"}
  good: {workerRay.image: "registry.example.com/ml/trainer:v12"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer:v21" was not in its registry when the lock was written, so the pull fails'
    fix: correct the tag, or push the image and run `raygate images lock` again
