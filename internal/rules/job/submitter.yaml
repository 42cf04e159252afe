- rule: submitter-no-image
  kind: RayJob
  noMutate: true
  bad: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [{name: submit}]}}
  good: {job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [&submit {name: submit, image: "rayproject/ray:2.54.0"}]}}
  finds:
  - field: spec.submitterPodTemplate.spec.containers[0].image
    message: submitter container "submit" has no image and inherits none, so the job is never submitted
    fix: set it to the head's image
- rule: submitter-no-image
  kind: RayJob
  bad: {job.submitterPodTemplate.spec.containers: []}
  good: {job.submitterPodTemplate.spec.containers: [{name: submit}]}
  finds:
  - field: spec.submitterPodTemplate.spec.containers
    message: the submitter template has no container, so the job is never submitted
    fix: add a container, or remove the template
- rule: submitter-no-image
  kind: RayCronJob
  both: {job.submitterPodTemplate.spec.containers: [{name: submit}]}
  bad: {job.clusterSelector: {ray.io/cluster: shared}, job.rayClusterSpec: null}
  finds:
  - field: spec.jobTemplate.spec.submitterPodTemplate.spec.containers[0].image
    message: submitter container "submit" has no image and inherits none, so the job is never submitted
    fix: set it to the head's image

- rule: submitter-no-restart-policy
  kind: RayJob
  noMutate: true
  both: {job.submitterPodTemplate.spec.containers: [*submit]}
  good: {job.submitterPodTemplate.spec.restartPolicy: Never}
  finds:
  - field: spec.submitterPodTemplate.spec.restartPolicy
    message: the submitter template has no restartPolicy, so its Job is refused while the cluster runs idle
    fix: 'set restartPolicy: Never'

- rule: submitter-no-pull-secret
  kind: RayJob
  both: {headPod.imagePullSecrets: &secrets [{name: registry}], job.submitterPodTemplate.spec: {restartPolicy: Never, containers: [*submit]}}
  good: {job.submitterPodTemplate.spec.imagePullSecrets: *secrets}
  finds:
  - field: spec.submitterPodTemplate.spec.imagePullSecrets
    message: the submitter has the head's image but not its imagePullSecrets, so it cannot start on a node that lacks the image
    fix: give submitterPodTemplate the same imagePullSecrets

- rule: submitter-command
  kind: RayJob
  both: {job.entrypoint: python train.py, job.submitterPodTemplate.spec.containers: [{name: submit}]}
  bad: {"job.submitterPodTemplate.spec.containers[0].command": [ray, job, list]}
  finds:
  - field: spec.submitterPodTemplate.spec.containers[0].command
    message: the submitter's own command replaces KubeRay's, so the job's entrypoint and runtimeEnvYAML are not used
    fix: remove the command, or put everything into it
- rule: submitter-command
  kind: RayJob
  bad: {job.submitterPodTemplate.spec.containers: [{name: submit, image: "busybox:1"}]}
  good: {job.submitterPodTemplate.spec.containers: [{name: submit, command: [/submit], args: [--, python, train.py]}]}
  finds:
  - field: spec.submitterPodTemplate.spec.containers[0].image
    message: KubeRay runs the Ray CLI in this container, and "busybox:1" has none
    fix: use the head's image
