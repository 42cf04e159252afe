- rule: version-tags-differ
  both: {headRay.image: "registry.example.com/ml/trainer:v12"}
  bad: {workerRay.image: "registry.example.com/ml/trainer:v11"}
  good: {workerRay.image: "registry.example.com/ml/trainer:v12-gpu"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" has the tag "v11" but the head has "v12", and workers never join if their Ray differs
    fix: use one tag, or run `raygate images lock` to compare what is inside
- rule: version-tags-differ
  both: {headRay.image: "registry.example.com/ml/trainer:v12-ray2.54.0"}
  bad: {workerRay.image: "registry.example.com/ml/trainer:v11"}
  good: {workerRay.image: "registry.example.com/ml/trainer:v11-ray2.54.0"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" has the tag "v11" but the head has "v12-ray2.54.0", and workers never join if their Ray differs
    fix: use one tag, or run `raygate images lock` to compare what is inside

- rule: version-floating-beside-fixed
  bad: {workerRay.image: "rayproject/ray:latest"}
  good: {workerRay.image: "rayproject/ray:2.54.0"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"rayproject/ray:latest" can move to another Ray while the head stays at "rayproject/ray:2.54.0", and workers then never join'
    fix: use a fixed tag with the same Ray in every group

# A version that a name spells out warns, and never denies.
- rule: version-worker-mismatch
  both: {headRay.image: "registry.example.com/ml/trainer:ray2.54.0"}
  bad: {workerRay.image: "registry.example.com/ml/trainer:ray2.47.1"}
  good: {workerRay.image: "registry.example.com/ml/kuberay-2.1-tools:xray2.0"}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.47.1 but the head runs 2.54.0, so its workers never join
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  bad: {headRay.image: "registry.example.com/ml/ray-2.41.0:v3"}
  good: {headRay.image: "registry.example.com/ml/ray-2.54:v3"}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.54.0 but the head runs 2.41.0, so its workers never join
    fix: use the same Ray version in every group
- rule: version-python-mismatch
  both: {headRay.image: "registry.example.com/ml/trainer:ray2.54.0-py311"}
  bad: {workerRay.image: "registry.example.com/ml/trainer:ray2.54.0-py312"}
  good: {workerRay.image: "registry.example.com/ml/trainer:ray2.54.0-py311-gpu"}
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Python 3.12 but the head runs 3.11, so `ray start` refuses to join them
    fix: give every group's tag the same -py suffix
- rule: version-unknown
  policy: {ray: {versions: ">=2.50.0"}}
  bad: {workerRay.image: "registry.example.com/ml/trainer:ray2.54.0"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: the Ray version of "registry.example.com/ml/trainer:ray2.54.0" cannot be told, so the policy's ray.versions was not checked
    fix: use a versioned Ray tag, lock a fixed tag with `raygate images lock`, or list the image under ray.images in the policy

# The files outrank the label and the name, and ray.images outranks the files.
- rule: version-worker-mismatch
  lock: &lock
    registry.example.com/ml/trainer:v12: {digest: "sha256:121212121212", files: {ray: 2.54.0, python: 3.11.9}}
    registry.example.com/ml/trainer:v13: {digest: "sha256:131313131313", files: {ray: 2.54.0, python: "3.11"}}
    registry.example.com/ml/trainer:v14: {digest: "sha256:141414141414", files: {ray: 2.54.0, python: 3.11.14}}
    registry.example.com/ml/trainer:v15: {digest: "sha256:151515151515", files: {ray: 2.54.0, python: 3.12.1}}
    registry.example.com/ml/trainer:ray2.54.0: &older {digest: "sha256:111111111111", rayLabel: 2.54.0, files: {ray: 2.52.1, python: 3.11.9}}
    registry.example.com/ml/trainer:latest: *older
    registry.example.com/ml/trainer:quick: {digest: "sha256:101010101010", rayLabel: 2.52.1}
    docker.io/rayproject/ray:2.9.0: {digest: "sha256:090909090909", files: {ray: 2.54.0, python: 3.11.9}}
  both: &head {headRay.image: "registry.example.com/ml/trainer:v12"}
  bad: {workerRay.image: "registry.example.com/ml/trainer:ray2.54.0"}
  good: &agrees {workerRay.image: "registry.example.com/ml/trainer:v13"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.52.1 but the head runs 2.54.0, so its workers never join (locked at sha256:111111111111 and sha256:121212121212)
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  lock: *lock
  policy: {ray: {images: {"registry.example.com/ml/trainer:ray2.54.0": "2.54.0", "registry.example.com/ml/trainer:v13": "2.53.0"}}}
  both: *head
  bad: *agrees
  good: {workerRay.image: "registry.example.com/ml/trainer:ray2.54.0"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.53.0 but the head runs 2.54.0, so its workers never join (locked at sha256:121212121212)
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  lock: *lock
  both: *head
  bad: {workerRay.image: "registry.example.com/ml/trainer:quick"}
  good: *agrees
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.52.1 but the head runs 2.54.0, so its workers never join (locked at sha256:101010101010 and sha256:121212121212)
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  lock: *lock
  both: *head
  bad: {workerRay.image: "registry.example.com/ml/trainer"}
  good: *agrees
  finds:
  - rule: version-floating-beside-fixed
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: '"registry.example.com/ml/trainer" can move to another Ray while the head stays at "registry.example.com/ml/trainer:v12", and workers then never join'
    fix: use a fixed tag with the same Ray in every group
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.52.1 but the head runs 2.54.0, so its workers never join (locked at sha256:111111111111 and sha256:121212121212)
    fix: use the same Ray version in every group
- rule: version-worker-mismatch
  lock: *lock
  both: *head
  bad: {workerRay.image: "registry.example.com/ml/trainer:ray2.54.0", workerRay.env: [{name: PYTHONPATH, value: /shared}]}
  good: *agrees
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Ray 2.52.1 but the head runs 2.54.0, so its workers never join (locked at sha256:111111111111 and sha256:121212121212)
    fix: use the same Ray version in every group
- rule: version-python-mismatch
  lock: *lock
  both: *head
  bad: {workerRay.image: "registry.example.com/ml/trainer:v15"}
  good: *agrees
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Python 3.12 but the head runs 3.11, so `ray start` refuses to join them (locked at sha256:151515151515 and sha256:121212121212)
    fix: build every group's image on the same Python
- rule: version-python-mismatch
  lock: *lock
  both: *head
  bad: {workerRay.image: "registry.example.com/ml/trainer:v14"}
  good: *agrees
  finds:
  - severity: warning
    field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: group "workers" runs Python 3.11.14 but the head runs 3.11.9, so `ray start` may refuse to join them (locked at sha256:141414141414 and sha256:121212121212)
    fix: build every group's image on the same Python
- rule: version-not-allowed
  lock: *lock
  policy: {ray: {versions: ">=2.50.0"}}
  both: *head
  bad: {workerRay.image: "rayproject/ray:2.9.0"}
  good: *agrees
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].image
    message: the tag's Ray 2.9.0 is outside the policy's ray.versions, ">=2.50.0", whatever the lock says
    fix: use an image with an allowed Ray version, or list this one under ray.images in the policy
