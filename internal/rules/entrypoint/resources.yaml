- rule: entrypoint-resources
  kind: RayJob
  bad: {job.entrypointResources: '{"CPU": 1}'}
  good: {job.entrypointNumCpus: 1}
  finds:
  - field: spec.entrypointResources
    message: '"CPU" is not a custom resource, so Ray refuses the job'
    fix: use entrypointNumCpus or entrypointNumGpus, or remove it
- rule: entrypoint-resources
  kind: RayJob
  bad: {job.entrypointResources: "{ssd: 1}"}
  finds:
  - field: spec.entrypointResources
    message: '"{ssd: 1}" is not a JSON object of numbers, so submission fails'
    fix: 'write it as {"name": 1}, with no quotes or backslashes around it'
- rule: entrypoint-resources
  kind: RayJob
  both: {"workerRay.resources.limits[nvidia.com/gpu]": 2}
  bad: {job.entrypointNumGpus: 1.5}
  good: {job.entrypointNumGpus: 0.5}
  finds:
  - field: spec.entrypointNumGpus
    message: Ray shares only a single GPU, so it refuses 1.5
    fix: use a whole number, or a fraction below 1

- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {worker.replicas: 2, "workerRay.resources.limits[nvidia.com/gpu]": 1}
  bad: {job.entrypointNumGpus: 2}
  good: {job.entrypointNumGpus: 1}
  finds:
  - field: spec.entrypointNumGpus
    message: no single pod has 2 "GPU", so the job stays pending until Ray fails it after 15 minutes
    fix: ask for no more than one pod has; the job's tasks and actors reserve their own
- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {job.entrypointResources: '{"ssd": 1}'}
  good: {worker.resources: {ssd: "1"}}
  finds:
  - field: spec.entrypointResources
    message: no single pod has 1 "ssd", so the job stays pending until Ray fails it after 15 minutes
    fix: ask for no more than one pod has; the job's tasks and actors reserve their own
- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {job.entrypointNumCpus: 4, worker.rayStartParams.num-cpus: "4", worker.replicas: 0, worker.minReplicas: 0}
  good: {cluster.enableInTreeAutoscaling: true}
  finds:
  - rule: replicas-zero
    field: spec.rayClusterSpec.workerGroupSpecs[0].replicas
    message: replicas is 0 or unset and autoscaling is off, so no worker ever starts
    fix: 'set replicas, or enableInTreeAutoscaling: true'
  - field: spec.entrypointNumCpus
    message: no single pod has 4 "CPU", so the job stays pending until Ray fails it after 15 minutes
    fix: ask for no more than one pod has; the job's tasks and actors reserve their own
- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {job.entrypointNumCpus: 2}
  good: {workerRay.resources: null}
  finds:
  - field: spec.entrypointNumCpus
    message: no single pod has 2 "CPU", so the job stays pending until Ray fails it after 15 minutes
    fix: ask for no more than one pod has; the job's tasks and actors reserve their own
