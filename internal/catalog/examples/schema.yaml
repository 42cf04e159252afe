- rule: schema-unknown-kind
  bad: {apiVersion: ray.io/v1beta1}
  good: {apiVersion: ray.io/v1}
  says: use ray.io/v1

- rule: schema-unknown-field
  bad: {worker.replica: 2}
  good: {worker.replicas: 2}
  says: did you mean "replicas"?
- rule: schema-unknown-field
  bad: {worker.nodeSelector: {pool: gpu}}
  good: {workerPod.nodeSelector: {pool: gpu}}
  says: under template.spec

- rule: schema-duplicate-field
  append: "  rayVersion: \"2.54.0\"\n"

- rule: schema-missing-field
  bad: {worker.groupName: null}
  good: {worker.groupName: workers}

- rule: schema-wrong-type
  bad: {head.rayStartParams.num-cpus: 0}
  good: {head.rayStartParams.num-cpus: "0"}
  says: quotes

- rule: schema-invalid-value
  bad: {workerRay.resources.requests.memory: 4GB}
  good: {workerRay.resources.requests.memory: 4Gi}
  says: not a quantity

- rule: schema-duplicate-item
  bad: {workerRay.env: [{name: MODE, value: fast}, {name: MODE, value: safe}]}
  good: {workerRay.env: [{name: MODE, value: safe}]}

- rule: schema-crd-rule
  bad: {spec.managedBy: kuberay}
  good: {spec.managedBy: ray.io/kuberay-operator}

- rule: schema-metadata
  bad: {metadata.labels.team: search and ranking}
  good: {metadata.labels.team: search-and-ranking}
