- rule: job-mode-unknown
  kind: RayJob
  bad: {job.submissionMode: HttpMode}
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.submissionMode
    message: '"HttpMode" is not a submission mode, so the job is never submitted'
    fix: did you mean "HTTPMode"?
- rule: job-mode-unknown
  kind: RayJob
  policy: {kuberay: {version: "1.4"}}
  bad: {job.submissionMode: SidecarMode}
  finds:
  - field: spec.submissionMode
    message: '"SidecarMode" is not a submission mode, so the job is never submitted (KubeRay 1.4; this holds before 1.5)'
    fix: use K8sJobMode, or upgrade KubeRay
- rule: job-mode-unknown
  kind: RayJob
  policy: {kuberay: {version: "1.2"}}
  bad: {job.submissionMode: InteractiveMode}
  good: {job.submissionMode: UserMode}
  finds:
  - field: spec.submissionMode
    message: '"InteractiveMode" is not a submission mode, so the job is never submitted (KubeRay 1.2; this holds before 1.3)'
    fix: use K8sJobMode or HTTPMode, or upgrade KubeRay
- rule: job-mode-unknown
  kind: RayJob
  bad: {job.submissionMode: UserMode}
  finds:
  - field: spec.submissionMode
    message: '"UserMode" is not a submission mode, so the job is never submitted (KubeRay 1.8; this holds from 1.3 on)'
    fix: use InteractiveMode

- rule: job-mode-conflict
  kind: RayJob
  both: {job.submissionMode: InteractiveMode}
  bad: {job.backoffLimit: 2}
  finds:
  - field: spec.backoffLimit
    message: KubeRay refuses backoffLimit with InteractiveMode (KubeRay 1.8; this holds from 1.4 on)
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
- rule: job-mode-conflict
  kind: RayJob
  both: {job.clusterSelector: &selector {ray.io/cluster: shared}, job.rayClusterSpec: null, job.shutdownAfterJobFinishes: null}
  bad: {job.backoffLimit: 2}
  finds:
  - field: spec.backoffLimit
    message: KubeRay refuses backoffLimit with clusterSelector (KubeRay 1.8; this holds from 1.6 on)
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
- rule: job-metadata-version
  kind: RayJob
  policy: {kuberay: {version: "1.6"}}
  both: {job.metadata: {owner: search}}
  bad: {cluster.rayVersion: null}
  finds:
  - field: spec.metadata
    message: metadata needs a rayVersion, so KubeRay never builds the submitter (KubeRay 1.6; this holds before 1.7)
    fix: set rayVersion, or remove metadata
- rule: job-metadata-version
  kind: RayJob
  policy: {rules: {submitter-command: ignore}}
  both:
    job.metadata: {owner: search}
    job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit, image: "rayproject/ray:2.54.0", command: [python, submit.py]}]}
  bad: {cluster.rayVersion: nightly}
  finds:
  - field: spec.metadata
    message: metadata needs a rayVersion of 2.6.0 or later, not "nightly", so KubeRay never builds the submitter (KubeRay 1.8; this holds from 1.5 on)
    fix: write rayVersion as a plain version, or remove metadata

- rule: job-metadata-selector
  kind: RayJob
  policy: {kuberay: {version: "1.4"}}
  both: &selecting {job.clusterSelector: *selector, job.rayClusterSpec: null, job.shutdownAfterJobFinishes: null}
  bad: {job.metadata: {owner: search}}
  finds:
  - field: spec.metadata
    message: metadata beside clusterSelector crashes the operator, so the job is never submitted (KubeRay 1.4; this holds before 1.5)
    fix: remove metadata, or use HTTPMode
- rule: job-metadata-selector
  kind: RayJob
  policy: {kuberay: {version: "1.6"}}
  setting: *selecting
  both: {job.metadata: {owner: search}}
  good: {job.submissionMode: HTTPMode}
  finds:
  - severity: warning
    field: spec.metadata
    message: KubeRay drops the metadata of a job with clusterSelector (KubeRay 1.6; this holds before 1.7)
    fix: remove metadata, or use HTTPMode

- rule: job-metadata-expansion
  kind: RayJob
  both: {job.metadata: {budget: $500}}
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.metadata.budget
    message: the submitter's shell expands "$5" before Ray sees it (KubeRay 1.8; this holds from 1.3 on)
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
    message: '"nightly run" goes unquoted into the submitter''s shell, which breaks the command (KubeRay 1.8; this holds from 1.3 on)'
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
