- rule: kueue-workers-outside-quota
  both: &under {metadata.labels: &label {kueue.x-k8s.io/queue-name: batch}, worker.minReplicas: 3}
  context: &queue
  - &local {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch, namespace: ml}, spec: {clusterQueue: shared}}
  bad: {worker.replicas: null}
  good: {worker.replicas: 3}
  finds:
  - field: spec.workerGroupSpecs[0].replicas
    message: Kueue reserves quota for replicas, 0, but KubeRay starts minReplicas, 3, so workers run outside the quota
    fix: set replicas to 3
- rule: kueue-workers-outside-quota
  policy: &required {kueue: {whenNoQueue: deny}}
  context: *queue
  both: *under
  bad: {worker.replicas: 1}
  good: {worker.replicas: 3}
  finds:
  - severity: error
    field: spec.workerGroupSpecs[0].replicas
    message: Kueue reserves quota for replicas, 1, but KubeRay starts minReplicas, 3, so workers run outside the quota
    fix: set replicas to 3

- rule: kueue-borrowed-owner
  context: &parent
  - *local
  - apiVersion: ray.io/v1
    kind: RayJob
    metadata: {name: train, namespace: ml, labels: *label}
    spec:
      entrypoint: python train.py
      shutdownAfterJobFinishes: true
      rayClusterSpec:
        headGroupSpec:
          template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0", resources: &size {limits: {cpu: 1, memory: 4Gi}}}]}}
        workerGroupSpecs:
        - groupName: workers
          replicas: 2
          maxReplicas: 8
          template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0", resources: *size}]}}
    status: {rayClusterName: train-x7k2p}
  both: &queued {metadata.labels: *label}
  bad: {metadata.ownerReferences: &owner [{apiVersion: ray.io/v1, kind: RayJob, name: train, uid: &uid 63eaf700-507e-4501-8e35-d5c3e8f9f3a1, controller: true}]}
  good: {metadata.ownerReferences: [{apiVersion: ray.io/v1, kind: RayJob, name: train, uid: *uid}]}
  finds:
  - field: metadata.ownerReferences
    message: RayJob "train" is named as the controller, so Kueue reserves no quota for this object and lets it run once that one is admitted
    fix: 'remove the owner reference, or its controller: true'
- rule: kueue-borrowed-owner
  kind: RayJob
  policy: *required
  context: *queue
  both: *queued
  bad: {metadata.ownerReferences: [{apiVersion: batch/v1, kind: Job, name: tiny, uid: *uid, controller: true}]}
  good: {metadata.ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Workflow, name: nightly, uid: *uid, controller: true}]}
  finds:
  - severity: error
    field: metadata.ownerReferences
    message: Job "tiny" is named as the controller, so Kueue reserves no quota for this object and lets it run once that one is admitted
    fix: 'remove the owner reference, or its controller: true'
- rule: kueue-borrowed-owner
  kind: RayJob
  context: *queue
  both: *queued
  bad: {metadata.ownerReferences: *owner}
  good: {metadata.ownerReferences: [{apiVersion: v1, kind: Pod, name: task, uid: *uid, controller: true}]}
  finds:
  - field: metadata.ownerReferences
    message: RayJob "train" is named as the controller, so Kueue reserves no quota for this object and lets it run once that one is admitted
    fix: 'remove the owner reference, or its controller: true'

- rule: kueue-cluster-outgrows-parent
  context: *parent
  both: &child {metadata.name: train-x7k2p, metadata.labels: *label, metadata.ownerReferences: *owner}
  bad: {worker.replicas: 4}
  good: {worker.replicas: 2}
  finds:
  - field: spec.workerGroupSpecs[0].replicas
    message: group "workers" can have 4 pods, and Kueue has reserved quota for 2, so the rest runs outside the quota
    fix: change RayJob "train" instead of its cluster
- rule: kueue-cluster-outgrows-parent
  policy: *required
  context: *parent
  both: *child
  bad: {"workerRay.resources.limits[nvidia.com/gpu]": 8}
  finds:
  - severity: error
    field: spec.workerGroupSpecs[0].template.spec.containers[0].resources
    message: each pod requests 8 nvidia.com/gpu, and Kueue has reserved 0, so the rest runs outside the quota
    fix: change RayJob "train" instead of its cluster
- rule: kueue-cluster-outgrows-parent
  context: *parent
  both: *child
  bad: {worker.groupName: more}
  finds:
  - field: spec.workerGroupSpecs[0]
    message: Kueue has reserved nothing for group "more", so the rest runs outside the quota
    fix: change RayJob "train" instead of its cluster

- rule: kueue-long-ttl
  kind: RayJob
  context: *queue
  both: *queued
  bad: {job.ttlSecondsAfterFinished: 31536000}
  good: {job.ttlSecondsAfterFinished: 3600}
  finds:
  - field: spec.ttlSecondsAfterFinished
    message: Kueue frees the quota when the job ends, but its pods hold their nodes for 31536000 seconds more
    fix: lower it to at most 3600
