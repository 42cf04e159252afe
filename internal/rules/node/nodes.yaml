- rule: nodes-none-fits
  context:
  - &small {apiVersion: v1, kind: Node, metadata: {name: small}, status: {allocatable: {cpu: "3", memory: 16Gi, pods: "110"}}}
  bad: {workerRay.resources: &large {limits: {cpu: "8", memory: 32Gi}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: 'no node suits group "workers", so its pods stay Pending: node "small" has 3 of the 8 "cpu" and 16Gi of the 32Gi "memory" that one pod needs, and no other comes closer'
    fix: ask for less, in more pods if need be
- rule: nodes-none-fits
  context:
  - *small
  - &gpu
    apiVersion: v1
    kind: Node
    metadata: {name: gpu, labels: {pool: gpu}}
    spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: "32", memory: 128Gi, nvidia.com/gpu: "2", pods: "110"}}
  both: {workerRay.resources: *large}
  good: {"workerRay.resources.limits[nvidia.com/gpu]": "1"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.tolerations
    message: 'no node suits group "workers", so its pods stay Pending: node "gpu" has the taint "nvidia.com/gpu:NoSchedule", and no other comes closer'
    fix: if the pods belong there, tolerate "nvidia.com/gpu"
- rule: nodes-none-fits
  context: [*small, *gpu]
  both: {"workerRay.resources.limits[nvidia.com/gpu]": "1"}
  bad: {workerPod.nodeSelector.pool: gpus}
  good: {workerPod.nodeSelector.pool: gpu}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector.pool
    message: 'no node suits group "workers", so its pods stay Pending: node "gpu" lacks the label "pool=gpus", and no other comes closer'
    fix: correct the selector
- rule: nodes-none-fits # A cloud may add any node.
  badContext: [*small]
  context:
  - &cloud {apiVersion: v1, kind: Node, metadata: {name: cloud}, spec: {providerID: "aws:///a/i-1"}, status: {allocatable: {cpu: "3", memory: 16Gi, pods: "110"}}}
  both: {workerRay.resources: *large}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: 'no node suits group "workers", so its pods stay Pending: node "small" has 3 of the 8 "cpu" and 16Gi of the 32Gi "memory" that one pod needs, and no other comes closer'
    fix: ask for less, in more pods if need be
- rule: nodes-none-fits
  policy: {cluster: {nodePools: [{name: large, labels: {pool: large}, allocatable: {cpu: "16", memory: 64Gi}, maxNodes: 4}]}}
  context: [*cloud]
  both: {workerRay.resources: *large, workerPod.nodeSelector: {pool: large, topology.kubernetes.io/zone: a}}
  bad: {"workerRay.resources.limits[nvidia.com/gpu]": "1"}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: 'no node suits group "workers", so its pods stay Pending: node pool "large" has 0 of the 1 "nvidia.com/gpu" that one pod needs, and no other comes closer'
    fix: ask for less, in more pods if need be
- rule: nodes-none-fits
  context:
  - *cloud
  - apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: spot}
    spec: {template: {spec: {requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]}}}
  both: {workerRay.resources: *large}
  bad: {workerPod.nodeSelector: {karpenter.sh/capacity-type: on-demand}}
  good: {workerPod.nodeSelector: {karpenter.sh/capacity-type: spot}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector[karpenter.sh/capacity-type]
    message: 'no node suits group "workers", so its pods stay Pending: node pool "spot" lacks the label "karpenter.sh/capacity-type=on-demand", and no other comes closer'
    fix: correct the selector
- rule: nodes-none-fits
  context: [*small, {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata, overhead: {podFixed: {memory: 1Gi}}}]
  both: {worker.minReplicas: 0, worker.replicas: 0, headRay.resources: {limits: {cpu: "1", memory: 16Gi}}}
  bad: {headPod.runtimeClassName: kata}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].resources
    message: 'no node suits the head, so its pods stay Pending: node "small" has 16Gi of the 17Gi "memory" that one pod needs, and no other comes closer'
    fix: ask for less, in more pods if need be

- rule: nodes-too-few
  context: [*small]
  bad: {worker.replicas: 4}
  good: {worker.replicas: 2}
  finds:
  - field: spec.workerGroupSpecs[0].replicas
    message: the nodes that suit group "workers" hold 3 of the 4 pods needed, so the cluster never turns ready
    fix: ask for fewer or smaller pods
- rule: nodes-too-few
  context: [*small]
  bad: {worker.replicas: 3}
  finds:
  - field: spec.workerGroupSpecs[0].replicas
    message: the pods need 4 "cpu" in all, and the nodes that suit them have 3, so the cluster never turns ready
    fix: ask for fewer or smaller pods

- rule: nodes-upgrade
  kind: RayService
  context: [*small]
  good: {spec.upgradeStrategy.type: None}
  finds:
  - field: spec.upgradeStrategy
    message: with two clusters the pods need 4 "cpu" in all, and the nodes that suit them have 3, so an upgrade never finishes
    fix: 'leave room for a second cluster, or set upgradeStrategy.type: None and upgrade with downtime'

- rule: kueue-flavor-mismatch
  context: &queues
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: shared}
    spec:
      namespaceSelector: {}
      resourceGroups:
      - {coveredResources: [cpu, memory], flavors: [{name: standard, resources: [{name: cpu, nominalQuota: 8}, {name: memory, nominalQuota: 64Gi}]}]}
      - {coveredResources: [nvidia.com/gpu], flavors: [{name: gpu, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: standard}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ResourceFlavor
    metadata: {name: gpu}
    spec: {nodeLabels: {pool: gpu}, nodeTaints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
  both: &queued {metadata.labels: {kueue.x-k8s.io/queue-name: batch}, "workerRay.resources.limits[nvidia.com/gpu]": "1"}
  good: &tolerates {workerPod.tolerations: [{key: nvidia.com/gpu, operator: Exists}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.tolerations
    message: 'no flavor of "nvidia.com/gpu" in ClusterQueue "shared" suits group "workers", so the object stays suspended: flavor "gpu" has the taint "nvidia.com/gpu:NoSchedule"'
    fix: if the pods belong there, tolerate "nvidia.com/gpu"
- rule: kueue-flavor-mismatch
  context: *queues
  setting: *queued
  both: *tolerates
  bad: {workerPod.nodeSelector.pool: a100}
  good: {workerPod.nodeSelector.zone: a}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.nodeSelector.pool
    message: 'no flavor of "nvidia.com/gpu" in ClusterQueue "shared" suits group "workers", so the object stays suspended: flavor "gpu" has the label "pool=gpu"'
    fix: change or remove the selector
