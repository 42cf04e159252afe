- rule: missing-claim
  context:
  - &claim
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: scratch, namespace: ml}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  bad: {workerPod.volumes: [{name: data, persistentVolumeClaim: {claimName: scrach}}]}
  good: &mounted {workerPod.volumes: &volumes [{name: data, persistentVolumeClaim: {claimName: scratch}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0].persistentVolumeClaim.claimName
    message: namespace "ml" has no PersistentVolumeClaim "scrach", so the pod stays Pending
    fix: did you mean "scratch"?

- rule: claim-single-node
  context:
  - *claim
  - {apiVersion: v1, kind: Node, metadata: {name: a}, status: &status {allocatable: {cpu: "2", memory: 16Gi, pods: "110"}}}
  - {apiVersion: v1, kind: Node, metadata: {name: b}, status: *status}
  both: *mounted
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0]
    message: 3 pods share the ReadWriteOnce claim "scratch" and do not fit on one node, so some never start
    fix: use a ReadWriteMany claim, or an ephemeral volume for each pod
- rule: claim-single-node
  context: [*claim]
  both: {headPod.volumes: *volumes, workerPod.volumes: *volumes, headPod.nodeSelector.pool: cpu}
  bad: {workerPod.nodeSelector.pool: gpu}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0]
    message: 2 pods share the ReadWriteOnce claim "scratch" and select different nodes, so some never start
    fix: use a ReadWriteMany claim, or an ephemeral volume for each pod
