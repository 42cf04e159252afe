- rule: version-not-allowed
  policy: {ray: {versions: ">=2.47.0 <2.60.0"}}
  both: {cluster.rayVersion: null, cluster.workerGroupSpecs: null}
  bad: {headRay.image: "rayproject/ray:2.46.0"}
  good: {headRay.image: "rayproject/ray:2.54.0"}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].image
    message: Ray 2.46.0 is outside the policy's ray.versions, ">=2.47.0 <2.60.0"
    fix: use an image with an allowed Ray version

- rule: version-unknown
  policy: {ray: {versions: "2.54.0"}}
  bad: {workerRay.image: "rayproject/ray:nightly"}
  good: {workerRay.image: "rayproject/ray:2.54.0"}
  finds:
  - rule: version-floating-beside-fixed
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"rayproject/ray:nightly" can move to another Ray while the head stays at "rayproject/ray:2.54.0", and workers then never join'
    fix: use a fixed tag with the same Ray in every group
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: the Ray version of "rayproject/ray:nightly" cannot be told, so the policy's ray.versions was not checked
    fix: use a versioned Ray tag, lock a fixed tag with `raygate images lock`, or list the image under ray.images in the policy
