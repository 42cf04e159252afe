- rule: namespace-quota-unspecified
  context: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute, namespace: ml}, spec: {hard: {limits.memory: 100Gi}}}]
  bad: {"workerPod.containers[1]": {name: logs, image: "fluent/fluent-bit:4.0"}}
  good: {"workerPod.containers[1]": {name: logs, image: "fluent/fluent-bit:4.0", resources: {limits: {memory: 128Mi}}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[1].resources
    message: container "logs" of group "workers" sets no memory limit, which ResourceQuota "compute" requires, so the pod is refused
    fix: set them

- rule: namespace-quota
  context: &three [{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute, namespace: ml}, spec: {hard: {requests.cpu: "3"}}}]
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the pods need 4 "requests.cpu", and ResourceQuota "compute" allows 3, so some are refused
    fix: ask for less, or have the quota raised
- rule: namespace-quota
  context:
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: compute, namespace: ml}
    spec: {hard: {pods: "10"}}
    status: {hard: {pods: "10"}, used: {pods: "7"}}
  bad: {worker.replicas: 3}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the pods need 4 "pods", and 7 of the 10 that ResourceQuota "compute" allows is in use, so some are refused for now
    fix: ask for less, or wait for other pods to end
- rule: namespace-quota
  context: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute, namespace: ml}, spec: {hard: {pods: "0"}, scopes: [Terminating]}}]
  bad: {workerPod.activeDeadlineSeconds: 600}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: the pods need 1 "pods", and ResourceQuota "compute" allows 0, so some are refused
    fix: ask for less, or have the quota raised

- rule: namespace-quota-upgrade
  kind: RayService
  context: *three
  good: {spec.upgradeStrategy.type: None}
  finds:
  - field: spec.upgradeStrategy
    message: two clusters need 4 "requests.cpu", and ResourceQuota "compute" allows 3, so an upgrade never finishes
    fix: 'have the quota raised, or set upgradeStrategy.type: None and upgrade with downtime'
