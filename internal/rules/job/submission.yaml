- rule: job-mode-unknown
  kind: RayJob
  bad: {job.submissionMode: HttpMode}
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.submissionMode
    message: '"HttpMode" is not a submission mode, so the job is never submitted'
    fix: did you mean "HTTPMode"?

- rule: job-mode-conflict
  kind: RayJob
  both: {job.submissionMode: InteractiveMode}
  bad: {job.backoffLimit: 2}
  finds:
  - field: spec.backoffLimit
    message: KubeRay refuses backoffLimit with InteractiveMode
    fix: remove one of them
- rule: job-mode-conflict
  kind: RayJob
  both: {job.submissionMode: SidecarMode}
  bad: {job.submitterConfig.backoffLimit: 1, headPod.restartPolicy: Always}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.template.spec.restartPolicy
    message: KubeRay refuses restartPolicy with SidecarMode, unless it is Never
    fix: remove one of them
  - field: spec.submitterConfig
    message: KubeRay refuses submitterConfig with SidecarMode
    fix: remove one of them

- rule: job-metadata-version
  kind: RayJob
  both: {job.metadata: {owner: search}}
  bad: {cluster.rayVersion: nightly}
  good: {cluster.rayVersion: "2.54.0"}
  finds:
  - field: spec.metadata
    message: metadata needs a rayVersion of 2.6.0 or later, not "nightly", so KubeRay never builds the submitter
    fix: write rayVersion as a plain version, or remove metadata

- rule: job-metadata-expansion
  kind: RayJob
  both: {job.metadata: {budget: $500}}
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.metadata.budget
    message: the submitter's shell expands "$5" before Ray sees it
    fix: remove it, or use HTTPMode

- rule: job-id-reused
  kind: RayJob
  both: {job.clusterSelector: {ray.io/cluster: shared}, job.rayClusterSpec: null}
  bad: {job.jobId: nightly}
  finds:
  - field: spec.jobId
    message: once the shared cluster has a job "nightly", its result is reported again and nothing runs
    fix: remove jobId, so that each run gets its own

- rule: job-id-invalid
  kind: RayJob
  bad: {job.jobId: nightly run}
  good: {job.jobId: nightly-run}
  finds:
  - field: spec.jobId
    message: '"nightly run" goes unquoted into the submitter''s shell, which breaks the command'
    fix: use only letters, digits, '-', '_' and '.'

- rule: job-log-tail-lost
  kind: RayJob
  policy: {rules: {job-log-tail-lost: warning}}
  both: {cluster.rayVersion: null, cluster.workerGroupSpecs: null}
  bad: {headRay.image: "rayproject/ray:2.45.0"}
  good: {headRay.image: "rayproject/ray:2.46.0"}
  finds:
  - severity: warning
    field: spec.submissionMode
    message: on Ray 2.45.0 the submitter can lose the last lines of the job's log
    fix: use Ray 2.46 or later
