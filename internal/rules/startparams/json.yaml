- rule: autoscaler-resources-quoting
  both: &on {cluster.enableInTreeAutoscaling: true}
  bad: {worker.rayStartParams.resources: '''{"ssd": 1.0}'''}
  good: {worker.rayStartParams.resources: '''{"ssd": 1}'''}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: 'the autoscaler wants whole numbers in JSON with one quote at each end, and crashes on "''{\"ssd\": 1.0}''"'
    fix: 'keep single quotes around the JSON, inside the string: "''{\"ssd\": 1}''"'
- rule: autoscaler-resources-quoting
  both: *on
  bad: {worker.rayStartParams.resources: '{\"ssd\":1}'}
  good: {worker.rayStartParams.resources: '"{\"ssd\": 1}"'}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: the autoscaler wants whole numbers in JSON with one quote at each end, and crashes on "{\\\"ssd\\\":1}"
    fix: 'keep single quotes around the JSON, inside the string: "''{\"ssd\": 1}''"'

- rule: startparams-json-quoting
  bad: {worker.rayStartParams.resources: '{"ssd": 1}'}
  good: {worker.rayStartParams.resources: '''{"ssd": 1}'''}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: 'after bash has read it, "{\"ssd\": 1}" is not a JSON object, so `ray start` exits'
    fix: 'keep single quotes around the JSON, inside the string: "''{\"ssd\": 1}''"'
- rule: startparams-json-quoting
  bad: {worker.rayStartParams.resources: '"{"ssd":1}"'}
  good: {worker.rayStartParams.resources: '{\"ssd\":1}'}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: after bash has read it, "\"{\"ssd\":1}\"" is not a JSON object, so `ray start` exits
    fix: 'keep single quotes around the JSON, inside the string: "''{\"ssd\": 1}''"'
- rule: startparams-json-quoting
  bad: {head.rayStartParams.system-config: '{\"a\":1,\"b\":2}'}
  good: {head.rayStartParams.system-config: '"{\"a\": 1, \"b\": 2}"'}
  finds:
  - field: spec.headGroupSpec.rayStartParams.system-config
    message: after bash has read it, "{\\\"a\\\":1,\\\"b\\\":2}" is not a JSON object, so `ray start` exits
    fix: 'keep single quotes around the JSON, inside the string: "''{\"a\": 1, \"b\": 2}''"'
- rule: startparams-json-quoting
  both: {worker.rayStartParams.resources: '{"ssd": 1}'}
  good: {"workerRay.resources.limits[aws.amazon.com/neuroncore]": 4}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: 'after bash has read it, "{\"ssd\": 1}" is not a JSON object, so `ray start` exits'
    fix: 'keep single quotes around the JSON, inside the string: "''{\"ssd\": 1}''"'
- rule: startparams-json-quoting
  both: {workerRay.env: [{name: DISKS, value: "2"}]}
  bad: {worker.rayStartParams.resources: '''{"ssd": $DISKS}'''}
  good: {worker.rayStartParams.resources: '''{"ssd": $(DISKS)}'''}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.resources
    message: 'after bash has read it, "''{\"ssd\": $DISKS}''" is not a JSON object, so `ray start` exits'
    fix: 'keep single quotes around the JSON, inside the string: "''{\"name\": 1}''"'

- rule: startparams-missing-eval
  both:
    head.template.metadata.annotations: {ray.io/overwrite-container-cmd: "true"}
    head.rayStartParams.resources: '''{"ssd": 1}'''
  bad: {headRay.command: [bash, -c, $KUBERAY_GEN_RAY_START_CMD]}
  good: {headRay.command: [bash, -c, 'eval "$KUBERAY_GEN_RAY_START_CMD"']}
  finds:
  - field: spec.headGroupSpec.template.spec.containers[0].command
    message: without eval, the quotes and variables in "resources" reach `ray start` as they are, which breaks it
    fix: run eval "$KUBERAY_GEN_RAY_START_CMD"
