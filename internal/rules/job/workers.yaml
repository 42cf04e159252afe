- rule: job-before-workers
  kind: RayJob
  both: {"workerRay.resources.limits[nvidia.com/gpu]": 1}
  bad: {job.submissionMode: SidecarMode}
  good: {job.submissionMode: K8sJobMode}
  finds:
  - field: spec.submissionMode
    message: SidecarMode submits the job as soon as the head is up, so it starts before the workers with GPUs have joined, and code that looks for GPUs finds none
    fix: use K8sJobMode, which waits for the workers, or have the code wait for them
- rule: job-before-workers
  kind: RayJob
  both: {job.submissionMode: SidecarMode, "workerRay.resources.limits[nvidia.com/gpu]": 1}
  good: {job.entrypointNumGpus: 1}
  finds:
  - field: spec.submissionMode
    message: SidecarMode submits the job as soon as the head is up, so it starts before the workers with GPUs have joined, and code that looks for GPUs finds none
    fix: use K8sJobMode, which waits for the workers, or have the code wait for them
- rule: job-before-workers
  kind: RayJob
  both: {job.entrypoint: python -m verl.trainer.main_ppo trainer.nnodes=2, head.rayStartParams.num-cpus: "0", worker.replicas: 2}
  bad: {job.submissionMode: SidecarMode}
  finds:
  - field: spec.submissionMode
    message: SidecarMode submits the job as soon as the head is up, so the entrypoint counts the nodes before the workers have joined
    fix: use K8sJobMode, which waits for the workers
- rule: job-before-workers
  kind: RayJob
  both: {job.entrypoint: python -m verl.trainer.main_ppo trainer.nnodes=2, cluster.enableInTreeAutoscaling: true}
  bad: {worker.replicas: 0, worker.minReplicas: 0}
  good: {worker.replicas: 2, worker.minReplicas: 2}
  finds:
  - field: spec.entrypoint
    message: the entrypoint expects several nodes as it starts, and every group starts without workers, which the autoscaler adds only on demand
    fix: set replicas and minReplicas to the number of workers that it needs
