- rule: pod-restart-policy
  kind: RayJob
  both: {job.submitterPodTemplate.spec.containers: [{name: submitter, image: "rayproject/ray:2.54.0"}]}
  bad: {job.submitterPodTemplate.spec.restartPolicy: Always}
  good: {job.submitterPodTemplate.spec.restartPolicy: Never}
  finds:
  - field: spec.submitterPodTemplate.spec.restartPolicy
    message: a Job's pod cannot have restartPolicy Always, so the API server will refuse the submitter
    fix: use Never

- rule: pod-setting-invalid
  bad: {workerRay.imagePullPolicy: always}
  good: {workerRay.imagePullPolicy: Always}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].imagePullPolicy
    message: '"always" is not a valid pull policy, so the API server will refuse the pod'
    fix: write Always
- rule: pod-setting-invalid
  kind: RayJob
  bad: {job.submitterConfig.backoffLimit: -1}
  good: {job.submitterConfig.backoffLimit: 0}
  finds:
  - field: spec.submitterConfig.backoffLimit
    message: the backoff limit is out of range, so the API server will refuse the submitter
    fix: use a number from 0 to 2147483647, not -1
