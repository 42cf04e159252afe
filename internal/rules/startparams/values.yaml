- rule: startparams-unknown-option
  bad: {worker.rayStartParams.num_cpus: "1"}
  good: {worker.rayStartParams.num-cpus: "1"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.num_cpus
    message: '`ray start` has no option "num_cpus", so the container exits'
    fix: did you mean "num-cpus"?
- rule: startparams-unknown-option
  bad: {head.rayStartParams.redis-max-memory: "1000000000"}
  good: {head.rayStartParams.redis-max-memory: "false"}
  finds:
  - field: spec.headGroupSpec.rayStartParams.redis-max-memory
    message: redis-max-memory was removed from `ray start` between Ray 2.39 and 2.52, and the container exits without it
    fix: remove it
- rule: startparams-unknown-option
  both: {cluster.rayVersion: "2.56.0", headRay.image: "rayproject/ray:2.56.0", workerRay.image: "rayproject/ray:2.56.0"}
  bad: {head.rayStartParams.later-option: "1"}
  finds:
  - severity: warning
    field: spec.headGroupSpec.rayStartParams.later-option
    message: '`ray start` has no option "later-option", so the container exits'
    fix: remove it; see `ray start --help`

- rule: startparams-value
  bad: {worker.rayStartParams.num-cpus: 1000m}
  good: {worker.rayStartParams.num-cpus: "1"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.num-cpus
    message: num-cpus takes a whole number, 0 or more, not "1000m", so `ray start` exits
    fix: write "1"
- rule: startparams-value
  bad: {head.rayStartParams: {memory: "1e9", no-monitor: "1", log-style: plain, include-dashboard: maybe, num-gpus: "true", temp-dir: tmp}}
  good: {head.rayStartParams: {memory: "1_000_000_000", block: "1", no-monitor: "TRUE", include-dashboard: "true", num-cpus: $CPUS, node-ip-address: "$(hostname -i)"}}
  finds:
  - field: spec.headGroupSpec.rayStartParams.memory
    message: memory takes a whole number, 0 or more, not "1e9", so `ray start` exits
    fix: write "1000000000"
  - field: spec.headGroupSpec.rayStartParams.no-monitor
    message: no-monitor takes "true" or "false", not "1", so `ray start` exits
    fix: write "true" or "false"
  - field: spec.headGroupSpec.rayStartParams.log-style
    message: log-style takes one of auto, record, pretty, not "plain", so `ray start` exits
    fix: write one of auto, record, pretty
  - field: spec.headGroupSpec.rayStartParams.include-dashboard
    message: include-dashboard takes "true" or "false", not "maybe", so `ray start` exits
    fix: write "true" or "false"
  - field: spec.headGroupSpec.rayStartParams.num-gpus
    message: num-gpus takes a whole number, 0 or more, not "true", so `ray start` exits
    fix: write a whole number, 0 or more
  - field: spec.headGroupSpec.rayStartParams.temp-dir
    message: temp-dir takes an absolute path, not "tmp", so `ray start` exits
    fix: write an absolute path
- rule: startparams-value
  policy: {kuberay: {version: "1.6"}}
  bad: {head.rayStartParams.include-log-monitor: "true", worker.rayStartParams.include-log-monitor: "false"}
  good: {head.rayStartParams.include-log-monitor: "1"}
  finds:
  - field: spec.headGroupSpec.rayStartParams.include-log-monitor
    message: KubeRay passes include-log-monitor without its value, so `ray start` exits (KubeRay 1.6; this holds before 1.7)
    fix: write "1"
  - severity: warning
    field: spec.workerGroupSpecs[0].rayStartParams.include-log-monitor
    message: KubeRay leaves include-log-monitor out, so the log monitor stays on (KubeRay 1.6; this holds before 1.7)
    fix: write "0"

- rule: startparams-head-only
  bad: {worker.rayStartParams.include-dashboard: "false"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.include-dashboard
    message: include-dashboard is for the head only, so `ray start` fails on these workers
    fix: remove it from the worker group

- rule: startparams-shell-split
  bad: {worker.rayStartParams.node-name: gpu node}
  good: {worker.rayStartParams.node-name: "'gpu node'"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.node-name
    message: the value goes unquoted into bash, which splits it or cannot parse it, so `ray start` fails
    fix: 'put single quotes inside the string: "''a b''"'

- rule: startparams-isolation-off
  both: {worker.rayStartParams.system-reserved-cpu: "1.5"}
  good: {worker.rayStartParams.enable-resource-isolation: "true"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.system-reserved-cpu
    message: system-reserved-cpu is set without resource isolation, so `ray start` exits
    fix: 'add enable-resource-isolation: "true", or remove it'

- rule: startparams-dashboard-unreachable
  kind: RayJob
  bad: {head.rayStartParams.dashboard-host: 127.0.0.1}
  good: {head.rayStartParams.dashboard-host: 0.0.0.0}
  finds:
  - field: spec.rayClusterSpec.headGroupSpec.rayStartParams.dashboard-host
    message: the dashboard listens only on "127.0.0.1", so neither KubeRay nor a submitter can reach it
    fix: remove dashboard-host, which KubeRay sets to 0.0.0.0
- rule: startparams-dashboard-unreachable
  kind: RayService
  bad: {head.rayStartParams.include-dashboard: "false"}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.rayStartParams.include-dashboard
    message: without the dashboard there is no API for jobs, Serve or KubeRay's probes
    fix: remove include-dashboard

- rule: startparams-block-ignored
  bad: {head.rayStartParams.block: "false"}
  good: {head.rayStartParams.block: "true"}
  finds:
  - field: spec.headGroupSpec.rayStartParams.block
    message: KubeRay passes --block all the same, so `ray start` never returns and nothing after it runs
    fix: remove it; a program that runs beside Ray needs `ray start` in the background, or a container of its own
