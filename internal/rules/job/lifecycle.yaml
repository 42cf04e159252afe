- rule: job-suspend-without-shutdown
  kind: RayJob
  both: {job.suspend: true}
  bad: {job.shutdownAfterJobFinishes: false}
  good: {job.shutdownAfterJobFinishes: true}
  finds:
  - field: spec.shutdownAfterJobFinishes
    message: the job is suspended but keeps its cluster, so KubeRay refuses it
    fix: 'set shutdownAfterJobFinishes: true, or remove suspend'

- rule: job-suspend-with-selector
  kind: RayJob
  both: {job.clusterSelector: {ray.io/cluster: shared}, job.rayClusterSpec: null}
  bad: {job.suspend: true}
  finds:
  - field: spec.suspend
    message: KubeRay cannot suspend a job on a selected cluster, and refuses it
    fix: remove suspend

- rule: job-ttl-without-shutdown
  kind: RayJob
  both: {job.ttlSecondsAfterFinished: 600}
  bad: {job.shutdownAfterJobFinishes: false}
  good: {job.shutdownAfterJobFinishes: true}
  finds:
  - field: spec.ttlSecondsAfterFinished
    message: the job has a TTL but keeps its cluster, so KubeRay refuses it (KubeRay 1.8; this holds from 1.4 on)
    fix: 'set shutdownAfterJobFinishes: true, or remove the TTL'
- rule: job-ttl-without-shutdown
  kind: RayCronJob
  both: {job.ttlSecondsAfterFinished: 600}
  bad: {job.shutdownAfterJobFinishes: null}
  finds:
  - field: spec.jobTemplate.spec.ttlSecondsAfterFinished
    message: the job has a TTL but keeps its cluster, so KubeRay refuses it (KubeRay 1.8; this holds from 1.4 on)
    fix: 'set shutdownAfterJobFinishes: true, or remove the TTL'

- rule: job-number-out-of-range
  kind: RayJob
  bad: {job.activeDeadlineSeconds: 0}
  good: {job.activeDeadlineSeconds: 3600}
  finds:
  - field: spec.activeDeadlineSeconds
    message: activeDeadlineSeconds is 0, so KubeRay refuses the job
    fix: use 1 or more
- rule: job-number-out-of-range
  kind: RayJob
  bad: {job.ttlSecondsAfterFinished: -1}
  finds:
  - field: spec.ttlSecondsAfterFinished
    message: ttlSecondsAfterFinished is -1, so KubeRay refuses the job (KubeRay 1.8; this holds from 1.4 on)
    fix: use 0 or more

- rule: job-deletion-strategy
  kind: RayJob
  both: {job.deletionStrategy.deletionRules: [&delete {policy: DeleteCluster, condition: {jobStatus: SUCCEEDED}}]}
  bad: {job.shutdownAfterJobFinishes: true}
  good: {job.shutdownAfterJobFinishes: null}
  finds:
  - field: spec.deletionStrategy
    message: 'KubeRay refuses this: spec.shutdownAfterJobFinishes and spec.deletionStrategy.deletionRules are mutually exclusive'
    fix: change it as the message says; the operator would only say so after admission
- rule: job-deletion-strategy
  kind: RayJob
  both: {job.shutdownAfterJobFinishes: null}
  bad: {job.deletionStrategy.deletionRules: [*delete, *delete]}
  finds:
  - field: spec.deletionStrategy.deletionRules[1]
    message: 'KubeRay refuses this: duplicate rule for DeletionPolicyType ''DeleteCluster'' and JobStatus ''SUCCEEDED'''
    fix: change it as the message says; the operator would only say so after admission
- rule: job-deletion-strategy
  kind: RayJob
  policy: {kuberay: {version: "1.4", featureGates: {RayJobDeletionPolicy: true}}}
  both: {job.deletionPolicy: DeleteNone}
  good: {job.shutdownAfterJobFinishes: null}
  finds:
  - field: spec.deletionPolicy
    message: KubeRay refuses DeleteNone beside shutdownAfterJobFinishes
    fix: remove one of them

- rule: lifecycle-cluster-left-running
  kind: RayJob
  noMutate: true
  bad: {job.shutdownAfterJobFinishes: null}
  good: {job.shutdownAfterJobFinishes: false}
  finds:
  - field: spec.shutdownAfterJobFinishes
    message: the cluster keeps running, and holding its nodes, after the job ends
    fix: 'set shutdownAfterJobFinishes: true, or annotate the job with raygate.io/keep-cluster: "true"'
- rule: lifecycle-cluster-left-running
  kind: RayCronJob
  both: {job.shutdownAfterJobFinishes: null}
  good: {spec.jobTemplate.metadata.annotations: {raygate.io/keep-cluster: "true"}}
  finds:
  - field: spec.jobTemplate.spec.shutdownAfterJobFinishes
    message: the cluster keeps running, and holding its nodes, after the job ends
    fix: 'set shutdownAfterJobFinishes: true, or annotate the job with raygate.io/keep-cluster: "true"'

- rule: cron-schedule
  kind: RayCronJob
  bad: {spec.schedule: "0 0 3 * * *"}
  good: {spec.schedule: "0 3 * * *"}
  finds:
  - field: spec.schedule
    message: 'KubeRay refuses this: invalid cron schedule: expected exactly 5 fields, found 6: [0 0 3 * * *]'
    fix: write five cron fields, such as "0 3 * * *"
- rule: cron-schedule
  kind: RayCronJob
  bad: {spec.timeZone: Europe/Pariss}
  good: {spec.timeZone: Europe/Paris}
  finds:
  - field: spec.timeZone
    message: 'KubeRay refuses this: invalid time zone: unknown time zone Europe/Pariss'
    fix: use a name from the tz database, such as Europe/Paris

- rule: job-cluster-suspended
  kind: RayJob
  bad: {cluster.suspend: true}
  good: {job.suspend: true}
  finds:
  - field: spec.rayClusterSpec.suspend
    message: the job's cluster is created suspended and never resumed, so the job stays initializing
    fix: remove it; to hold the job back, set the job's own suspend
