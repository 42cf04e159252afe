- rule: limit-workers
  policy: {limits: {maxWorkers: 8}}
  both: {cluster.enableInTreeAutoscaling: true, worker.numOfHosts: 4}
  bad: {worker.maxReplicas: 3}
  good: {worker.maxReplicas: 2}
  finds:
  - field: spec.workerGroupSpecs
    message: the cluster can have 12 workers (3 × 4 hosts in group "workers"), and the policy allows 8
    fix: lower replicas, or maxReplicas under autoscaling
- rule: limit-workers
  policy: {limits: {maxWorkers: 8}}
  both: {worker.maxReplicas: 2147483647}
  bad: {worker.replicas: 2147483647, worker.numOfHosts: 2147483647}
  good: {worker.replicas: 8}
  finds:
  - field: spec.workerGroupSpecs
    message: the cluster can have 4611686014132420609 workers (2147483647 × 2147483647 hosts in group "workers"), and the policy allows 8
    fix: lower replicas, or maxReplicas under autoscaling
- rule: limit-workers
  policy: {limits: {maxWorkers: 100}, overrides: [{namespaces: ["m*"], limits: {maxWorkers: 2}}, {namespaces: [other], limits: {maxWorkers: 1}}]}
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
  finds:
  - field: spec.workerGroupSpecs
    message: the cluster can have 3 workers (3 in group "workers"), and the policy allows 2 (set by overrides[0])
    fix: lower replicas, or maxReplicas under autoscaling
- rule: limit-workers
  policy:
    limits: {maxWorkers: 2}
    exceptions:
    - {rules: [limit-workers], objects: [{kind: RayCluster, name: "big-*"}], reason: a benchmark, expires: 2999-01-01}
    - {rules: [limit-workers], objects: [{name: train}], reason: a finished benchmark, expires: 2020-01-01}
  both: {worker.replicas: 3}
  good: {metadata.name: big-run}
  finds:
  - field: spec.workerGroupSpecs
    message: the cluster can have 3 workers (3 in group "workers"), and the policy allows 2
    fix: lower replicas, or maxReplicas under autoscaling
- rule: limit-workers
  policy: {limits: {maxWorkers: 2}, allowIgnore: [limit-workers]}
  both: {worker.replicas: 3}
  good: {metadata.annotations: {raygate.io/ignore: "replicas-clamped, limit-workers"}}
  finds:
  - field: spec.workerGroupSpecs
    message: the cluster can have 3 workers (3 in group "workers"), and the policy allows 2
    fix: lower replicas, or maxReplicas under autoscaling

- rule: limit-worker-groups
  policy: {limits: {maxWorkerGroups: 1}}
  bad: {"cluster.workerGroupSpecs[1]": {groupName: more, template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}
  finds:
  - field: spec.workerGroupSpecs
    message: the cluster has 2 worker groups, and the policy allows 1
    fix: merge or remove groups

- rule: limit-deadline
  kind: RayJob
  policy: &deadline {limits: {maxActiveDeadlineSeconds: 86400}}
  bad: {job.activeDeadlineSeconds: null}
  good: {job.activeDeadlineSeconds: 3600}
  finds:
  - field: spec.activeDeadlineSeconds
    message: the job has no deadline, and the policy allows at most 86400 seconds
    fix: set activeDeadlineSeconds
- rule: limit-deadline
  kind: RayCronJob
  policy: *deadline
  bad: {job.activeDeadlineSeconds: 86401}
  good: {job.activeDeadlineSeconds: 86400}
  finds:
  - field: spec.jobTemplate.spec.activeDeadlineSeconds
    message: the deadline is 86401 seconds, and the policy allows at most 86400
    fix: lower it

- rule: limit-ttl
  kind: RayJob
  policy: &ttl {limits: {maxTTLSecondsAfterFinished: 600}}
  bad: {job.ttlSecondsAfterFinished: 31536000}
  good: {job.ttlSecondsAfterFinished: 600}
  finds:
  - field: spec.ttlSecondsAfterFinished
    message: the finished job keeps its cluster for 31536000 seconds, and the policy allows at most 600
    fix: lower it
- rule: limit-ttl
  kind: RayCronJob
  policy: *ttl
  bad: {job.shutdownAfterJobFinishes: false}
  finds:
  - field: spec.jobTemplate.spec.shutdownAfterJobFinishes
    message: the finished job can keep its cluster for ever, and the policy allows at most 600 seconds
    fix: 'set shutdownAfterJobFinishes: true'
- rule: limit-ttl
  kind: RayJob
  policy: *ttl
  both: {job.shutdownAfterJobFinishes: false}
  bad: {job.deletionStrategy: {deletionRules: [&succeeded {policy: DeleteCluster, condition: {jobStatus: SUCCEEDED}}, {policy: DeleteCluster, condition: {jobStatus: FAILED}}]}}
  good: {job.deletionStrategy: {deletionRules: [*succeeded, {policy: DeleteSelf, condition: {jobDeploymentStatus: Failed, ttlSeconds: 600}}]}}
  finds:
  - field: spec.deletionStrategy
    message: the finished job can keep its cluster for ever, and the policy allows at most 600 seconds
    fix: write deletionRules that delete the cluster in time for jobStatus SUCCEEDED and for jobDeploymentStatus Failed

- rule: limit-required-label
  policy: {limits: {requiredLabels: [team]}}
  bad: {metadata.labels: null}
  good: {metadata.labels.team: search}
  finds:
  - field: metadata.labels.team
    message: the policy requires the label "team"
    fix: add it, with a value
