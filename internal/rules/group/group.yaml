- rule: group-no-containers
  bad: {workerPod.containers: []}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers
    message: group "workers" has no container, so KubeRay refuses the spec
    fix: add the Ray container, with a name and an image
- rule: group-no-containers
  kind: RayJob
  bad: {headPod.containers: []}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.template.spec.containers
    message: the head has no container, so KubeRay refuses the spec
    fix: add the Ray container, with a name and an image
- rule: group-no-containers
  kind: RayService
  bad: {head.template: {}}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers
    message: the head has no container, so KubeRay refuses the spec
    fix: add the Ray container, with a name and an image

- rule: group-name-duplicate
  olderCRDs: true
  both: {worker.groupName: workers}
  bad: {"cluster.workerGroupSpecs[1]": {groupName: workers, template: &template {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}
  good: {"cluster.workerGroupSpecs[1]": {groupName: more, template: *template}}
  finds:
  - field: spec.workerGroupSpecs[1].groupName
    message: two groups are named "workers", so each deletes the other's pods
    fix: give each group its own name

- rule: group-name-reserved
  bad: {worker.groupName: headgroup}
  good: {worker.groupName: workers}
  finds:
  - field: spec.workerGroupSpecs[0].groupName
    message: '"headgroup" is the head''s own group name, so KubeRay counts the head as one of these workers'
    fix: rename the group

- rule: group-resources-conflict
  bad: {worker.resources: {ssd: "1"}, worker.rayStartParams.num-cpus: "1"}
  good: {worker.resources: {ssd: "1", CPU: "1"}}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.num-cpus
    message: num-cpus is set beside the group's resources field, so KubeRay refuses the spec
    fix: move it into the resources field

- rule: group-resources-invalid
  bad: {worker.resources.memory: 4GB}
  good: {worker.resources.memory: 4Gi}
  finds:
  - field: spec.workerGroupSpecs[0].resources.memory
    message: '"4GB" is not a quantity, so KubeRay leaves the resource out'
    fix: write a quantity such as 4 or 8Gi

- rule: group-labels-invalid
  bad: {worker.rayStartParams.labels: zone=a}
  good: {worker.labels.zone: a}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.labels
    message: KubeRay refuses labels in rayStartParams (KubeRay 1.8; this holds from 1.5 on)
    fix: move them into the group's labels field
- rule: group-labels-invalid
  bad: {head.labels.zone: zone a}
  finds:
  - field: spec.headGroupSpec.labels.zone
    message: '"zone": "zone a" is not a Kubernetes label, so KubeRay refuses the spec (KubeRay 1.8; this holds from 1.5 on)'
    fix: use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end
