- rule: kueue-key-ignored
  bad: {metadata.labels: {kueue.x-k8s.io/queue_name: batch}}
  good: {metadata.labels: {kueue.x-k8s.io/queue-name: batch}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/queue_name]
    message: Kueue does not know the key "kueue.x-k8s.io/queue_name", so it has no effect
    fix: did you mean "kueue.x-k8s.io/queue-name"?
- rule: kueue-key-ignored
  bad: {metadata.labels: {kueue.k8s.io/queue-name: batch, queue.x-k8s.io/priority-class: high, kueue.x-k8s.io/max-exec-time: "60"}}
  good: {metadata.labels: {kueue.example.com/queue-name: batch, multicluster.x-k8s.io/priority-class: high, kueue.x-k8s.io/job-uid: a, kueue.x-k8s.io/multikueue-origin: b}}
  finds:
  - field: metadata.labels[kueue.k8s.io/queue-name]
    message: Kueue does not know the key "kueue.k8s.io/queue-name", so it has no effect
    fix: did you mean "kueue.x-k8s.io/queue-name"?
  - field: metadata.labels[queue.x-k8s.io/priority-class]
    message: Kueue does not know the key "queue.x-k8s.io/priority-class", so it has no effect
    fix: did you mean "kueue.x-k8s.io/priority-class"?
  - field: metadata.labels[kueue.x-k8s.io/max-exec-time]
    message: Kueue does not know the key "kueue.x-k8s.io/max-exec-time", so it has no effect
    fix: did you mean "kueue.x-k8s.io/max-exec-time-seconds"?
- rule: kueue-key-ignored
  bad: {worker.template.metadata.annotations: {kueue.x-k8s.io/podset-require-topology: rack}}
  good: {worker.template.metadata.annotations: {kueue.x-k8s.io/workload: a, kueue.x-k8s.io/workload-slice-name: a, kueue.x-k8s.io/podset-replica-sizes: "[]"}, worker.template.metadata.labels: {kueue.x-k8s.io/podset: workers, kueue.x-k8s.io/local-queue-name: batch}}
  finds:
  - field: spec.workerGroupSpecs[0].template.metadata.annotations[kueue.x-k8s.io/podset-require-topology]
    message: Kueue does not know the key "kueue.x-k8s.io/podset-require-topology", so it has no effect
    fix: did you mean "kueue.x-k8s.io/podset-required-topology"?
- rule: kueue-key-ignored
  both: {metadata.annotations: &rack {kueue.x-k8s.io/podset-required-topology: 'example.com/rack'}}
  good: {worker.template.metadata.annotations: *rack}
  finds:
  - field: metadata.annotations[kueue.x-k8s.io/podset-required-topology]
    message: Kueue does not look here for podset-required-topology, so it has no effect
    fix: move it to the annotations of a group's template
- rule: kueue-key-ignored
  bad: {metadata.annotations: &high {kueue.x-k8s.io/priority-class: high}, metadata.labels: &elastic {kueue.x-k8s.io/elastic-job: "true"}}
  good: {metadata.annotations: *elastic, metadata.labels: *high, worker.template.metadata.labels: *high}
  finds:
  - field: metadata.annotations[kueue.x-k8s.io/priority-class]
    message: Kueue does not look here for priority-class, so it has no effect
    fix: move it to the labels of the object
  - field: metadata.labels[kueue.x-k8s.io/elastic-job]
    message: Kueue does not look here for elastic-job, so it has no effect
    fix: move it to the annotations of the object
