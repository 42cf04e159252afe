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
- rule: kueue-selector-unmanaged
  kind: RayJob
  policy: {kueue: {version: 0.14.1}}
  both: {job.clusterSelector: *selector, job.rayClusterSpec: null}
  bad: *queued
  finds:
  - severity: error
    field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: Kueue refuses a labelled job with clusterSelector (Kueue 0.14.1; this holds before 0.13.7, 0.14.2 and 0.15)
    fix: remove the label, and queue the RayCluster instead

- rule: kueue-label-invalid
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: Team_A}}
  good: {metadata.labels: {kueue.x-k8s.io/queue-name: team-a}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: '"Team_A" cannot name a LocalQueue, so Kueue refuses the object'
    fix: use lower-case letters, digits, '-' and '.', at most 63
- rule: kueue-label-invalid
  policy: {kueue: {version: "0.11"}}
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: ""}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the label is empty, and with no default queue to fill in Kueue refuses the object
    fix: name a LocalQueue, or remove the label
- rule: kueue-label-invalid
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: batch, kueue.x-k8s.io/max-exec-time-seconds: 1h}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/max-exec-time-seconds]
    message: '"1h" is not a positive number of seconds, so Kueue refuses the object'
    fix: write the seconds, such as "3600"
- rule: kueue-label-invalid
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: ""}}
  finds:
  - severity: warning
    field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the label is empty, and with no default queue to fill in Kueue refuses the object
    fix: name a LocalQueue, or remove the label

- rule: kueue-queue-required
  policy: {kueue: {whenNoQueue: deny}}
  bad: {metadata.labels: null}
  good: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the object has no queue, and the policy requires one in namespace "ml"; raygate cannot see the LocalQueues, so it cannot tell whether one is the default
    fix: set the label to one of the namespace's LocalQueues, or pass the default one's manifest, or its name with --queue
- rule: kueue-queue-required # A label that Kueue does not act on is no way round.
  policy: {kueue: {whenNoQueue: deny, managedJobsNamespaceSelector: {matchLabels: {queued: "true"}}}}
  context: [{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {queued: "true"}}}]
  badContext: [{apiVersion: v1, kind: Namespace, metadata: {name: ml}}]
  both: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the object has no queue, and the policy requires one in namespace "ml", but the namespace is outside Kueue's managedJobsNamespaceSelector
    fix: use a kind and a namespace that Kueue manages, or ask for an exception
- rule: kueue-queue-required # Nor is another scheduler's.
  policy: {kueue: {whenNoQueue: deny, queues: {ml: batch}}}
  bad: {metadata.labels: {ray.io/scheduler-name: volcano}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the object has no queue, and the policy requires one in namespace "ml"
    fix: set the label to one of the namespace's LocalQueues; an object for another scheduler gets no default queue
- rule: kueue-queue-required # Nor is an owner that cannot be seen.
  policy: {kueue: {whenNoQueue: deny, queues: {ml: batch}}}
  bad: {metadata.ownerReferences: [{apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, name: none, uid: "1", controller: true}]}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the object has no queue, and the policy requires one in namespace "ml"; its AppWrapper is not known to have one
    fix: give the AppWrapper a queue label
- rule: kueue-queue-required # A service gets no default queue where it would never start.
  kind: RayService
  policy: {kueue: {whenNoQueue: deny, queueServices: true, queues: {ml: batch}}, rules: {kueue-service-never-resumed: ignore}}
  good: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the object has no queue, and the policy requires one in namespace "ml", but Kueue cannot resume a RayService's cluster under KubeRay 1.8
    fix: ask for an exception, or for kueue.queueServices to be turned off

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
- rule: kueue-unmanaged
  kind: RayJob
  policy: {kueue: {integrations: [batch/job, ray.io/raycluster]}}
  bad: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: RayJob is not among Kueue's integrations, so the object takes no quota, and nothing resumes it if it is suspended
    fix: remove the label, or have Kueue manage it
- rule: kueue-unmanaged
  kind: RayService
  policy: {kueue: {version: "0.16"}}
  bad: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: Kueue 0.16 cannot queue RayServices, so the object takes no quota, and nothing resumes it if it is suspended
    fix: remove the label, or have Kueue manage it
- rule: kueue-unmanaged
  policy: {kueue: {managedJobsNamespaceSelector: {matchLabels: {queued: "true"}}}}
  context: [{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {queued: "true"}}}]
  badContext: [{apiVersion: v1, kind: Namespace, metadata: {name: ml}}]
  both: *queued
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue-name]
    message: the namespace is outside Kueue's managedJobsNamespaceSelector, so the object takes no quota, and nothing resumes it if it is suspended
    fix: remove the label, or have Kueue manage it
