- rule: container-unit-slip
  bad: {workerRay.resources: {limits: {cpu: 1, memory: 900m}}}
  good: {workerRay.resources: {limits: {cpu: 1, memory: 900Mi}}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.limits.memory
    message: 900m is 0.9 bytes, since m means thousandths and not megabytes
    fix: write 900Mi
- rule: container-unit-slip
  bad: {workerRay.resources.requests: {memory: 2000m}}
  good: {workerRay.resources.requests: {memory: 1288490188800m}}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.containers[0].resources.requests.memory
    message: the amount is only 2 bytes, since a bare number counts bytes and m means thousandths
    fix: write the unit as Mi or Gi
- rule: container-unit-slip
  bad: {worker.template.spec.volumes: [{name: scratch, emptyDir: {sizeLimit: 500m}}]}
  good: {worker.template.spec.volumes: [{name: scratch, emptyDir: {sizeLimit: 500M}}]}
  finds:
  - field: spec.workerGroupSpecs[0].template.spec.volumes[0].emptyDir.sizeLimit
    message: 500m is 0.5 bytes, since m means thousandths and not megabytes
    fix: write 500Mi
