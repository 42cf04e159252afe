- rule: llm-engine-argument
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
            engine_kwargs: {max-model-len: 4096}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {max_model_len: 4096}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.max-model-len: vLLM has no such argument, so the model fails to start'
    fix: write "max_model_len"

- rule: llm-engine-argument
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
            engine_kwargs:
              accelerator_type: L4
              distributed_executor_backend: mp
              gpu_memory_utilization: 90
              kv_transfer_config: {kv_role: kv_both}
              model: org/model
              num_replicas: 1
              tensor_paralel_size: 2
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {distributed_executor_backend: ray, data_parallel_size_local: 1, max_cpu_loras: 2, max_logprobs: 5, gpu_memory_utilization: 0.9}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.accelerator_type: vLLM has no such argument, so the model fails to start'
    fix: move it beside engine_kwargs
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.distributed_executor_backend: Ray takes only "ray" here, so the model fails to start'
    fix: remove it
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.gpu_memory_utilization: vLLM takes a share of the GPU''s memory, and refuses 90'
    fix: write a fraction, such as 0.9
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.kv_transfer_config: no connector is named, so the model fails to start'
    fix: add kv_connector
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.model: Ray sets this argument itself, so the model fails to start'
    fix: remove it; model_loading_config names the model
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.num_replicas: vLLM has no such argument, so the model fails to start'
    fix: move it under deployment_config
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.tensor_paralel_size: vLLM has no such argument, so the model fails to start'
    fix: did you mean "tensor_parallel_size"?

- rule: llm-bundles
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
            placement_group_config:
              bundles: [{GPU: 2}]
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {tensor_parallel_size: 2}
            placement_group_config:
              bundles: [{GPU: 1}, {GPU: 1}]
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].placement_group_config.bundles: vLLM refuses a bundle of 2 GPUs, so the model fails to start'
    fix: list one bundle for each GPU

- rule: llm-bundles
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
            placement_group_config: {bundles: [{GPU: 1}]}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            placement_group_config: {bundles: [{GPU: 0.5}]}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].placement_group_config.bundles: there are fewer bundles with a GPU (1) than the model has workers (2), so it fails to start'
    fix: list tensor_parallel_size times pipeline_parallel_size bundles

- rule: llm-bundles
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
            deployment_config: {ray_actor_options: {num_gpus: 1}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            deployment_config: {ray_actor_options: {num_gpus: 0}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.ray_actor_options.num_gpus: this is added to the engine''s own GPU, and vLLM refuses a bundle of 2 GPUs'
    fix: remove ray_actor_options.num_gpus, since the engine reserves its own GPUs

- rule: llm-engine-argument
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
            engine_kwargs: {gpu_memory_util: 0.9, max_model_length: 4096, temperature: 0.7}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {chat_template_content_format: auto, max_logprobs: 5, tokenizer_mode: auto}
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.gpu_memory_util: vLLM has no such argument, so the model fails to start'
    fix: did you mean "gpu_memory_utilization"?
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.max_model_length: vLLM has no such argument, so the model fails to start'
    fix: did you mean "max_model_len"?
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.temperature: vLLM has no such argument, so the model fails to start'
    fix: remove it, and send it with each request
