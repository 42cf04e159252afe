- rule: schema-unknown-kind
  bad: {apiVersion: ray.io/v1beta1}
  good: {apiVersion: ray.io/v1}
  finds:
  - field: apiVersion
    message: RayCluster is not served as "ray.io/v1beta1", so the object cannot be created
    fix: use ray.io/v1

- rule: schema-unknown-field
  bad: {worker.replica: 2}
  good: {worker.replicas: 2}
  finds:
  - field: spec.workerGroupSpecs[0].replica
    message: 'unknown field "replica": the API server refuses the object or, without strict validation, drops the field'
    fix: did you mean "replicas"?
- rule: schema-unknown-field
  bad: {worker.nodeSelector: {pool: gpu}}
  good: {workerPod.nodeSelector: {pool: gpu}}
  finds:
  - field: spec.workerGroupSpecs[0].nodeSelector
    message: 'unknown field "nodeSelector": the API server refuses the object or, without strict validation, drops the field'
    fix: it belongs two levels down, under template.spec

- rule: schema-duplicate-field
  bad: {spec.rayVersion: 2.53.0}
  append: "  rayVersion: \"2.54.0\"\n"
  finds:
  - field: spec.rayVersion
    message: the key "rayVersion" is already set on line 7, and that value is lost
    fix: keep one of them

- rule: schema-missing-field
  bad: {worker.groupName: null}
  good: {worker.groupName: workers}
  finds:
  - field: spec.workerGroupSpecs[0].groupName
    message: groupName is required, so the API server refuses the object
    fix: add groupName, a string

- rule: schema-wrong-type
  bad: {head.rayStartParams.num-cpus: 0}
  good: {head.rayStartParams.num-cpus: "0"}
  finds:
  - field: spec.headGroupSpec.rayStartParams.num-cpus
    message: the value is an integer where the CRD takes a string, so the API server refuses the object
    fix: put the value in quotes

- rule: schema-invalid-value
  bad: {workerRay.resources.requests.memory: 4GB}
  good: {workerRay.resources.requests.memory: 4Gi}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.requests.memory
    message: '"4GB" is not a quantity, so the API server refuses the object'
    fix: write a number with an optional suffix, such as 2, 500m, 512Mi or 4G

- rule: schema-duplicate-item
  bad: {workerRay.env: [{name: MODE, value: fast}, {name: MODE, value: safe}]}
  good: {workerRay.env: [{name: MODE, value: safe}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].env[1]
    message: an earlier item also has name "MODE", so the API server refuses the object
    fix: remove or change one of the two

- rule: schema-crd-rule
  bad: {spec.managedBy: kuberay}
  good: {spec.managedBy: ray.io/kuberay-operator}
  finds:
  - field: spec.managedBy
    message: 'the API server refuses the object: the managedBy field value must be either ''ray.io/kuberay-operator'' or ''kueue.x-k8s.io/multikueue'''
    fix: 'make this true: self in [''ray.io/kuberay-operator'', ''kueue.x-k8s.io/multikueue'']'

- rule: schema-metadata
  bad: {metadata.labels.team: search and ranking}
  good: {metadata.labels.team: search-and-ranking}
  finds:
  - field: metadata.labels.team
    message: '"search and ranking" is not a valid label value, so the API server refuses the object'
    fix: use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end
