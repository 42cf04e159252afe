- rule: input-syntax
  append: "  suspend: a: b\n"
  finds:
  - field: ""
    message: mapping values are not allowed in this context, so kubectl cannot read the document
    fix: correct the syntax

- rule: input-limit
  bad: {workerRay.resources.limits.cpu: "1e999"}
  good: {workerRay.resources.limits.cpu: "1"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.limits.cpu
    message: a quantity may have at most 40 characters and an exponent within ±30, so raygate could not check the object
    fix: make it smaller

- rule: input-repeated-key
  append: "  rayVersion: \"2.54.0\"\n"
  finds:
  - field: spec.rayVersion
    message: the key "rayVersion" is already set on line 7 to the same value, so a change to the first would be lost
    fix: keep one of them

- rule: input-unreadable
  bad: {workerRay.livenessProbe: {tcpSocket: {port: 2147483648}}}
  good: {workerRay.livenessProbe: {tcpSocket: {port: 52365}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].livenessProbe.tcpSocket.port
    message: the value does not fit the field's type, so neither KubeRay nor raygate can read the object
    fix: correct the value; numbers must fit in 32 bits, and a quantity's exponent must be whole
- rule: input-unreadable
  badContext:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: [shared]}}
  context:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}
  finds:
  - severity: warning
    field: spec.clusterQueue
    message: the value does not fit the field's type, so Ray objects are checked without this LocalQueue
    fix: correct the value

- rule: internal-error
  policy:
    custom:
    - {id: team-label, expression: "object.metadata.labels.team != ''", message: the team label is empty}
  bad: {metadata.labels: null}
  good: {metadata.labels.team: search}
  finds:
  - field: spec
    message: 'custom rule team-label could not be evaluated: no such key: labels'
    fix: tell the team that runs raygate; the other rules still applied
