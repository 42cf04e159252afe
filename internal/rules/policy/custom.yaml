# Custom rules have no place in the reference, but are held to both front ends like the rest.
- rule: few-workers
  kind: RayJob
  policy:
    kueue: {queues: {ml: batch}}
    custom:
    - id: few-workers
      expression: queue != 'batch' || totals.workers <= 2 && groups.all(g, g.resources.cpu <= 1) && semver(rayVersion).minor() == 54
      message: the batch queue takes two small workers
    - {id: suspended, expression: "object.spec.suspend && object.metadata.labels.size() == 1", message: the job runs at once}
  bad: {worker.replicas: 3}
  good: {worker.replicas: 2}
  finds:
  - severity: error
    field: spec
    message: the batch queue takes two small workers
    fix: change the object to meet the policy's rule
