- rule: kueue-resource-not-covered
  context: [&local {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}, &shared {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: shared}, spec: {namespaceSelector: {}, resourceGroups: &groups [{coveredResources: [cpu, memory], flavors: [{name: standard, resources: &quota [{name: cpu, nominalQuota: 4}, {name: memory, nominalQuota: 64Gi}]}]}]}}]
  both: &queued {metadata.labels: &label {kueue.x-k8s.io/queue-name: batch}}
  bad: {workerRay.resources.limits.ephemeral-storage: 10Gi}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: ClusterQueue "shared" does not cover "ephemeral-storage", so the object gets no flavor and stays suspended
    fix: remove the request, or have the resource added to the queue
- rule: kueue-resource-not-covered
  policy: {kueue: {excludeResourcePrefixes: [rdma/]}}
  context: [*local, *shared]
  both: *queued
  bad: {workerRay.resources.limits.ephemeral-storage: 10Gi}
  good: {"workerRay.resources.limits[rdma/ib]": "1"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: ClusterQueue "shared" does not cover "ephemeral-storage", so the object gets no flavor and stays suspended
    fix: remove the request, or have the resource added to the queue

- rule: kueue-over-quota
  kind: RayJob
  context: [*local, *shared]
  both: *queued
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the pods need 4500m cpu in all, sidecars and submitter included, and ClusterQueue "shared" can never give more than 4
    fix: ask for less, or use a larger queue
- rule: kueue-over-quota
  context:
  - *local
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: shared}
    spec: {cohortName: all, namespaceSelector: {}, resourceGroups: *groups}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: lender}
    spec:
      cohortName: all
      resourceGroups:
      - coveredResources: [cpu]
        flavors: [{name: standard, resources: [{name: cpu, nominalQuota: 100, lendingLimit: 3}]}]
  both: {metadata.labels: *label, worker.numOfHosts: 2}
  bad: {worker.replicas: 4}
  good: {worker.replicas: 3}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the pods need 9 cpu in all, sidecars and submitter included, and ClusterQueue "shared" can never give more than 7
    fix: ask for less, or use a larger queue
- rule: kueue-over-quota
  context:
  - *local
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: shared}
    spec:
      namespaceSelector: {}
      resourceGroups:
      - {coveredResources: [cpu, memory], flavors: [{name: standard, resources: *quota}, {name: spot, resources: *quota}]}
  both: {metadata.labels: *label, worker.maxReplicas: 8}
  bad: {worker.replicas: 5}
  good: {worker.replicas: 4}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: pod set "workers" fits into no single flavor of ClusterQueue "shared", and Kueue does not split one
    fix: ask for less, or split the group
- rule: kueue-over-quota # It is the autoscaler's sidecar that does not fit.
  policy: {kueue: {version: "0.19"}}
  context: [*local, *shared]
  both: {metadata.labels: *label, metadata.annotations: {kueue.x-k8s.io/elastic-job: "true"}, worker.replicas: 3}
  bad: {cluster.enableInTreeAutoscaling: true}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the pods need 4500m cpu in all, sidecars and submitter included, and ClusterQueue "shared" can never give more than 4
    fix: ask for less, or use a larger queue

- rule: kueue-no-requests
  context: [*local]
  both: *queued
  bad: {workerRay.resources: null}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: pod set "workers" requests nothing, so it uses no quota, gets no flavor and may land on any node
    fix: set CPU and memory requests
