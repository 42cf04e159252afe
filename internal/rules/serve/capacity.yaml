- rule: serve-replica-fits-no-node
  kind: RayService
  both: {workerRay.resources.limits.cpu: "1"}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 2}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options: no single pod has 2 "CPU", so the replica is never scheduled'
    fix: ask for less, or give a worker group larger pods
- rule: serve-replica-fits-no-node
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          placement_group_bundles: [{CPU: 1}, {GPU: 1}]
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          placement_group_bundles: [{CPU: 1}, {CPU: 1}]
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].placement_group_bundles[1]: no single pod has 1 "GPU", so the replica is never scheduled'
    fix: ask for less, or give a worker group larger pods

- rule: serve-exceeds-cluster
  kind: RayService
  both: {worker.replicas: 1}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: 3
          ray_actor_options: {num_cpus: 1}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: 2
          ray_actor_options: {num_cpus: 1}
  finds:
  - field: spec.serveConfigV2
    message: 'applications: the replicas need 3 CPUs in all, and the cluster has at most 2, so some never start'
    fix: lower num_replicas, or add workers

- rule: serve-exceeds-cluster
  kind: RayService
  setting: &twoGPUs
    cluster.rayVersion: "2.54.0"
    headRay.image: rayproject/ray-llm:2.54.0
    workerRay.image: rayproject/ray-llm:2.54.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
            deployment_config: {autoscaling_config: {min_replicas: 2, max_replicas: 2}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
            deployment_config: {autoscaling_config: {min_replicas: 1, max_replicas: 2}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications: the replicas need 4 GPUs in all, and the cluster has at most 2, so some never start'
    fix: lower min_replicas, or add workers

- rule: serve-exceeds-cluster
  kind: RayService
  setting:
    cluster.rayVersion: "2.54.0"
    headRay.image: rayproject/ray-llm:2.54.0
    workerRay.image: rayproject/ray-llm:2.54.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}}
    worker.replicas: 2
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: 3
          ray_actor_options: {num_gpus: 0.6}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          num_replicas: 4
          ray_actor_options: {num_gpus: 0.5}
  finds:
  - field: spec.serveConfigV2
    message: 'applications: the replicas need 3 places with 0.6 "GPU" in all, and the cluster has at most 2, so some never start'
    fix: lower num_replicas, or add workers

- rule: serve-replica-fits-no-node
  kind: RayService
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          placement_group_bundles: [{CPU: 1}, {CPU: 1}]
          placement_group_strategy: STRICT_PACK
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          placement_group_bundles: [{CPU: 1}, {CPU: 1}]
          placement_group_strategy: STRICT_SPREAD
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].placement_group_bundles: no single pod has 2 "CPU" for all its bundles, so the replica is never scheduled'
    fix: ask for less, or give a worker group larger pods

- rule: serve-replica-fits-no-node
  kind: RayService
  setting: *twoGPUs
  both:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_gpus: 1}
  bad: {worker.replicas: 0, worker.minReplicas: 0}
  good: {}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options: no single pod has 1 "GPU", so the replica is never scheduled'
    fix: start pods in group "workers", where they are large enough
  - rule: replicas-zero
    field: spec.rayClusterConfig.workerGroupSpecs[0].replicas
    message: replicas is 0 or unset and autoscaling is off, so no worker ever starts
    fix: 'set replicas, or enableInTreeAutoscaling: true'

- rule: serve-max-replicas-unreachable
  kind: RayService
  policy: {rules: {serve-max-replicas-unreachable: warning}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
          autoscaling_config: {max_replicas: 10}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {num_cpus: 1}
          autoscaling_config: {max_replicas: 2}
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].deployments[0].autoscaling_config.max_replicas: 10 replicas need 10 CPUs, and the cluster has at most 2, so Serve never scales that far'
    fix: lower it, or add workers

- rule: serve-replica-fits-no-node
  kind: RayService
  both:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {resources: {neuron_cores: 2}}
  bad: {workerRay.resources.limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu: 1}}
  good: {workerRay.resources.limits: {cpu: 1, memory: 4Gi, aws.amazon.com/neuron: 1}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options: no single pod has 2 "neuron_cores", so the replica is never scheduled'
    fix: ask for less, or give a worker group larger pods

- rule: serve-replica-fits-no-node
  kind: RayService
  both:
    workerRay.resources.limits: {cpu: 1, memory: 4Gi, google.com/tpu: 4}
    workerPod.nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, cloud.google.com/gke-tpu-topology: 2x2}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {resources: {TPU: 8}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: model
        import_path: model:app
        deployments:
        - name: Model
          ray_actor_options: {resources: {TPU: 4}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].ray_actor_options: no single pod has 8 "TPU", so the replica is never scheduled'
    fix: ask for less, or give a worker group larger pods
