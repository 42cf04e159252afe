- rule: llm-fits-no-cluster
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
            engine_kwargs: {tensor_parallel_size: 4}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs: one replica needs 4 GPUs and the cluster has at most 2, so the model never starts'
    fix: lower the parallel sizes, or add workers

- rule: llm-fits-no-cluster
  kind: RayService
  setting: *twoGPUs
  both: {cluster.enableInTreeAutoscaling: true}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 16}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 8}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs: one replica needs 16 GPUs and the cluster has at most 8, so the model never starts'
    fix: lower the parallel sizes, or raise a worker group's maxReplicas

- rule: llm-fits-no-cluster
  kind: RayService
  setting:
    cluster.rayVersion: "2.54.0"
    headRay.image: rayproject/ray-llm:2.54.0
    workerRay.image: rayproject/ray-llm:2.54.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            deployment_config: {ray_actor_options: {num_gpus: 0.5}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.ray_actor_options.num_gpus: this is added to the engine''s own GPUs, and no single pod has 1.5 "GPU", so the model never starts'
    fix: remove ray_actor_options.num_gpus, since the engine reserves its own GPUs

- rule: llm-fits-no-cluster
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            deployment_config: {ray_actor_options: {num_cpus: 16}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            deployment_config: {ray_actor_options: {num_cpus: 8}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0]: no single pod has 16 "CPU", so the model never starts'
    fix: ask for less, or give a worker group larger pods

- rule: llm-fits-no-cluster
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
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
            placement_group_config: {bundles: [{GPU: 1}, {GPU: 1}], strategy: STRICT_PACK}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
            placement_group_config: {bundles: [{GPU: 1}, {GPU: 1}], strategy: PACK}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].placement_group_config: no single pod has 2 "GPU" for all its bundles, so the model never starts'
    fix: ask for less, or give a worker group larger pods

- rule: llm-fits-no-cluster
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
            placement_group_config: {bundles: [{GPU: 1}, {GPU: 1}], strategy: STRICT_SPREAD}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
            placement_group_config: {bundles: [{GPU: 1}, {GPU: 1}], strategy: STRICT_PACK}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].placement_group_config: one replica needs 2 separate pods and the cluster has at most 1, so the model never starts'
    fix: ask for less, or add workers

# A parked group, a model that may have no replica and a Ray that was not checked leave room for doubt.
- rule: llm-fits-no-cluster
  kind: RayService
  setting: *twoGPUs
  both:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  bad: {worker.replicas: 0, worker.minReplicas: 0}
  good: {}
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0]: no single pod has 1 "GPU", so the model never starts'
    fix: start pods in group "workers", where they are large enough
  - rule: replicas-zero
    field: spec.rayClusterConfig.workerGroupSpecs[0].replicas
    message: replicas is 0 or unset and autoscaling is off, so no worker ever starts
    fix: 'set replicas, or enableInTreeAutoscaling: true'

- rule: llm-fits-no-cluster
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 4}
            deployment_config: {autoscaling_config: {min_replicas: 0}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 4}
            server_cls: servers.Custom
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs: one replica needs 4 GPUs and the cluster has at most 2, so the model never starts'
    fix: lower the parallel sizes, or add workers

- rule: llm-fits-no-cluster
  kind: RayService
  setting:
    cluster.rayVersion: "2.56.0"
    headRay.image: rayproject/ray-llm:2.56.0
    workerRay.image: rayproject/ray-llm:2.56.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 4}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 4}
            placement_group_config: {bundle_per_worker: {GPU: 0.5}}
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs: one replica needs 4 GPUs and the cluster has at most 2, so the model never starts'
    fix: lower the parallel sizes, or add workers

- rule: llm-fits-no-cluster
  kind: RayService
  setting:
    cluster.rayVersion: "2.54.0"
    headRay.image: rayproject/ray-llm:2.54.0
    workerRay.image: rayproject/ray-llm:2.54.0
    worker.replicas: 1
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            use_cpu: true
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0]: no single pod has 1 "GPU", so the model never starts'
    fix: give a worker group a GPU limit

- rule: llm-image
  kind: RayService
  setting: *twoGPUs
  both:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  bad: {headRay.image: "rayproject/ray:2.54.0", workerRay.image: "rayproject/ray:2.54.0-gpu"}
  good: {headRay.image: "rayproject/ray-llm:2.54.0", workerRay.image: "rayproject/ray-llm:2.54.0"}
  finds:
  - field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].image
    message: the image of the head has no vLLM, so ray.serve.llm fails there
    fix: use rayproject/ray-llm, or install ray[llm] in the application's runtime_env
  - field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].image
    message: the image of group "workers" has no vLLM, so ray.serve.llm fails there
    fix: use rayproject/ray-llm, or install ray[llm] in the application's runtime_env

- rule: llm-image
  kind: RayService
  setting: *twoGPUs
  both: {headRay.image: "rayproject/ray:2.54.0"}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        runtime_env: {pip: ["ray[llm]==2.54.0"]}
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  finds:
  - severity: warning
    field: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].image
    message: the image of the head has no vLLM, so ray.serve.llm fails there
    fix: use rayproject/ray-llm, or install ray[llm] in the application's runtime_env

- rule: llm-image
  kind: RayService
  setting: *twoGPUs
  both:
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, amd.com/gpu: 1}}
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  bad: {workerRay.image: "rayproject/ray-llm:2.54.0-cu128"}
  good: {workerRay.image: "example.com/vllm-rocm:1"}
  finds:
  - severity: warning
    field: spec.rayClusterConfig.workerGroupSpecs[0].template.spec.containers[0].image
    message: the image of group "workers" is built for CUDA, so vLLM cannot use its amd.com/gpu
    fix: use an image with vLLM for that accelerator
