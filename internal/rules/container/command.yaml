- rule: container-command-syntax
  bad: {workerRay.args: ["pip install numpy;"]}
  good: {workerRay.args: [pip install numpy]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].args
    message: KubeRay joins the command and its args with spaces and adds `&& ray start`, and bash cannot parse the result
    fix: write one line of shell that does not end in ';', '&' or a line break
- rule: container-command-syntax
  bad: {workerRay.args: ["pip install numpy\n"]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].args
    message: KubeRay joins the command and its args with spaces and adds `&& ray start`, and bash cannot parse the result
    fix: write one line of shell that does not end in ';', '&' or a line break

- rule: container-command
  bad: {workerRay.command: [bash, -c, pip install numpy]}
  good: {workerRay.command: [pip install numpy]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].command
    message: KubeRay joins the command and its args without quotes, so `-c` gets only the first word of the script
    fix: 'drop the shell and its -c: KubeRay runs the rest in bash'
- rule: container-command
  bad: {workerRay.command: [sleep, infinity]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].command
    message: KubeRay runs `ray start` after this command, which never ends
    fix: remove the command
- rule: container-command
  bad: {headRay.command: [bash, -c, ray start --head]}
  good: {headRay.command: [bash, -c, ray start --head --block]}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: '`ray start` returns at once without --block, so the container exits'
    fix: add --block
- rule: container-command
  both: {headRay.command: [bash, -c, ray start --head --block]}
  bad: {head.rayStartParams.no-such-option: "1"}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: the command starts Ray by itself, so rayStartParams has no effect
    fix: run eval "$KUBERAY_GEN_RAY_START_CMD", or empty rayStartParams
