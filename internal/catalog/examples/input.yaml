- rule: input-syntax
  append: "  suspend: a: b\n"

- rule: input-limit
  bad: {workerRay.resources.limits.cpu: "1e999"}
  good: {workerRay.resources.limits.cpu: "1"}

- rule: input-unreadable
  badContext:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: [shared]}}
  context:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}

- rule: internal-error
  policy:
    custom:
    - {id: team-label, expression: "object.metadata.labels.team != ''", message: the team label is empty}
  bad: {metadata.labels: null}
  good: {metadata.labels.team: search}
