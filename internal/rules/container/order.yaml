- rule: container-command-order
  bad: {headRay.command: [serve deploy app.yaml]}
  good: {headRay.command: ["( (until ray health-check; do sleep 2; done; serve deploy app.yaml) &)"]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: '`serve deploy` runs before `ray start`, when the pod is in no cluster yet, so it fails or hangs'
    fix: run it in the background, as in `(COMMAND &)`, after a loop that waits for `ray health-check`
- rule: container-command-order
  bad: {headRay.args: ["pip install gym && ray job submit --address http://localhost:8265 -- python a.py"]}
  good: {headRay.args: ["pip install gym && ray job submit --address=http://other:8265 -- python a.py"]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].args
    message: '`ray job` runs before `ray start`, when the pod is in no cluster yet, so it fails or hangs'
    fix: run it in the background, as in `(COMMAND &)`, after a loop that waits for `ray health-check`
- rule: container-command-order # A worker's head is already running.
  bad: {headRay.command: [ray, status]}
  good: {workerRay.command: [ray, status]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: '`ray status` runs before `ray start`, when the pod is in no cluster yet, so it fails or hangs'
    fix: run it in the background, as in `(COMMAND &)`, after a loop that waits for `ray health-check`
- rule: container-command-order
  bad: {workerRay.command: [/usr/sbin/sshd -D]}
  good: {workerRay.command: [/usr/sbin/sshd]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].command
    message: '`sshd -D` does not return, so the `ray start` after it never runs'
    fix: run it in the background, as in `(COMMAND &)`, or in a container of its own
- rule: container-command-order
  bad: {workerRay.command: ["pip install gym # for the tests"]}
  good: {workerRay.command: ["pip install 'git+https://example.com/gym#egg=gym'"]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].command
    message: the command ends in a comment, which swallows the `&& ray start` that KubeRay appends
    fix: remove the comment
- rule: container-command-order
  bad: {workerRay.command: [exec /setup.sh]}
  good: {workerRay.command: [exec 2>&1]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].command
    message: '`exec` replaces the shell, so the `ray start` after it never runs'
    fix: remove exec
- rule: container-command-order
  bad: {headRay.command: [bash, -c, "ray start --head --block && python app.py"]}
  good: {headRay.command: [bash, -c, "ray start --head --block || cat /tmp/ray/session_latest/logs/raylet.err; ray stop; exit 1"]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: '`ray start` has --block and does not return, so the commands after it never run'
    fix: end the start command in `&`, and the script in `wait`
- rule: container-command-order
  both: {head.template.metadata.annotations: &overwrite {ray.io/overwrite-container-cmd: "true"}, headRay.command: [bash, -lc, --]}
  bad: {headRay.args: ['eval "$KUBERAY_GEN_RAY_START_CMD"; python app.py']}
  good: {headRay.args: ['eval "$KUBERAY_GEN_RAY_START_CMD" & python app.py; wait']}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].args
    message: '`ray start` has --block and does not return, so the commands after it never run'
    fix: end the start command in `&`, and the script in `wait`
- rule: container-command-order
  both: {head.template.metadata.annotations: *overwrite, headRay.command: [bash, -c]}
  bad: {headRay.args: ['echo $KUBERAY_GEN_RAY_START_CMD; ray status; $KUBERAY_GEN_RAY_START_CMD']}
  good: {headRay.args: ['eval "${KUBERAY_GEN_RAY_START_CMD/--block/}"; python app.py']}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].args
    message: '`ray status` runs before `ray start`, when the pod is in no cluster yet, so it fails or hangs'
    fix: run it in the background, as in `(COMMAND &)`, after a loop that waits for `ray health-check`
- rule: container-command-order
  bad: {headRay.command: [bash, -c, "ray start --head; serve deploy app.yaml"]}
  good: {headRay.command: [bash, -c, "ray start --head; serve deploy app.yaml; sleep infinity"]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: '`ray start` has no --block and the commands after it all return, so the container exits'
    fix: end the script in `sleep infinity`

- rule: container-runs-too-soon
  bad: {headRay.lifecycle.postStart.exec.command: [serve, deploy, app.yaml]}
  good: {headRay.lifecycle.postStart.exec.command: [bash, -c, "until ray health-check; do sleep 2; done; serve deploy app.yaml"]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].lifecycle.postStart
    message: the hook runs `serve deploy` as the container starts, before Ray is up, and the kubelet kills the container when it fails
    fix: wait first, as in `until ray health-check; do sleep 2; done`
- rule: container-runs-too-soon
  bad: {headPod.initContainers: &wait [{name: wait, image: "rayproject/ray:2.54.0", command: [bash, -c, "until ray health-check; do sleep 2; done"]}]}
  good: {workerPod.initContainers: *wait}
  finds:
  - field: spec.headGroupSpec.template.spec.initContainers[0]
    message: init container "wait" runs `ray health-check`, but Ray starts only once it has succeeded, so the head never starts
    fix: move it to a sidecar, or to a RayJob
