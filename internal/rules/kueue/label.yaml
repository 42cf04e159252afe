- rule: kueue-selector-with-cluster
  kind: RayJob
  both: &queued {metadata.labels: &label {kueue.x-k8s.io/queue-name: batch}}
  bad: {job.clusterSelector: &selector {ray.io/cluster: shared}}
  finds:
  - field: spec.clusterSelector
    message: Kueue refuses a queued job that has both clusterSelector and rayClusterSpec
    fix: remove one of them

- rule: kueue-selector-unmanaged
  kind: RayJob
  both: {job.clusterSelector: *selector, job.rayClusterSpec: null}
  bad: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: Kueue suspends a labelled job but never admits one with clusterSelector, and KubeRay then fails it
    fix: remove the label, and queue the RayCluster instead
- rule: kueue-selector-unmanaged
  kind: RayJob
  both: {job.clusterSelector: *selector, job.rayClusterSpec: null}
  badContext: [{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default, namespace: ml}, spec: {clusterQueue: shared}}]
  finds:
  - field: spec.clusterSelector
    message: Kueue suspends every job in a namespace with a LocalQueue named "default", and KubeRay fails a suspended job with clusterSelector
    fix: 'give the LocalQueue named "default" another name, and the annotation kueue.x-k8s.io/default-queue: "true"'

- rule: kueue-label-invalid
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: Team_A}}
  good: {metadata.labels: {kueue.x-k8s.io/queue-name: team-a}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: '"Team_A" cannot name a LocalQueue, so Kueue refuses the object'
    fix: use lower-case letters, digits, '-' and '.', at most 63
- rule: kueue-label-invalid
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: "", kueue.x-k8s.io/max-exec-time-seconds: 1h}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: '"" cannot name a LocalQueue, so Kueue refuses the object'
    fix: use lower-case letters, digits, '-' and '.', at most 63
  - field: metadata.labels[kueue.x-k8s.io/max-exec-time-seconds]
    message: '"1h" is not a positive number of seconds, so Kueue refuses the object'
    fix: write the seconds, such as "3600"

- rule: kueue-queue-required
  policy: {kueue: {whenNoQueue: deny}}
  bad: {metadata.labels: null}
  good: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the object has no queue, and the policy requires one in namespace "ml"
    fix: set the label to one of the namespace's LocalQueues

- rule: kueue-fallback-queue
  policy: {kueue: {whenNoQueue: fallback, fallbackQueue: shared}}
  bad: {metadata.labels: null}
  good: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: namespace "ml" has no default queue, so raygate injected the fallback queue "shared"
    fix: 'set the label, or annotate a LocalQueue with kueue.x-k8s.io/default-queue: "true"'

- rule: kueue-absent
  kind: RayJob
  withoutKueue: true
  both: *queued
  bad: {job.suspend: true}
  finds:
  - field: spec.suspend
    message: the object is suspended and the cluster has no Kueue, so nothing will resume it
    fix: remove suspend, or install Kueue

- rule: kueue-label-misplaced
  kind: RayCronJob
  bad: *queued
  good: {spec.jobTemplate.metadata.labels: *label}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the RayCronJob is not queued in "batch", since Kueue does not look here for that
    fix: move it to spec.jobTemplate.metadata.labels
- rule: kueue-label-misplaced
  bad: {worker.template.metadata.labels: *label}
  good: *queued
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.labels[kueue.x-k8s.io/queue-name]
    message: the RayCluster is not queued in "batch", since Kueue does not look here for that
    fix: move it to metadata.labels
