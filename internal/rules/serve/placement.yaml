- rule: serve-placement
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
          placement_group_bundles: [{CPU: 0.5}, {CPU: 1}]
  good:
    spec.serveConfigV2: |
      applications:
      - import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
          placement_group_bundles: [{CPU: 1}, {CPU: 0.5}]
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].placement_group_bundles[0]: the replica runs in this bundle and needs 1 "CPU", but it has 0.5, so the application fails to deploy'
    fix: enlarge the first bundle, or lower ray_actor_options, where num_cpus is 1 by default

- rule: serve-placement
  kind: RayService
  setting:
    cluster.rayVersion: "2.54.0"
    headRay.image: rayproject/ray-llm:2.54.0
    workerRay.image: rayproject/ray-llm:2.54.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_gpus: 1.5, resources: {TPU: 3, neuron_cores: 0.5}}
  both: {workerRay.resources.limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2, aws.amazon.com/neuron: 1}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_gpus: 0.5, resources: {TPU: 4, neuron_cores: 1}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options.num_gpus: Ray shares only a single GPU, so it refuses 1.5 and the replica never starts'
    fix: use a whole number, or a fraction below 1
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options.resources.TPU: Ray cannot give an actor 3 TPU chips, so the application fails to deploy'
    fix: ask for 1, 2, 4 or 8
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options.resources.neuron_cores: Ray does not share neuron_cores, so the application fails to deploy'
    fix: use a whole number
