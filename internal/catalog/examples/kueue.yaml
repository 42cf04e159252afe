- rule: kueue-too-many-podsets
  kind: RayJob
  policy: {kueue: {maxPodSets: 3}}
  both: &queued {metadata.labels: &label {kueue.x-k8s.io/queue-name: batch}}
  bad: {"cluster.workerGroupSpecs[1]": {groupName: g1, template: &template {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}
- rule: kueue-too-many-podsets
  kind: RayJob
  both:
    metadata.labels: *label
    cluster.workerGroupSpecs:
    - {groupName: g1, template: *template}
    - {groupName: g2, template: *template}
    - {groupName: g3, template: *template}
    - {groupName: g4, template: *template}
    - {groupName: g5, template: *template}
    - {groupName: g6, template: *template}
    - {groupName: g7, template: *template}
  good: {job.submissionMode: HTTPMode}
  says: to at most 6

- rule: kueue-autoscaling-not-elastic
  both: {metadata.labels: *label, cluster.enableInTreeAutoscaling: true}
  good: {metadata.annotations: &elastic {kueue.x-k8s.io/elastic-job: "true"}}
- rule: kueue-autoscaling-not-elastic
  kind: RayJob
  policy: &injected {kueue: {queues: {ml: batch}}}
  bad: {cluster.enableInTreeAutoscaling: true}
  says: raygate injected the queue label "batch"
- rule: kueue-autoscaling-not-elastic
  kind: RayCronJob
  policy: *injected
  both: {cluster.enableInTreeAutoscaling: true, job.shutdownAfterJobFinishes: null}
  good: {spec.jobTemplate.metadata.annotations: *elastic}

- rule: kueue-group-name
  both: *queued
  bad: {worker.groupName: head}
  good: {worker.groupName: workers}
- rule: kueue-group-name
  kind: RayJob
  both: {metadata.labels: *label, worker.groupName: Submitter}
  good: {job.submissionMode: SidecarMode}
- rule: kueue-group-name
  both: {worker.groupName: a100.80gb}
  bad: *queued

- rule: kueue-job-keeps-cluster
  kind: RayJob
  both: *queued
  bad: {job.shutdownAfterJobFinishes: false}
  good: {job.shutdownAfterJobFinishes: true}
- rule: kueue-job-keeps-cluster
  kind: RayJob
  both: {metadata.labels: *label, job.shutdownAfterJobFinishes: null}
  bad: {metadata.annotations: {raygate.io/keep-cluster: "true"}}

- rule: kueue-selector-with-cluster
  kind: RayJob
  both: *queued
  bad: {job.clusterSelector: &selector {ray.io/cluster: shared}}

- rule: kueue-selector-unmanaged
  kind: RayJob
  both: {job.clusterSelector: *selector, job.rayClusterSpec: null}
  bad: *queued
- rule: kueue-selector-unmanaged
  kind: RayJob
  both: {job.clusterSelector: *selector, job.rayClusterSpec: null}
  badContext: [{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default, namespace: ml}, spec: {clusterQueue: shared}}]

- rule: kueue-label-invalid
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: Team_A}}
  good: {metadata.labels: {kueue.x-k8s.io/queue-name: team-a}}
- rule: kueue-label-invalid
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: "", kueue.x-k8s.io/max-exec-time-seconds: 1h}}

- rule: kueue-queue-required
  policy: {kueue: {whenNoQueue: deny}}
  bad: {metadata.labels: null}
  good: *queued

- rule: kueue-fallback-queue
  policy: {kueue: {whenNoQueue: fallback, fallbackQueue: shared}}
  bad: {metadata.labels: null}
  good: *queued

- rule: kueue-absent
  kind: RayJob
  withoutKueue: true
  both: *queued
  bad: {job.suspend: true}

- rule: kueue-service-suspend
  kind: RayService
  both: *queued
  bad: {spec.suspend: true}
  good: {cluster.suspend: true}

- rule: kueue-queue-missing
  context:
  - &local {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: bacth}}
  good: *queued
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
        - {name: standard, resources: &quota [{name: cpu, nominalQuota: 4}, {name: memory, nominalQuota: 64Gi}]}
  badContext:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: gone}}
  - *shared

- rule: kueue-queue-stopped
  both: *queued
  context: [*local]
  badContext:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared, stopPolicy: Hold}}

- rule: kueue-flavor-missing
  both: *queued
  context: [*local, *shared, {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: standard}}]
  badContext: [*local, *shared, {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot}}]

- rule: kueue-namespace-not-selected
  both: *queued
  context: [*local, *shared]
  badContext:
  - *local
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: shared}, spec: {resourceGroups: *groups}}

- rule: kueue-resource-not-covered
  context: [*local, *shared]
  both: *queued
  bad: {workerRay.resources.limits.ephemeral-storage: 10Gi}

- rule: kueue-over-quota
  kind: RayJob
  context: [*local, *shared]
  both: *queued
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
  says: 4500m cpu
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
  says: more than 7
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
  says: no single flavor

- rule: kueue-workers-outside-quota
  context: [*local]
  both: {metadata.labels: *label, worker.minReplicas: 3}
  bad: {worker.replicas: null}
  good: {worker.replicas: 3}

- rule: kueue-no-requests
  context: [*local]
  both: *queued
  bad: {workerRay.resources: null}

- rule: kueue-label-misplaced
  kind: RayCronJob
  bad: *queued
  good: {spec.jobTemplate.metadata.labels: *label}
- rule: kueue-label-misplaced
  bad: {worker.template.metadata.labels: *label}
  good: *queued
