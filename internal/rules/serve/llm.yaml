- rule: llm-builder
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
        import_path: ray.serve.llm:build_open_ai_app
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
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].import_path: "build_open_ai_app" is not a builder that takes only args, so the application fails to deploy'
    fix: did you mean "build_openai_app"?

- rule: llm-builder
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
  bad: {cluster.rayVersion: "2.40.0", headRay.image: "rayproject/ray:2.40.0", workerRay.image: "rayproject/ray:2.40.0"}
  good: {}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].import_path: Ray 2.40.0 has no ray.serve.llm, so the import fails'
    fix: use a rayproject/ray-llm image of Ray 2.44 or later

- rule: llm-value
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
            tensor_parallel_size: 2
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
    message: 'applications[0].args.llm_configs[0].tensor_parallel_size: Ray refuses this key'
    fix: move it under engine_kwargs

- rule: llm-value
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_source: org/model}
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
    message: 'applications[0].args.llm_configs[0].model_loading_config: model_id is missing, and Ray needs it'
    fix: add model_id

- rule: llm-value
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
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
    message: 'applications[0]: the application has no args, so it has no model and fails to deploy'
    fix: describe the model under args

- rule: llm-value
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs: []
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs: [models/chat.yaml]
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs: the list is empty, so the application fails to deploy'
    fix: list a model

- rule: llm-value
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
            lora_config: {dynamic_lora_loading_path: /adapters}
            deployment_config: {min_replicas: 1}
            resources_per_bundle: {GPU: 1}
            experimental_configs: {num_router_replicas: 2}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            lora_config: {dynamic_lora_loading_path: "gs://bucket/adapters"}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].lora_config.dynamic_lora_loading_path: Ray takes a URI that starts with s3://, gs://, abfss:// or azure:// here, and refuses this string'
    fix: write a URI that starts with s3://, gs://, abfss:// or azure://
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.min_replicas: Ray refuses this key'
    fix: move it under autoscaling_config
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].resources_per_bundle: Ray refuses this key'
    fix: remove it, since only older releases have it
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].experimental_configs.num_router_replicas: Ray refuses this key'
    fix: remove it, and set the replicas in args.ingress_deployment_config

- rule: llm-value
  kind: RayService
  setting:
    cluster.rayVersion: "2.53.0"
    headRay.image: rayproject/ray-llm:2.53.0
    workerRay.image: rayproject/ray-llm:2.53.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            use_cpu: false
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
    message: 'applications[0].args.llm_configs[0].use_cpu: Ray refuses this key'
    fix: use a newer Ray, or remove it

# On a release that was not checked, only a slip is reported.
- rule: llm-value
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
            engine_kwarg: {}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_config: {kind: gpu}
            new_in_this_release: 1
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwarg: Ray refuses this key'
    fix: did you mean "engine_kwargs"?

- rule: llm-value
  kind: RayService
  setting:
    cluster.rayVersion: "2.46.0"
    headRay.image: rayproject/ray-llm:2.46.0
    workerRay.image: rayproject/ray-llm:2.46.0
    workerRay.resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            llm_engine: VLLM
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            resources_per_bundle: {GPU: 1}
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].llm_engine: Ray takes vLLM here, and refuses this string'
    fix: write vLLM

- rule: llm-conflict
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
            deployment_config:
              autoscaling_config: {min_replicas: 2}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            deployment_config:
              autoscaling_config: {min_replicas: 2, max_replicas: 2}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.autoscaling_config.min_replicas: 2 is above max_replicas, which is 1, so the application fails to deploy'
    fix: raise max_replicas

- rule: llm-conflict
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
          - model_loading_config: {model_id: chat}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
          - model_loading_config: {model_id: code}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[1].model_loading_config.model_id: two models are named "chat", so the application fails to deploy'
    fix: give each its own model_id

- rule: llm-conflict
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
            engine_kwargs: {disable_log_stats: true}
            deployment_config: {num_replicas: auto, max_replicas_per_node: 1, placement_group_strategy: PACK}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            engine_kwargs: {disable_log_stats: true}
            log_engine_metrics: false
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].engine_kwargs.disable_log_stats: the engine''s metrics are on and need its statistics, so the application fails to deploy'
    fix: 'remove it, or set the model''s log_engine_metrics: false'
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.num_replicas: Serve LLM does not take "auto", so the application fails to deploy'
    fix: remove it, and state the bounds under autoscaling_config
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.max_replicas_per_node: Serve refuses this beside the placement group that every model has, so the application fails to deploy'
    fix: remove it
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.placement_group_strategy: Serve LLM builds the placement group itself, so the application fails to deploy'
    fix: describe it under the model's placement_group_config

- rule: llm-conflict
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        deployments: [{name: LLMRouter}]
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        deployments: [{name: OpenAiIngress}, {name: "LLMServer:chat"}]
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].deployments[0].name: the builder makes no deployment named "LLMRouter", so the application fails to deploy'
    fix: move its options to the model's deployment_config, or to ingress_deployment_config

- rule: llm-conflict
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_pd_openai_app
        args:
          prefill_config:
            model_loading_config: {model_id: chat}
            engine_kwargs: {kv_transfer_config: {kv_connector: NixlConnector}}
          decode_config:
            model_loading_config: {model_id: other}
            engine_kwargs: {}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_pd_openai_app
        args:
          prefill_config:
            model_loading_config: {model_id: chat}
            engine_kwargs: {kv_transfer_config: {kv_connector: NixlConnector}}
          decode_config:
            model_loading_config: {model_id: chat}
            engine_kwargs: {kv_transfer_config: {kv_connector: NixlConnector}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.decode_config: prefill and decode need a way to share their cache, so the application fails to deploy'
    fix: add engine_kwargs.kv_transfer_config
  - field: spec.serveConfigV2
    message: 'applications[0].args.decode_config.model_loading_config.model_id: prefill and decode name different models, so the application fails to deploy'
    fix: give both one model_id

- rule: llm-conflict
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_dp_openai_app
        args:
          llm_config:
            model_loading_config: {model_id: chat}
            engine_kwargs: {data_parallel_size: 2}
            deployment_config: {num_replicas: 2}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_dp_openai_app
        args:
          llm_config:
            model_loading_config: {model_id: chat}
            engine_kwargs: {data_parallel_size: 2}
            experimental_configs: {dp_size_per_node: 2}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_config: a data-parallel model must say how many ranks share a node, so the application fails to deploy'
    fix: add experimental_configs.dp_size_per_node
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_config.deployment_config.num_replicas: data_parallel_size gives the number of replicas, so the application fails to deploy'
    fix: remove it

- rule: llm-conflict
  kind: RayService
  setting: *twoGPUs
  bad:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_dp_openai_app
        args: {llm_config: models/chat.yaml, ingress_deployment_config: {num_replicas: 2}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args: {llm_configs: [models/chat.yaml], ingress_deployment_config: {num_replicas: 2}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.ingress_deployment_config.num_replicas: here the ingress always autoscales, so Serve refuses a fixed number'
    fix: set min_replicas and max_replicas under autoscaling_config instead

- rule: llm-accelerator-type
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
            accelerator_type: nvidia-l4
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: L4
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].accelerator_type: Ray has no accelerator type "nvidia-l4", so the application fails to deploy'
    fix: write L4

- rule: llm-accelerator-type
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
            accelerator_type: RTX4090
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: A10
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].accelerator_type: Ray has no accelerator type "RTX4090", so the application fails to deploy'
    fix: remove it, and choose the nodes with the group's nodeSelector

- rule: llm-accelerator-type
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
            accelerator_type: B200
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: B200
            use_cpu: false
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].accelerator_type: Ray 2.54.0 does not count "B200" as a GPU, so it reserves only CPUs for the model'
    fix: 'set the model''s use_cpu: false'

- rule: llm-accelerator-type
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
            accelerator_type: h100
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: B300
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].accelerator_type: Ray has no accelerator type "h100", so the application fails to deploy'
    fix: write H100

# The rules on runtime envs and on Serve's keys reach into a model.
- rule: runtimeenv-local-path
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
            runtime_env: {working_dir: ./models}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            runtime_env: {env_vars: {HF_HUB_OFFLINE: "1"}}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].runtime_env.working_dir: "./models" is a local path, and over HTTP Ray takes only URIs, so it refuses the runtime env'
    fix: use the URI of a .zip; for code in the image, remove the key

- rule: serve-ignored-key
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
            deployment_config:
              autoscaling_config: {max_replica: 2}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            deployment_config:
              autoscaling_config: {max_replicas: 2}
  finds:
  - field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.autoscaling_config.max_replica: Ray does not know this key, and passes over it'
    fix: did you mean "max_replicas"?

- rule: llm-conflict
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
            deployment_config: {ray_actor_options: {accelerator_type: L4}}
  good:
    spec.serveConfigV2: |
      applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
          - model_loading_config: {model_id: chat}
            accelerator_type: L4
            deployment_config: {ray_actor_options: {accelerator_type: L4}}
  finds:
  - severity: warning
    field: spec.serveConfigV2
    message: 'applications[0].args.llm_configs[0].deployment_config.ray_actor_options.accelerator_type: the replica''s bundle does not get this accelerator type, so the application fails to deploy'
    fix: move it beside model_loading_config
