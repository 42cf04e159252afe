- rule: missing-service-account
  context: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: trainer, namespace: ml}}]
  bad: {headPod.serviceAccountName: trianer}
  good: {headPod.serviceAccountName: trainer}
  finds:
  - field: spec.headGroupSpec.template.spec.serviceAccountName
    message: namespace "ml" has no ServiceAccount "trianer", so the pod is refused
    fix: did you mean "trainer"?

- rule: missing-class
  context:
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: training}, value: 100}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: nvidia}, handler: nvidia}
  bad: {workerPod.priorityClassName: traning, workerPod.runtimeClassName: nvida}
  good: {workerPod.priorityClassName: training, workerPod.runtimeClassName: nvidia}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.priorityClassName
    message: there is no PriorityClass "traning", so the pod is refused
    fix: did you mean "training"?
  - field: spec.workerGroupSpecs[0].template.spec.runtimeClassName
    message: there is no RuntimeClass "nvida", so the pod is refused
    fix: did you mean "nvidia"?
- rule: missing-class
  context:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: urgent}, value: 100}
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: batch, kueue.x-k8s.io/priority-class: urgnet}}
  good: {metadata.labels: {kueue.x-k8s.io/queue-name: batch, kueue.x-k8s.io/priority-class: urgent}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/priority-class]
    message: there is no WorkloadPriorityClass "urgnet", so Kueue never queues the object
    fix: did you mean "urgent"?

- rule: missing-class
  context: [&high {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: high}, value: 1000}]
  bad: {metadata.labels: {kueue.x-k8s.io/queue-name: batch, kueue.x-k8s.io/priority-class: hihg}}
  good: {metadata.labels: &urgent {kueue.x-k8s.io/queue-name: batch, kueue.x-k8s.io/priority-class: urgent}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/priority-class]
    message: there is no WorkloadPriorityClass "hihg", so Kueue never queues the object
    fix: did you mean "high"?
- rule: missing-class
  context:
  - *high
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: shared}
    spec:
      namespaceSelector: {}
      resourceGroups:
      - coveredResources: [cpu, memory]
        flavors: [{name: standard, resources: [{name: cpu, nominalQuota: 8}, {name: memory, nominalQuota: 64Gi}]}]
  bad: {metadata.labels: *urgent}
  good: {metadata.labels: {kueue.x-k8s.io/queue-name: batch, kueue.x-k8s.io/priority-class: high}}
  finds:
  - field: metadata.labels[kueue.x-k8s.io/priority-class]
    message: there is no WorkloadPriorityClass "urgent", so Kueue never queues the object
    fix: create it, or correct the name
