- rule: kueue-queue-missing
  context:
  - &local {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: bacth}}
  good: &queued {metadata.labels: {kueue.x-k8s.io/queue-name: batch}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: there is no LocalQueue "bacth" in namespace "ml", so the object stays suspended
    fix: name one of the namespace's LocalQueues ("batch"), or create this one
- rule: kueue-queue-missing
  both: *queued
  context:
  - *local
  - &shared
    apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: shared}
    spec:
      namespaceSelector: {}
      resourceGroups: &groups
      - coveredResources: [cpu, memory]
        flavors:
        - {name: standard, resources: [{name: cpu, nominalQuota: 4}, {name: memory, nominalQuota: 64Gi}]}
  badContext:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: gone}}
  - *shared
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: LocalQueue "batch" points to ClusterQueue "gone", which does not exist, so the object stays suspended
    fix: use another queue, or create the ClusterQueue

- rule: kueue-queue-stopped
  both: *queued
  context: [*local]
  badContext:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared, stopPolicy: Hold}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: LocalQueue "batch" is stopped, so it admits nothing
    fix: use another of the namespace's queues ("batch"), or have its stopPolicy set to None

- rule: kueue-flavor-missing
  both: *queued
  context: [*local, *shared, {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: standard}}]
  badContext: [*local, *shared, {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}}]
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: ClusterQueue "shared" names ResourceFlavor "standard", which does not exist, so it admits nothing
    fix: create the flavor, or correct its name in the ClusterQueue

- rule: kueue-namespace-not-selected
  both: *queued
  context: [*local, *shared]
  badContext:
  - *local
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: shared}, spec: {resourceGroups: *groups}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: ClusterQueue "shared" does not select namespace "ml", so the object stays suspended
    fix: label the namespace to match its namespaceSelector; {} selects all, and no selector selects none
