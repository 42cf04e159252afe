- rule: startparams-port-clash
  bad: {head.rayStartParams.object-manager-port: "15000"}
  good: {head.rayStartParams.object-manager-port: "8076"}
  finds:
  - field: spec.headGroupSpec.rayStartParams.object-manager-port
    message: object-manager-port 15000 lies among the workers' ports (10002-19999 by default), so `ray start` exits
    fix: move the port, or the range with min-worker-port and max-worker-port
- rule: startparams-port-clash
  bad: {head.rayStartParams.node-manager-port: "6379"}
  good: {worker.rayStartParams.node-manager-port: "6379"}
  finds:
  - field: spec.headGroupSpec.rayStartParams.node-manager-port
    message: port and node-manager-port are both 6379, so `ray start` exits
    fix: give each its own port
- rule: startparams-port-clash
  bad: {worker.rayStartParams.min-worker-port: "8000"}
  good: {worker.rayStartParams: {min-worker-port: "0", max-worker-port: "0", object-manager-port: "15000"}}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.min-worker-port
    message: dashboard-port 8265 lies among the workers' ports (10002-19999 by default), so `ray start` exits
    fix: move the port, or the range with min-worker-port and max-worker-port
  - field: spec.workerGroupSpecs[0].rayStartParams.min-worker-port
    message: metrics-export-port 8080 lies among the workers' ports (10002-19999 by default), so `ray start` exits
    fix: move the port, or the range with min-worker-port and max-worker-port
  - field: spec.workerGroupSpecs[0].rayStartParams.min-worker-port
    message: ray-client-server-port 10001 lies among the workers' ports (10002-19999 by default), so `ray start` exits
    fix: move the port, or the range with min-worker-port and max-worker-port

- rule: startparams-port-range
  bad: {worker.rayStartParams: {min-worker-port: "30000"}}
  good: {worker.rayStartParams: {min-worker-port: "30000", max-worker-port: "30999"}}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.min-worker-port
    message: the workers' ports run from 30000 to 19999, so `ray start` exits
    fix: set max-worker-port above min-worker-port
- rule: startparams-port-range
  bad: {worker.rayStartParams.worker-port-list: 10002-10010}
  good: {worker.rayStartParams.worker-port-list: "10002,10003"}
  finds:
  - field: spec.workerGroupSpecs[0].rayStartParams.worker-port-list
    message: '"10002-10010" is not a list of different ports from 1024 to 65535, so `ray start` exits'
    fix: list each port once, with commas between them
