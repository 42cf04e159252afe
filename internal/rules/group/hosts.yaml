- rule: replicas-no-hosts
  bad: {worker.numOfHosts: 0}
  good: {worker.numOfHosts: 1}
  finds:
  - field: spec.workerGroupSpecs[0].numOfHosts
    message: numOfHosts is 0 and KubeRay multiplies replicas by it, so group "workers" gets no pods
    fix: remove it, or set it to 1
- rule: replicas-no-hosts
  kind: RayJob
  bad: {worker.numOfHosts: -1}
  good: {worker.numOfHosts: 0}
  finds:
  - field: spec.rayClusterSpec.workerGroupSpecs[0].numOfHosts
    message: numOfHosts is -1 and KubeRay multiplies replicas by it, so group "workers" gets no pods
    fix: remove it, or set it to 1
