- rule: job-no-cluster
  kind: RayJob
  bad: {job.rayClusterSpec: null}

- rule: job-selector-invalid
  kind: RayJob
  both: {job.rayClusterSpec: null}
  bad: {job.clusterSelector: {app: shared}}
  good: {job.clusterSelector: &selector {ray.io/cluster: shared}}

- rule: job-cluster-not-found
  kind: RayJob
  context:
  - apiVersion: ray.io/v1
    kind: RayCluster
    metadata: {name: shared, namespace: ml}
    spec: {headGroupSpec: {template: {spec: {containers: [{name: ray, image: "rayproject/ray:2.54.0"}]}}}}
  both: {job.rayClusterSpec: null}
  bad: {job.clusterSelector: {ray.io/cluster: shard}}
  good: {job.clusterSelector: *selector}

- rule: job-cluster-spec-unused
  kind: RayJob
  bad: {job.clusterSelector: *selector}
  good: &selects {job.clusterSelector: *selector, job.rayClusterSpec: null}

- rule: job-suspend-without-shutdown
  kind: RayJob
  both: {job.suspend: true}
  bad: {job.shutdownAfterJobFinishes: false}
  good: {job.shutdownAfterJobFinishes: true}

- rule: job-suspend-with-selector
  kind: RayJob
  both: *selects
  bad: {job.suspend: true}

- rule: job-ttl-without-shutdown
  kind: RayJob
  both: {job.ttlSecondsAfterFinished: 600}
  bad: {job.shutdownAfterJobFinishes: false}
  good: {job.shutdownAfterJobFinishes: true}
- rule: job-ttl-without-shutdown
  kind: RayCronJob
  both: {job.ttlSecondsAfterFinished: 600}
  bad: {job.shutdownAfterJobFinishes: null}

- rule: job-number-out-of-range
  kind: RayJob
  bad: {job.activeDeadlineSeconds: 0}
  good: {job.activeDeadlineSeconds: 3600}

- rule: job-mode-unknown
  kind: RayJob
  bad: {job.submissionMode: HttpMode}
  good: {job.submissionMode: HTTPMode}

- rule: job-mode-conflict
  kind: RayJob
  both: {job.submissionMode: InteractiveMode}
  bad: {job.backoffLimit: 2}
- rule: job-mode-conflict
  kind: RayJob
  both: {job.submissionMode: SidecarMode}
  bad: {job.submitterConfig.backoffLimit: 1, headPod.restartPolicy: Always}

- rule: job-deletion-strategy
  kind: RayJob
  both: {job.deletionStrategy.deletionRules: [&delete {policy: DeleteCluster, condition: {jobStatus: SUCCEEDED}}]}
  bad: {job.shutdownAfterJobFinishes: true}
  good: {job.shutdownAfterJobFinishes: null}
- rule: job-deletion-strategy
  kind: RayJob
  both: {job.shutdownAfterJobFinishes: null}
  bad: {job.deletionStrategy.deletionRules: [*delete, *delete]}
  says: deletionRules[1]

- rule: job-metadata-version
  kind: RayJob
  both: {job.metadata: {owner: search}}
  bad: {cluster.rayVersion: nightly}
  good: {cluster.rayVersion: "2.54.0"}

- rule: job-metadata-expansion
  kind: RayJob
  both: {job.metadata: {budget: $500}}
  good: {job.submissionMode: HTTPMode}

- rule: job-id-reused
  kind: RayJob
  both: *selects
  bad: {job.jobId: nightly}

- rule: job-id-invalid
  kind: RayJob
  bad: {job.jobId: nightly run}
  good: {job.jobId: nightly-run}

- rule: job-log-tail-lost
  kind: RayJob
  policy: {rules: {job-log-tail-lost: warning}}
  both: {cluster.rayVersion: null, cluster.workerGroupSpecs: null}
  bad: {headRay.image: "rayproject/ray:2.45.0"}
  good: {headRay.image: "rayproject/ray:2.46.0"}
  severity: warning

- rule: lifecycle-cluster-left-running
  kind: RayJob
  bad: {job.shutdownAfterJobFinishes: false}
  good: {job.shutdownAfterJobFinishes: true}
- rule: lifecycle-cluster-left-running
  kind: RayCronJob
  both: {job.shutdownAfterJobFinishes: null}
  good: {spec.jobTemplate.metadata.annotations: {raygate.io/keep-cluster: "true"}}

- rule: cron-schedule
  kind: RayCronJob
  bad: {spec.schedule: "0 0 3 * * *"}
  good: {spec.schedule: "0 3 * * *"}
- rule: cron-schedule
  kind: RayCronJob
  bad: {spec.timeZone: Europe/Pariss}
  good: {spec.timeZone: Europe/Paris}

- rule: submitter-no-image
  kind: RayJob
  noMutate: true
  bad: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit}]}}
  good: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [&submit {name: submit, image: "rayproject/ray:2.54.0"}]}}
- rule: submitter-no-image
  kind: RayJob
  bad: {job.submitterPodTemplate.spec.containers: []}
  good: {job.submitterPodTemplate.spec.containers: [{name: submit}]}
- rule: submitter-no-image
  kind: RayCronJob
  both: {job.submitterPodTemplate.spec.containers: [{name: submit}]}
  bad: *selects

- rule: submitter-no-restart-policy
  kind: RayJob
  noMutate: true
  both: {job.submitterPodTemplate.spec.containers: [*submit]}
  good: {job.submitterPodTemplate.spec.restartPolicy: Never}

- rule: submitter-no-pull-secret
  kind: RayJob
  both: {headPod.imagePullSecrets: &secrets [{name: registry}], job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [*submit]}}
  good: {job.submitterPodTemplate.spec.imagePullSecrets: *secrets}

- rule: submitter-command
  kind: RayJob
  both: {job.entrypoint: python train.py, job.submitterPodTemplate.spec.containers: [{name: submit}]}
  bad: {"job.submitterPodTemplate.spec.containers[0].command": [ray, job, list]}
- rule: submitter-command
  kind: RayJob
  bad: {job.submitterPodTemplate.spec.containers: [{name: submit, image: "busybox:1"}]}
  good: {job.submitterPodTemplate.spec.containers: [{name: submit, command: [/submit], args: [--, python, train.py]}]}

- rule: job-cluster-suspended
  kind: RayJob
  bad: {cluster.suspend: true}
  good: {job.suspend: true}
